#pragma once

namespace millrace::detail {

template <class Settings, class Value>
Value value_of_member(Value Settings::*);

/// An option that sets one member of a struct of settings.
template <auto Member>
struct sets {
  decltype(value_of_member(Member)) value;
};

template <class Settings, auto Member>
  requires requires(Settings& settings) { settings.*Member; }
void apply_option(Settings& settings, const sets<Member>& option) {
  settings.*Member = option.value;
}

}  // namespace millrace::detail
