#pragma once

// The sequential part of reading: cuts a file into chunks of whole lines.

#include <millrace/io/files/text_input.hpp>

#include <simdjson.h>

namespace millrace::detail::jsonl {

struct chunk {
  std::string path;
  plain_vector<char> bytes;  // with a line feed and simdjson's padding after them
  char terminator = '\n';
  std::size_t first_line = 0;

  /// Calls `visit(line, its number)`.
  template <class Visit>
  void for_each_line(const Visit& visit) const {
    std::string_view rest(bytes.data(), bytes.size());
    if (first_line == 1) rest.remove_prefix(mark_size(rest));
    for (std::size_t number = first_line; !rest.empty(); ++number) {
      const std::string_view line = rest.substr(0, rest.find(terminator));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      visit(line, number);
    }
  }
};

class line_chunker {
 public:
  line_chunker(const fs::path& path, const std::string& encoding, std::size_t chunk_bytes)
      : input_(path, encoding), chunk_bytes_(chunk_bytes) {}

  /// False at the end of the file.
  bool next(chunk& out) {
    out.bytes.clear();
    out.bytes.append(carried_);
    std::size_t end = 0;
    for (std::size_t wanted = chunk_bytes_; end == 0; wanted = out.bytes.size()) {
      if (out.bytes.size() >= most_row_bytes)
        fail({input_.path().native(), ", line ", std::to_string(line_), ": the line is longer than 64 MiB"});
      input_.read(out.bytes, wanted);
      const std::string_view loaded(out.bytes.data(), out.bytes.size());
      if (loaded.empty()) return false;
      if (const std::size_t first = loaded.find_first_of("\r\n");
          terminator_ == 0 && first < loaded.size() - 1)
        terminator_ = loaded[first] == '\r' && loaded[first + 1] != '\n' ? '\r' : '\n';
      end = input_.exhausted() ? loaded.size() : terminator_ == 0 ? 0 : loaded.rfind(terminator_) + 1;
    }
    carried_.clear();
    carried_.append({out.bytes.begin() + end, out.bytes.end()});
    out.bytes.resize(end);
    out.bytes.reserve(end + 1 + simdjson::SIMDJSON_PADDING);
    *out.bytes.end() = '\n';
    out.path = input_.path();
    out.terminator = terminator_ == 0 ? '\n' : terminator_;
    out.first_line = line_;
    line_ += count_of(out.terminator, out.bytes);
    return true;
  }

 private:
  /// In blocks of a fixed size, which compilers vectorise.
  static std::size_t count_of(char letter, std::span<const char> bytes) {
    constexpr std::size_t block = 128;
    std::size_t count = 0;
    for (; bytes.size() >= block; bytes = bytes.subspan(block)) {
      std::uint8_t within = 0;
      for (std::size_t i = 0; i < block; ++i) within += bytes[i] == letter;
      count += within;
    }
    return count + static_cast<std::size_t>(std::ranges::count(bytes, letter));
  }

  text_input input_;
  std::size_t chunk_bytes_;
  plain_vector<char> carried_;
  char terminator_ = 0;
  std::size_t line_ = 1;
};

}  // namespace millrace::detail::jsonl
