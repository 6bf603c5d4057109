#pragma once

#include <millrace/record/config.hpp>

#include <memory>
#include <string>

namespace millrace::detail {

/// A shared, immutable plan and its label. Being untyped, it makes copying a pipeline cheap to do and to
/// compile.
class plan_handle {
 public:
  template <class Plan>
  plan_handle(const Plan* owned, std::string_view label)
      : plan_handle(owned, [](const void* plan) { delete static_cast<const Plan*>(plan); }, label) {}
  plan_handle(const plan_handle& other);
  plan_handle& operator=(const plan_handle& other);
  ~plan_handle();

  const void* plan() const { return plan_.get(); }
  std::string_view label() const { return label_; }
  void relabel(std::string_view label);

 private:
  plan_handle(const void* owned, void (*destroy)(const void*), std::string_view label);

  std::shared_ptr<const void> plan_;
  std::string label_;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/nodes/impl/plan_handle.ipp>
#endif
