#pragma once

#include <millrace/expr/math.hpp>
#include <millrace/expr/text_edit.hpp>

namespace millrace::detail {

inline char* append_to(char* out, std::string_view part) {
  copy_text(out, part);
  return out + part.size();
}

MILLRACE_DEFINE text join_texts(arena& scratch, std::span<const maybe<text>> parts, text separator) {
  std::size_t limit = 0;
  for (const maybe<text>& part : parts) limit += part.valid ? part.value.size() + separator.size() : 0;
  if (limit == 0) return {};
  char* const first = text_room(scratch, limit);
  char* out = first;
  for (const maybe<text>& part : parts) {
    if (part.valid) out = append_to(append_to(out, part.value), separator);
  }
  return {first, limit - separator.size()};
}

MILLRACE_DEFINE text text_part::operator()(text value, std::int64_t start,
                                           std::int64_t count) const noexcept {
  const int128 first = start > 0 ? start - 1 : start < 0 ? int128{character_count(value)} + start : 0;
  const int128 kept = int128{count} + std::min<int128>(first, 0);
  if (kept <= 0) return {};
  value.remove_prefix(skip_characters(value, static_cast<std::size_t>(std::max<int128>(first, 0))));
  return kept >= value.size() ? value
                              : text(value.substr(0, skip_characters(value, static_cast<std::size_t>(kept))));
}

MILLRACE_DEFINE text replacement::operator()(arena& scratch, text value, text sought, text with) const {
  std::size_t at = sought.empty() ? text::npos : find_text(value, sought);
  if (at == text::npos) return value;
  text_builder result(scratch, value.size() + with.size());
  for (; at != text::npos; at = find_text(value, sought)) {
    result.append(value.substr(0, at));
    result.append(with);
    value.remove_prefix(at + sought.size());
  }
  result.append(value);
  return result.finish();
}

MILLRACE_DEFINE text pad_text(arena& scratch, text value, std::int64_t length, text filler, bool on_left) {
  const auto wanted = static_cast<std::size_t>(std::clamp<std::int64_t>(length, 0, std::int64_t{1} << 31));
  const std::size_t have = character_count(value);
  const std::size_t step = character_count(filler);
  if (have >= wanted || step == 0) return value.substr(0, skip_characters(value, wanted));
  const std::size_t missing = wanted - have;
  const std::size_t padding =
      filler.size() == 1 ? missing : missing / step * filler.size() + skip_characters(filler, missing % step);
  char* const first = text_room(scratch, value.size() + padding);
  char* fill = on_left ? first : first + value.size();
  if (filler.size() == 1) {
    std::memset(fill, filler[0], padding);
  } else {
    for (std::size_t done = 0; done < padding; done += filler.size())
      copy_text(fill + done, filler.substr(0, padding - done));
  }
  copy_text(on_left ? first + padding : first, value);
  return {first, value.size() + padding};
}

MILLRACE_DEFINE text delimited_part::operator()(text value, text delimiter, std::int64_t number) const {
  if (number == 0) fail({"split_part: parts are numbered from 1"});
  const auto next = [&](std::string_view rest) {
    return delimiter.empty() ? text::npos : find_text(rest, delimiter);
  };
  if (number < 0) {
    number += 2;
    for (text rest = value; next(rest) != text::npos; ++number)
      rest.remove_prefix(next(rest) + delimiter.size());
    if (number <= 0) return {};
  }
  for (;; --number) {
    const std::size_t at = next(value);
    if (number == 1) return value.substr(0, at);
    if (at == text::npos) return {};
    value.remove_prefix(at + delimiter.size());
  }
}

/// Each added letter says which of five characters are capitals.
MILLRACE_DEFINE text long_id::operator()(arena& scratch, text id) const {
  const auto is_capital = [](char letter) { return static_cast<unsigned char>(letter - 'A') < 26; };
  bool valid = id.size() == 15 || id.size() == 18;
  for (const char letter : id)
    valid &= (static_cast<unsigned char>(letter - '0') < 10)
             | (static_cast<unsigned char>((letter | 0x20) - 'a') < 26);
  if (!valid) fail({in_quotes(id), " is not a Salesforce id of 15 or 18 letters and digits"});
  if (id.size() == 18) return id;
  char* letters = scratch.array<char>(18);
  copy_text(letters, id);
  for (std::size_t block = 0; block < 3; ++block) {
    std::size_t capitals = 0;
    for (std::size_t i = 0; i < 5; ++i) capitals |= std::size_t{is_capital(id[5 * block + i])} << i;
    letters[15 + block] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"[capitals];
  }
  return {letters, 18};
}

/// `number` is a sign, digits, and at most `places` after a point.
inline text with_thousands(arena& scratch, std::string_view number, std::size_t places) {
  const std::size_t point = std::min(number.find('.'), number.size());
  char* const first = scratch.array<char>(2 * point + places + 1);
  char* out = first;
  for (std::size_t i = 0; i < point; ++i) {
    *out++ = number[i];
    if (number[i] != '-' && i + 1 < point && (point - i) % 3 == 1) *out++ = ',';
  }
  if (places > 0) *out++ = '.';
  for (std::size_t i = point + 1; i <= point + places; ++i) *out++ = i < number.size() ? number[i] : '0';
  return {first, static_cast<std::size_t>(out - first)};
}

inline int checked_places(std::int64_t places) {
  if (places < 0 || places > max_precision) fail({"format_number: places are from 0 to 38"});
  return static_cast<int>(places);
}

MILLRACE_DEFINE text group_digits(arena& scratch, int128 units, int scale, std::int64_t places) {
  const int kept = std::min(scale, checked_places(places));
  char digits[max_decimal_chars];
  return with_thousands(
      scratch, {digits, write_units(digits, kept == scale ? units : shift_units(units, kept - scale), kept)},
      static_cast<std::size_t>(places));
}

MILLRACE_DEFINE text group_digits(arena& scratch, double value, std::int64_t places) {
  const double rounded_value = round_double<rounding::nearest>(value, checked_places(places));
  if (!__builtin_isfinite(value)) return to_text(value, scratch);
  char digits[400];
  return with_thousands(
      scratch, {digits, std::to_chars(digits, std::end(digits), rounded_value, std::chars_format::fixed).ptr},
      static_cast<std::size_t>(places));
}

}  // namespace millrace::detail
