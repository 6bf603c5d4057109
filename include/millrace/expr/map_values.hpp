#pragma once

#include <millrace/expr/function.hpp>

#include <memory>

namespace millrace {

/// A value, and the spellings that become it.
struct value_group {
  std::string to;
  std::vector<std::string> from;
};

namespace detail {

class value_map {
 public:
  static constexpr std::string_view name = "map_values";
  static constexpr bool picks_text = true;
  value_map(const std::vector<value_group>& groups, std::optional<std::string> otherwise);
  template <class Context>
  void prime(Context& context) const {
    context.run().borrow({entries_});
  }

  text operator()(text value) const noexcept;

  std::uint64_t digest = 0;  // of its arguments, for a stream's definition

 private:
  struct entries;
  std::shared_ptr<const entries> entries_;
};

}  // namespace detail

/// Replaces listed spellings. Other text stays as it is, or becomes `otherwise`; null stays null.
template <expression Text>
auto map_values(const Text& value, const std::vector<value_group>& groups,
                std::optional<std::string> otherwise = {}) {
  return detail::invoked(detail::value_map(groups, std::move(otherwise)), value);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/expr/impl/map_values.ipp>
#endif
