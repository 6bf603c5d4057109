#pragma once

// Data 360's AI Functions: a model's predictions as columns.

#include <millrace/ai/model.hpp>
#include <millrace/nodes/batching.hpp>
#include <millrace/nodes/call_columns.hpp>

namespace millrace {
namespace detail {

template <class... Expressions>
struct feature_list {
  tuple<Expressions...> all;
};

template <class T>
struct model_result {
  static constexpr std::string_view name = "model_output";
  static constexpr std::string_view node = "predict";
  static constexpr std::string_view needs = "nothing";
  static constexpr bool null_if_empty = false;
  static constexpr data_type rule(data_type /*unused*/) { return type_of<T>; }

  output_request request;
};

/// What the model sees of each feature.
template <class... Features>
struct feature_schema {
  template <class T>
  using passed =
      maybe_if<std::conditional_t<textual<plain_t<T>>, text,
                                  std::conditional_t<std::integral<plain_t<T>>, std::int64_t, double>>,
               is_maybe<T>>;
  template <std::size_t I>
  using value = passed<typename type_at<I, Features...>::type>;

  static constexpr std::array<column, sizeof...(Features)> columns{};
  static constexpr bool nullable = (is_maybe<typename Features::type> || ...);

  template <class In>
  static constexpr std::array<column, sizeof...(Features)> columns_over{column{
      column_for<In, selected<unnamed, Features>>().name, type_of<passed<typename Features::type>>}...};
};

template <class Base, class Schema>
struct predicted_flow {
  using position = std::uint32_t;
  static constexpr bool dense = true;

  listed_flow<Base> rows;
  const column_view* results;

  std::size_t capacity() const { return rows.size; }
  template <std::size_t I>
  auto get(position at) const {
    if constexpr (I < Schema::input_width) {
      return rows.template get<I>(rows.rows[at]);
    } else {
      return results[I - Schema::input_width].template get<value_at<Schema, I>>(at);
    }
  }
  template <class F>
  void for_each(F visit) const {
    for (position at = 0; at < rows.size; ++at) visit(at);
  }
};

template <class Schema, class Next, class... Features>
struct predict_sink : relay<Next> {
  const model_binding& model;
  tuple<Features...> features;

  void start() {
    prime(features, this->step);
    this->next.start();
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    using passed = feature_schema<Features...>;
    const site where{this->step, here};
    const listed_flow<Flow> rows = list_rows(flow, where);
    const auto value_of = [&](auto f, const listed_flow<Flow>& /*rows*/, const position_t<Flow>& row) {
      return convert<value_at<passed, f>>(at<f>(features)(where.row(flow, row)));
    };
    const column_view* results = this->step.guard(
        [&] { return model.run(to_batch<passed>(rows, here.scratch, value_of), here.scratch); });
    this->next.push(predicted_flow<Flow, Schema>{rows, results}, here);
  }
};

template <class T>
struct predicted {
  using type = T;
};

template <class In, class Schema, class... Features>
struct predict_plan : Schema {
  static constexpr bool stateful = In::stateful || traits_of<Features...>.stateful;
  static constexpr std::string_view role = "cut, to run the model on a batch";

  In input;
  model_binding model;
  tuple<Features...> features;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    auto& sink =
        step.run().make<predict_sink<Schema, Next, Features...>>(relay<Next>{step, next}, model, features);
    return input.template attach<Needed.slice(0, width<In>) | traits_of<Features...>.reads>(step, sink);
  }
};

template <class Features, class... Entries>
struct predict_stage {
  static constexpr std::string_view name = "predict";
  onnx_model model;
  Features features;
  tuple<Entries...> entries;

  template <class In>
  auto after(const In& input) const {
    if constexpr (mistaken<decltype(bind_calls<In, "predict">(entries))>) {
      return bind_calls<In, "predict">(entries);
    } else {
      return unpack(features, [&](const auto&... each) {
        return predicting(input, bind_calls<In, "predict">(entries), each.template bind<In>()...);
      });
    }
  }

 private:
  static constexpr bool is_feature(data_type type) {
    return type.is_number() || type.is(kind::boolean) || type.is(kind::text);
  }

  template <class In, class... Calls, class... Bound>
  auto predicting(const In& input, const tuple<Calls...>& calls, const Bound&... bound) const {
    if constexpr (any_mistaken<Bound...>) {
      return first_mistake<Bound...>();
    } else if constexpr (!(is_feature(type_of<typename Bound::type>) && ...)) {
      return mistake<say("features are numbers, bools or text, but got ",
                         describe_operands<In, Bound...>())>{};
    } else if constexpr (sizeof...(Calls) == 0 || ((Calls::function_type::node != "predict") || ...)) {
      return mistake<say(
          "it takes entries such as \"Score\"_col = model_output<float>(\"variable\"), and no aggregates")>{};
    } else {
      using passed = feature_schema<Bound...>;
      using schema = with_call_columns<In, predicted<maybe_if<typename Calls::type, passed::nullable>>...>;
      const auto requests =
          unpack(calls, [](const Calls&... each) { return std::array{each.function.request...}; });
      const model_binding binding(model.loaded, passed::template columns_over<In>, requests);
      return with_entries(predict_plan<In, schema, Bound...>{{}, input, binding, tuple_of(bound...)},
                          entries);
    }
  }
};

}  // namespace detail

/// The model's inputs, in its order.
template <expression First, expression... Rest>
detail::feature_list<First, Rest...> features(const First& first, const Rest&... rest) {
  return {detail::tuple_of(first, rest...)};
}

/// An output of the model; `place` chooses among its columns, from 0.
template <class T>
  requires(std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::int64_t>
           || std::same_as<T, std::string>)
auto model_output(std::string name, std::optional<std::size_t> place = {}) {
  using value = detail::value_t<T>;
  return detail::aggregated(detail::model_result<value>{{std::move(name), place, detail::type_of<value>}},
                            true);
}

/// Runs the model on batches of rows. A row with a null feature gets nulls. A model that does not fit the
/// features or outputs is an error as soon as this node meets its input, before any row is read.
template <class... Features, detail::entry... Entries>
auto predict(const onnx_model& model, const detail::feature_list<Features...>& inputs,
             const Entries&... entries) {
  return detail::chain_of(detail::predict_stage<detail::tuple<Features...>, Entries...>{
      model, inputs.all, detail::tuple_of(entries...)});
}

}  // namespace millrace
