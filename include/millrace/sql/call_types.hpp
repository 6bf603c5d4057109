#pragma once

// A call's type at run time, from the rules that the compiler uses: the function is built on placeholders,
// and the rules in the resulting expression are applied to the arguments' types.

#include <millrace/sql/functions.hpp>

namespace millrace::detail::sql {

struct typed_argument {
  data_type type;
  std::string letters{};  // of a constant
};

struct placeholder {
  using is_expression = void;
  data_type type;
};

/// Arguments that a function does not take. A bad constant throws a plain error.
template <class Function>
data_type required(data_type result, std::same_as<data_type> auto... operands) {
  if (result) return result;
  std::string got;
  ((got += joined({got.empty() ? "" : " and ", name_of(operands).view()})), ...);
  fail({Function::name, " needs ", Function::needs, ", but got ", got});
}

inline data_type evaluate_type(const placeholder& given) { return given.type; }

template <class Leaf>
data_type evaluate_type(const Leaf& /*constant*/) {
  return type_of<typename Leaf::type>;
}

template <class Function, class Operand>
data_type evaluate_type(const aggregate_call<Function, Operand>& call) {
  const data_type operand = evaluate_type(call.operand);
  return required<Function>(Function::rule(operand), operand);
}

template <class Function, class... Operands>
data_type evaluate_type(const application<Function, Operands...>& call) {
  return unpack(call.operands, [](const Operands&... each) {
    return []([[maybe_unused]] auto... types) -> data_type {
      if constexpr (std::same_as<Function, list_membership>) {
        return {kind::boolean};
      } else if constexpr (requires { Function::rule(types...); }) {
        return required<Function>(Function::rule(types...), types...);
      }
    }(evaluate_type(each)...);
  });
}

template <std::size_t Entry, std::size_t... Rank>
data_type type_with(std::span<const typed_argument> given, std::index_sequence<Rank...> /*ranks*/) {
  [[maybe_unused]] const auto argument = [&](auto rank) {
    if constexpr (signatures[Entry].parameter(rank) == 's') {
      return std::string_view(given[rank].letters);
    } else if constexpr (signatures[Entry].parameter(rank) == 'i') {
      return std::stoi(given[rank].letters);
    } else {
      return placeholder{given[rank].type};
    }
  };
  return evaluate_type(at<Entry>(functions).build(argument(std::integral_constant<std::size_t, Rank>{})...));
}

inline constexpr std::size_t most_at_once = 5;

template <std::size_t Entry>
data_type type_of_entry(std::span<const typed_argument> given) {
  data_type result;
  for_each_index<most_at_once + 1>([&](auto count) {
    if constexpr (signatures[Entry].takes(count)) {
      if (given.size() == count) result = type_with<Entry>(given, std::make_index_sequence<count>{});
    }
  });
  return result;
}

/// Throws if the arguments do not fit.
inline data_type type_of_call(std::size_t entry, std::span<const typed_argument> given) {
  static constexpr auto rules = []<std::size_t... Entry>(std::index_sequence<Entry...>) {
    return std::array{&type_of_entry<Entry>...};
  }(std::make_index_sequence<signatures.size()>{});
  if (given.size() <= most_at_once) return rules[entry](given);
  // A long list fits if each pair fits between the first pair and any odd one out.
  data_type result;
  for (std::size_t pair = 2; pair + 1 < given.size(); pair += 2) {
    std::vector<typed_argument> sample{given[0], given[1], given[pair], given[pair + 1]};
    if (given.size() % 2 == 1) sample.push_back(given.back());
    const data_type type = rules[entry](sample);
    result = result ? common_type(result, type) : type;
  }
  return result;
}

}  // namespace millrace::detail::sql
