#pragma once

#include <millrace/ai/model.hpp>

#include <onnxruntime_cxx_api.h>

#include <algorithm>

namespace millrace::detail {

/// One of a model's inputs or outputs.
struct model_port {
  std::string name;
  data_type type;  // none unless it is a tensor of a type that we pass
  std::size_t rank = 0;
  std::int64_t rows = -1;   // negative where the model leaves it open
  std::int64_t width = -1;  // likewise

  model_port(std::string port_name, const Ort::TypeInfo& info) : name(std::move(port_name)) {
    if (info.GetONNXType() != ONNX_TYPE_TENSOR) return;
    const auto tensor = info.GetTensorTypeAndShapeInfo();
    const std::vector<std::int64_t> shape = tensor.GetShape();
    rank = shape.size();
    if (rank != 1 && rank != 2) return;
    rows = shape[0];
    width = rank == 1 ? 1 : shape[1];
    switch (tensor.GetElementType()) {
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT: type = {kind::float32}; break;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE: type = {kind::float64}; break;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64: type = integer_type(64); break;
      case ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING: type = {kind::text}; break;
      default: break;
    }
  }
};

struct loaded_model {
  std::string path;
  mutable Ort::Session session{nullptr};  // Run is safe on several threads, but is not const
  std::vector<model_port> inputs;
  std::vector<model_port> outputs;
};

MILLRACE_DEFINE std::shared_ptr<const loaded_model> load_model(const std::filesystem::path& path) try {
  // Never destroyed, since a model in a static variable may outlive any other static.
  static const Ort::Env* const environment = [] {
    auto* made = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "millrace");
    made->DisableTelemetryEvents();
    return made;
  }();
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);  // our own threads each run a batch
  const auto model = std::make_shared<loaded_model>();
  model->path = path.native();
  const Ort::Session& session = model->session = Ort::Session(*environment, path.c_str(), options);
  const Ort::AllocatorWithDefaultOptions allocator;
  for (std::size_t i = 0; i < session.GetInputCount(); ++i)
    model->inputs.emplace_back(session.GetInputNameAllocated(i, allocator).get(),
                               session.GetInputTypeInfo(i));
  for (std::size_t i = 0; i < session.GetOutputCount(); ++i)
    model->outputs.emplace_back(session.GetOutputNameAllocated(i, allocator).get(),
                                session.GetOutputTypeInfo(i));
  return model;
} catch (const Ort::Exception& cause) {
  fail({"cannot load the model ", path.native(), ": ", cause.what()});
}

struct model_binding::wiring {
  struct result {
    std::size_t tensor;  // among output_names
    std::size_t place;
    data_type type;
  };

  std::shared_ptr<const loaded_model> model;
  std::vector<data_type> feature_types;
  std::vector<std::vector<std::size_t>> features_of_input;
  std::vector<const char*> input_names;
  std::vector<const char*> output_names;
  std::vector<result> results;

  [[noreturn]] void refuse(std::initializer_list<std::string_view> why) const {
    fail({model->path, ": ", joined(why)});
  }

  /// Features fill the inputs in order, unless each input is one column and they have the inputs' names.
  void wire_inputs(column_span features) {
    const auto feature_for = [&](const model_port& input) { return find_column(features, input.name); };
    const bool by_name = std::ranges::all_of(model->inputs, [&](const model_port& input) {
      return input.width == 1 && feature_for(input).unique();
    });
    std::size_t taken = 0;
    for (const model_port& input : model->inputs) {
      if (!input.type) refuse({"input ", input.name, " is not a table of float, double, int64 or text"});
      if (input.rows >= 0)
        refuse({"input ", input.name,
                " takes a fixed number of rows; export the model with its first dimension open"});
      const std::size_t count = input.width < 0 ? features.size() : static_cast<std::size_t>(input.width);
      auto& mine = features_of_input.emplace_back();
      for (; mine.size() < count; ++taken) mine.push_back(by_name ? feature_for(input).index : taken);
      input_names.push_back(input.name.c_str());
    }
    if (taken != features.size())
      refuse({"the model takes ", std::to_string(taken), " features, but ", std::to_string(features.size()),
              " are given"});
    for (std::size_t i = 0; i < model->inputs.size(); ++i) {
      const model_port& input = model->inputs[i];
      for (const std::size_t f : features_of_input[i]) {
        if (input.type.is_floating() ? !features[f].type.is(kind::text)
                                     : features[f].type.same_values(input.type))
          continue;
        refuse({"input ", input.name, " is ", name_of(input.type).view(), ", but feature ",
                std::to_string(f + 1), " (", features[f].name, ") is ", name_of(features[f].type).view()});
      }
    }
    for (const column& each : features) feature_types.push_back(each.type);
  }

  void wire_output(const output_request& request) {
    const auto found = std::ranges::find(model->outputs, request.name, &model_port::name);
    if (found == model->outputs.end()) {
      std::string names;
      for (const model_port& each : model->outputs) names += (names.empty() ? "" : ", ") + each.name;
      refuse({"the model has no output ", in_quotes(request.name), "; it has ", names});
    }
    if (!found->type)
      refuse({"output ", request.name,
              " is not a table of float, double, int64 or text; with skl2onnx, export with "
              "options={\"zipmap\": False}"});
    if (!widens(found->type, request.type))
      refuse({"output ", request.name, " is ", name_of(found->type).view(), ", not ",
              name_of(request.type).view()});
    if (found->width >= 0
        && (request.place ? std::cmp_greater_equal(*request.place, found->width) : found->width != 1)) {
      refuse({"output ", request.name, " has ", std::to_string(found->width),
              " columns; choose one, counting from 0"});
    }
    const auto known = std::ranges::find(output_names, found->name.c_str());
    results.push_back(
        {static_cast<std::size_t>(known - output_names.begin()), request.place.value_or(0), request.type});
    if (known == output_names.end()) output_names.push_back(found->name.c_str());
  }

