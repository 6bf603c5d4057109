#pragma once

// An ONNX model, without the types of its columns. Needs millrace::ai (ONNX Runtime).

#include <millrace/record/batch.hpp>

#include <filesystem>
#include <memory>

namespace millrace {
namespace detail {

/// One column of one of a model's outputs.
struct output_request {
  std::string name;
  std::optional<std::size_t> place;
  data_type type;
};

struct loaded_model;

/// A model whose inputs and outputs are seen to fit some columns. Threads may share it.
class model_binding {
 public:
  model_binding(std::shared_ptr<const loaded_model> model, column_span features,
                std::span<const output_request> outputs);

  /// Features are doubles, int64_t or text. Gives a column for each output; a row with a null feature is not
  /// shown to the model, and is null.
  const column_view* run(const batch& features, arena& scratch) const;

  std::uint64_t digest = 0;  // of its arguments, for a stream's definition

 private:
  struct wiring;
  std::shared_ptr<const wiring> wiring_;
};

std::shared_ptr<const loaded_model> load_model(const std::filesystem::path& path);

}  // namespace detail

/// A model that is loaded now, once. Copies share it.
struct onnx_model {
  explicit onnx_model(const std::filesystem::path& path) : loaded(detail::load_model(path)) {}

  std::shared_ptr<const detail::loaded_model> loaded;
};

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/ai/impl/model.ipp>
#endif
