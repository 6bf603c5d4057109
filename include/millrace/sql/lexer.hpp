#pragma once

// SQL's words. It uses raw pointers, since each call costs the compiler steps.

#include <cstdint>
#include <string_view>

namespace millrace::detail::sql {

enum class token_kind : std::uint8_t {
  end,
  word,
  backticked,
  quoted,
  string,
  number,
  parameter,
  symbol,
  unclosed
};

struct token {
  token_kind kind = token_kind::end;
  const char* first = nullptr;  // with any quotes
  std::size_t size = 0;
  std::uint64_t hash = 0;  // of a word or symbol

  constexpr std::string_view spelling() const { return {first, size}; }
  constexpr std::string_view within_quotes() const { return {first + 1, size - 2}; }
};

constexpr char lowered(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
}

/// Whatever its case.
constexpr std::uint64_t hash_of(const char* first, const char* end) {
  std::uint64_t hash = 0xcbf29ce484222325;
  while (first != end) hash = (hash ^ static_cast<unsigned char>(lowered(*first++))) * 0x100000001b3;
  return hash;
}
constexpr std::uint64_t hash_of(std::string_view word) {
  return hash_of(word.data(), word.data() + word.size());
}

struct keyword {
  template <std::size_t N>
  consteval keyword(const char (&word)[N]) : spelling(word), hash(hash_of(word, word + N - 1)) {}

  const char* spelling;
  std::uint64_t hash;
};

class lexer {
 public:
  constexpr explicit lexer(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {
    if (text.starts_with("\xEF\xBB\xBF")) at_ += 3;
  }

  constexpr token next() {
    if (!skip_blanks()) return {token_kind::unclosed, at_, 2};
    const char* const first = at_;
    if (at_ == end_) return {token_kind::end, first};
    const token_kind kind = scan();
    const bool has_hash = kind == token_kind::word || kind == token_kind::symbol;
    return {kind, first, static_cast<std::size_t>(at_ - first), has_hash ? hash_of(first, at_) : 0};
  }

 private:
  static constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  static constexpr bool is_letter(char letter) {
    return ((letter | 32) >= 'a' && (letter | 32) <= 'z') || letter == '_';
  }

  constexpr char ahead(std::ptrdiff_t distance) const { return end_ - at_ > distance ? at_[distance] : '\0'; }

  /// False at a comment that never ends.
  constexpr bool skip_blanks() {
    while (at_ != end_) {
      if (*at_ == ' ' || (*at_ >= '\t' && *at_ <= '\r')) {
        ++at_;
      } else if (*at_ == '\xC2' && ahead(1) == '\xA0') {  // a no-break space, as web pages have
        at_ += 2;
      } else if (*at_ == '-' && ahead(1) == '-') {
        while (at_ != end_ && *at_ != '\n' && *at_ != '\r') ++at_;
      } else if (*at_ == '/' && ahead(1) == '*') {
        const std::size_t close = std::string_view(at_, end_).find("*/", 2);
        if (close == std::string_view::npos) return false;
        at_ += close + 2;
      } else {
        break;
      }
    }
    return true;
  }

  constexpr void skip_digits() {
    while (at_ != end_ && is_digit(*at_)) ++at_;
  }

  constexpr token_kind scan() {
    const char letter = *at_;
    if (is_letter(letter) || (letter == ':' && is_letter(ahead(1)))) {
      for (++at_; at_ != end_ && (is_letter(*at_) || is_digit(*at_));) ++at_;
      return letter == ':' ? token_kind::parameter : token_kind::word;
    }
    if (is_digit(letter) || (letter == '.' && is_digit(ahead(1)))) {
      skip_digits();
      if (ahead(0) == '.') ++at_;
      skip_digits();
      const std::ptrdiff_t exponent = ahead(1) == '-' || ahead(1) == '+' ? 2 : 1;
      if (lowered(ahead(0)) == 'e' && is_digit(ahead(exponent))) at_ += exponent;
      skip_digits();
      if (!is_letter(ahead(0))) return token_kind::number;
      ++at_;  // 1x is a slip, not 1 AS x
      return token_kind::symbol;
    }
    if (letter == '\'' || letter == '"' || letter == '`') {
      for (++at_; at_ != end_; ++at_) {
        if (*at_ != letter) continue;
        if (ahead(1) != letter)
          return ++at_, letter == '\''  ? token_kind::string
                        : letter == '"' ? token_kind::quoted
                                        : token_kind::backticked;
        ++at_;
      }
      return token_kind::unclosed;
    }
    const char second = ahead(1);
    const bool is_pair = second == '=' ? letter == '<' || letter == '>' || letter == '!' || letter == '='
                                       : (letter == '<' && second == '>')
                                             || ((letter == '|' || letter == ':') && second == letter);
    at_ += is_pair ? 2 : 1;
    while ((letter & 0x80) != 0 && (ahead(0) & 0xC0) == 0x80) ++at_;
    return token_kind::symbol;
  }

  const char* at_;
  const char* end_;
};

}  // namespace millrace::detail::sql
