#pragma once

// A column's name as a C++ identifier.

#include <algorithm>
#include <string>
#include <string_view>

namespace millrace::detail {

/// Keywords, and the macros of standard headers that are also ordinary words.
inline bool is_reserved_word(std::string_view word) {
  constexpr std::string_view reserved =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t"
      " class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit "
      "continue"
      " decltype default delete do double dynamic_cast else enum explicit export extern false float for "
      "friend"
      " goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private"
      " protected public register reinterpret_cast requires return short signed sizeof static static_assert"
      " static_cast struct switch template this thread_local throw true try typedef typeid typename typeof "
      "union"
      " unsigned using virtual void volatile wchar_t while xor xor_eq"
      " EOF INFINITY NAN NULL errno linux stderr stdin stdout unix ";
  return reserved.find(" " + std::string(word) + " ") != std::string_view::npos;
}

/// Digits, and the letters of the widespread scripts. Identifiers may hold more, but no symbols.
constexpr bool is_letter_or_digit(char32_t code) {
  constexpr char32_t ranges[][2] = {{'0', '9'},       {'A', 'Z'},       {'a', 'z'},       {0xC0, 0xD6},
                                    {0xD8, 0xF6},     {0xF8, 0x24F},    {0x3AC, 0x3CE},   {0x391, 0x3A1},
                                    {0x3A3, 0x3A9},   {0x400, 0x481},   {0x5D0, 0x5EA},   {0x621, 0x64A},
                                    {0x1E00, 0x1EFF}, {0x3041, 0x3096}, {0x30A1, 0x30FA}, {0x30FC, 0x30FC},
                                    {0x4E00, 0x9FFF}, {0xAC00, 0xD7A3}};
  return std::ranges::any_of(ranges, [&](const auto& range) { return range[0] <= code && code <= range[1]; });
}

/// "Amount (USD)" gives Amount_USD, "Won %" Won_Percent, "2025" _2025 and "class" class_. It may be empty.
inline std::string identifier_for(std::string_view name) {
  std::string identifier;
  bool after_gap = false;
  while (!name.empty()) {
    const auto lead = static_cast<unsigned char>(name[0]);
    const std::size_t size = lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    const std::string_view letter = name.substr(0, size);
    name.remove_prefix(letter.size());
    char32_t code = lead < 0x80 ? lead : size == 1 ? 0 : lead & (0x7FU >> size);
    for (const char byte : letter.substr(1)) code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);

    const bool is_kept = is_letter_or_digit(code) || code == '_' || code == '%';
    if (is_kept && after_gap && !identifier.empty()) identifier += '_';
    if (is_kept) identifier += code == '%' ? "Percent" : letter;
    after_gap = !is_kept;
  }
  if (!identifier.empty() && identifier[0] >= '0' && identifier[0] <= '9') identifier.insert(0, "_");
  return is_reserved_word(identifier) ? identifier + "_" : identifier;
}

}  // namespace millrace::detail
