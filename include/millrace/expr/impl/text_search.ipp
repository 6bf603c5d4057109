#pragma once

#include <millrace/expr/text_search.hpp>

namespace millrace::detail {

MILLRACE_DEFINE std::size_t character_count(std::string_view value) noexcept {
  if (is_ascii(value)) return value.size();
  return static_cast<std::size_t>(
      std::count_if(value.begin(), value.end(), [](char byte) { return !continues_character(byte); }));
}

MILLRACE_DEFINE std::size_t skip_characters(std::string_view value, std::size_t count) noexcept {
  if (is_ascii(value.substr(0, count))) return std::min(count, value.size());
  std::size_t at = 0;
  for (; count > 0 && at < value.size(); --count) {
    for (++at; at < value.size() && continues_character(value[at]);) ++at;
  }
  return at;
}

/// Tries eight places at a time by the first and last byte, which beats a call to memchr on short text.
MILLRACE_DEFINE std::size_t find_text(std::string_view value, std::string_view sought) noexcept {
  if (sought.empty() || value.size() < sought.size() + 7 || std::endian::native != std::endian::little)
    return value.find(sought);
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  const std::uint64_t first = ones * static_cast<unsigned char>(sought.front());
  const std::uint64_t last = ones * static_cast<unsigned char>(sought.back());
  const std::size_t final_start = value.size() - sought.size() - 7;
  for (std::size_t at = 0;; at = std::min(at + 8, final_start)) {
    const char* bytes = value.data() + at;
    const std::uint64_t differences =
        (load<std::uint64_t>(bytes) ^ first) | (load<std::uint64_t>(bytes + sought.size() - 1) ^ last);
    for (std::uint64_t marks = (differences - ones) & ~differences & ones << 7; marks != 0;
         marks &= marks - 1) {
      const auto offset = static_cast<std::size_t>(std::countr_zero(marks)) / 8;
      if (same_text({bytes + offset, sought.size()}, sought)) return at + offset;
    }
    if (at == final_start) return std::string_view::npos;
  }
}

/// The pattern between its % signs. Each piece is literal runs with one character between them.
struct like_pattern::pieces {
  using piece = std::vector<std::string>;
  std::vector<piece> all{piece(1)};

  /// Where the piece ends if it starts at `at`.
  static std::size_t match(const piece& runs, std::string_view value, std::size_t at) {
    for (const std::string& run : runs) {
      if (&run != runs.data()) {
        if (at == value.size()) return text::npos;
        at += skip_characters(value.substr(at), 1);
      }
      if (!same_text(value.substr(at, run.size()), run)) return text::npos;
      at += run.size();
    }
    return at;
  }

  /// Where its first match from `at` on ends; with `to_end`, that must be the text's end.
  static std::size_t search(const piece& runs, std::string_view value, std::size_t at, bool to_end) {
    if (to_end && runs.size() == 1)
      return value.size() - at < runs[0].size() ? text::npos
                                                : match(runs, value, value.size() - runs[0].size());
    for (; at <= value.size(); ++at) {
      const std::size_t found = find_text(value.substr(at), runs[0]);
      if (found == text::npos) break;
      at += found;
      if (runs.size() == 1) return at + runs[0].size();
      const std::size_t end =
          at < value.size() && continues_character(value[at]) ? text::npos : match(runs, value, at);
      if (end != text::npos && (!to_end || end == value.size())) return end;
    }
    return text::npos;
  }
};

MILLRACE_DEFINE like_pattern::like_pattern(std::string_view pattern, char escape)
    : digest(hash_text(pattern, static_cast<unsigned char>(escape))) {
  pieces parsed;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == escape) {
      ++i;
      if (i == pattern.size() || (pattern[i] != '%' && pattern[i] != '_' && pattern[i] != escape)) {
        fail({"like: in ", in_quotes(pattern), " the escape character must come before %, _ or itself"});
      }
      parsed.all.back().back() += pattern[i];
    } else if (pattern[i] == '%') {
      parsed.all.emplace_back(1);
    } else if (pattern[i] == '_') {
      parsed.all.back().emplace_back();
    } else {
      parsed.all.back().back() += pattern[i];
    }
  }
  pieces_ = std::make_shared<const pieces>(std::move(parsed));
}

MILLRACE_DEFINE bool like_pattern::operator()(text value) const noexcept {
  const std::vector<pieces::piece>& all = pieces_->all;
  std::size_t at = pieces::match(all[0], value, 0);
  for (std::size_t i = 1; i < all.size() && at != text::npos; ++i)
    at = pieces::search(all[i], value, at, i + 1 == all.size());
  return at == value.size();
}

}  // namespace millrace::detail
