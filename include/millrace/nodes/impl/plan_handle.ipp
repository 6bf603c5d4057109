#pragma once

#include <millrace/nodes/plan_handle.hpp>

namespace millrace::detail {

MILLRACE_DEFINE plan_handle::plan_handle(const void* owned, void (*destroy)(const void*),
                                         std::string_view label)
    : plan_(owned, destroy), label_(label) {}
MILLRACE_DEFINE plan_handle::plan_handle(const plan_handle& other)
    : plan_(other.plan_), label_(other.label_) {}
MILLRACE_DEFINE plan_handle::~plan_handle() {}

MILLRACE_DEFINE plan_handle& plan_handle::operator=(const plan_handle& other) {
  if (this != &other) {
    label_ = other.label_;
    plan_ = other.plan_;
  }
  return *this;
}

MILLRACE_DEFINE void plan_handle::relabel(std::string_view label) { label_ = label; }

}  // namespace millrace::detail