  template <class T>
  Ort::Value numeric_input(std::size_t input, const batch& features, std::span<const std::uint32_t> rows,
                           std::span<const std::int64_t> shape, arena& scratch) const {
    const std::vector<std::size_t>& mine = features_of_input[input];
    T* cells = scratch.array<T>(rows.size() * mine.size());
    for (std::size_t c = 0; c < mine.size(); ++c) {
      const auto copy = [&](const auto* from) {
        for (std::size_t i = 0; i < rows.size(); ++i)
          cells[i * mine.size() + c] = static_cast<T>(from[rows[i]]);
      };
      feature_types[mine[c]].is_integer() ? copy(features.columns[mine[c]].as<std::int64_t>())
                                          : copy(features.columns[mine[c]].as<double>());
    }
    static const Ort::MemoryInfo on_cpu = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    return Ort::Value::CreateTensor<T>(on_cpu, cells, rows.size() * mine.size(), shape.data(), shape.size());
  }

  Ort::Value make_input(std::size_t input, const batch& features, std::span<const std::uint32_t> rows,
                        arena& scratch) const {
    const std::vector<std::size_t>& mine = features_of_input[input];
    const std::int64_t sizes[] = {std::ssize(rows), std::ssize(mine)};
    const std::span shape(sizes, model->inputs[input].rank);
    const data_type& type = model->inputs[input].type;
    if (type.is(kind::float32)) return numeric_input<float>(input, features, rows, shape, scratch);
    if (type.is(kind::float64)) return numeric_input<double>(input, features, rows, shape, scratch);
    if (type.is_integer()) return numeric_input<std::int64_t>(input, features, rows, shape, scratch);
    Ort::Value tensor = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), shape.data(),
                                                 shape.size(), ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
    for (std::size_t i = 0; i < rows.size() * mine.size(); ++i) {
      const text cell = features.columns[mine[i % mine.size()]].as<text>()[rows[i / mine.size()]];
      copy_text(tensor.GetResizedStringTensorElementBuffer(i, cell.size()), cell);
    }
    return tensor;
  }

  template <class Cell>
  void take_output(const Ort::Value& tensor, const result& wanted, std::span<const std::uint32_t> rows,
                   Cell* cells, arena& scratch) const {
    const auto info = tensor.GetTensorTypeAndShapeInfo();
    const std::size_t width = info.GetElementCount() / rows.size();
    if (wanted.place >= width || info.GetShape()[0] != std::ssize(rows))
      refuse({"output ", output_names[wanted.tensor], " lacks a row or the chosen column"});
    const auto copy = [&](const auto& cell_at) {
      for (std::size_t i = 0; i < rows.size(); ++i) cells[rows[i]] = cell_at(i * width + wanted.place);
    };
    if constexpr (std::same_as<Cell, text>) {
      copy([&](std::size_t at) { return scratch.copy(tensor.GetStringTensorElement(at)); });
    } else if constexpr (std::same_as<Cell, float> || std::same_as<Cell, double>
                         || std::same_as<Cell, std::int64_t>) {
      const auto copy_from = [&](const auto* from) {
        copy([from](std::size_t at) { return static_cast<Cell>(from[at]); });
      };
      info.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT ? copy_from(tensor.GetTensorData<float>())
                                                                   : copy_from(tensor.GetTensorData<Cell>());
    }
  }
};

MILLRACE_DEFINE model_binding::model_binding(std::shared_ptr<const loaded_model> model, column_span features,
                                             std::span<const output_request> outputs) {
  wiring wires;
  wires.model = std::move(model);
  wires.wire_inputs(features);
  for (const output_request& each : outputs) {
    wires.wire_output(each);
    digest = hash_text(each.name, digest + each.place.value_or(no_column));
  }
  wiring_ = std::make_shared<const wiring>(std::move(wires));
}

MILLRACE_DEFINE const column_view* model_binding::run(const batch& features, arena& scratch) const {
  auto* valid = scratch.array<bool>(features.size);
  auto* complete = scratch.array<std::uint32_t>(features.size);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < features.size; count += valid[i++]) {
    valid[i] = std::ranges::all_of(features.columns, [i](const column_view& each) { return each.valid[i]; });
    complete[count] = i;
  }
  const std::span<const std::uint32_t> rows(complete, count);

  std::vector<Ort::Value> tensors;
  if (count > 0) {
    for (std::size_t i = 0; i < wiring_->input_names.size(); ++i)
      tensors.push_back(wiring_->make_input(i, features, rows, scratch));
    tensors = wiring_->model->session.Run(Ort::RunOptions{nullptr}, wiring_->input_names.data(),
                                          tensors.data(), tensors.size(), wiring_->output_names.data(),
                                          wiring_->output_names.size());
  }
  auto* views = scratch.array<column_view>(wiring_->results.size());
  for (std::size_t r = 0; r < wiring_->results.size(); ++r) {
    const wiring::result& wanted = wiring_->results[r];
    visit_cell_type(wanted.type, [&]<class Cell>(Cell) {
      auto* cells = scratch.array<Cell>(features.size);
      std::uninitialized_value_construct_n(cells, features.size);
      if (count > 0) wiring_->take_output(tensors[wanted.tensor], wanted, rows, cells, scratch);
      views[r] = {cells, valid};
    });
  }
  return views;
}

}  // namespace millrace::detail
