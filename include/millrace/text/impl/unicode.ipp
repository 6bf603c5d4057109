#pragma once

#include <millrace/record/text_builder.hpp>
#include <millrace/text/unicode.hpp>

#include <utf8proc.h>

namespace millrace::detail {

/// Takes one code point; -1 at the end.
inline utf8proc_int32_t take_code_point(std::string_view& rest, std::string_view whole) {
  utf8proc_int32_t letter = -1;
  if (rest.empty()) return letter;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()),
                                     static_cast<utf8proc_ssize_t>(rest.size()), &letter);
  if (size < 0) fail({in_quotes(whole), " is not UTF-8"});
  rest.remove_prefix(static_cast<std::size_t>(size));
  return letter;
}

// utf8proc maps one code point to one. The few that become several are found through case folding.
MILLRACE_DEFINE text change_unicode_case(arena& scratch, text value, bool to_upper) {
  constexpr utf8proc_int32_t capital_sigma = 0x3a3;
  constexpr utf8proc_int32_t final_sigma = 0x3c2;
  constexpr utf8proc_int32_t dotted_capital_i = 0x130;
  const auto has_case = [](utf8proc_int32_t letter) {
    return letter >= 0 && (utf8proc_islower(letter) != 0 || utf8proc_isupper(letter) != 0);
  };

  text_builder result(scratch, value.size() + 8);
  const auto add = [&](utf8proc_int32_t letter) {
    utf8proc_uint8_t bytes[4];
    const auto size = static_cast<std::size_t>(utf8proc_encode_char(letter, bytes));
    std::copy_n(bytes, size, result.extend(size));
  };
  std::string_view rest = value;
  utf8proc_int32_t before = -1;
  for (utf8proc_int32_t letter = take_code_point(rest, value); letter >= 0;) {
    const utf8proc_int32_t after = take_code_point(rest, value);
    utf8proc_int32_t folded[4];
    const bool may_expand =
        to_upper ? letter >= 0x80 && utf8proc_isupper(letter) == 0 : letter == dotted_capital_i;
    const auto count =
        may_expand ? utf8proc_decompose_char(letter, folded, 4, UTF8PROC_CASEFOLD, nullptr) : 0;
    if (count > 1) {
      for (const utf8proc_int32_t part : std::span(folded, static_cast<std::size_t>(count)))
        add(to_upper ? utf8proc_toupper(part) : part);
    } else if (!to_upper && letter == capital_sigma && has_case(before) && !has_case(after)) {
      add(final_sigma);
    } else {
      add(to_upper ? utf8proc_toupper(letter) : utf8proc_tolower(letter));
    }
    before = std::exchange(letter, after);
  }
  return result.finish();
}

}  // namespace millrace::detail
