#include <millrace/io/csv/scanner.hpp>

#include "support/rows.hpp"

namespace {

struct marks {
  std::vector<std::size_t> separators;
  std::vector<std::size_t> broken_quotes;
  bool operator==(const marks&) const = default;
};

/// The same grammar, a byte at a time.
marks scan_slowly(const std::string& source) {
  marks found;
  for (std::size_t at = 0; at < source.size(); ++at) {
    if (source[at] == '"') {
      std::size_t close = source.find('"', at + 1);
      while (close != std::string::npos && source[close + 1] == '"') close = source.find('"', close + 2);
      const bool is_closed =
          close != std::string::npos
          && (close + 1 == source.size() || source.find_first_of(",\r\n", close) == close + 1);
      if (is_closed) {
        at = close;
      } else {
        found.broken_quotes.push_back(at);
      }
    }
    at = source.find_first_of(",\n", at);
    if (at == std::string::npos) break;
    found.separators.push_back(at);
  }
  return found;
}

}  // namespace

TEST_CASE("the scanner agrees with a byte-at-a-time one, with and without wide instructions") {
  using namespace detail::csv;
  std::mt19937 random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string letters = "\"\",\n" + std::string(random() % 40, 'a');
    std::string source(random() % 300, ' ');
    for (char& letter : source) letter = letters[random() % letters.size()];
    const std::string padded = source + std::string(padding, '"');
    structure found;
    const std::string_view view(padded.data(), source.size());
    trial % 2 == 0 ? scan(view, {}, true, found) : scan_with<portable_matcher>(view, {}, true, found);
    detail::plain_vector<std::uint32_t> starts;
    list_starts(found.separators, source.size(), starts);
    marks got{{}, {found.broken_quotes.begin(), found.broken_quotes.end()}};
    for (std::size_t i = 1; i < starts.size(); ++i) got.separators.push_back(starts[i] - 1);
    CAPTURE(source);
    REQUIRE(got == scan_slowly(source));
    REQUIRE(found.lines == static_cast<std::size_t>(std::count(source.begin(), source.end(), '\n')));
  }
}
