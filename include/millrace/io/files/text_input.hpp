#pragma once

// A text file as a stream of UTF-8, whatever its compression and encoding.

#include <millrace/io/files/arrow_bridge.hpp>
#include <millrace/record/buffer.hpp>

#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <iconv.h>

#include <functional>
#include <optional>

namespace millrace::detail {

inline constexpr std::size_t most_row_bytes = std::size_t{64} << 20;

/// Null unless the name ends in .gz or .zst.
inline std::unique_ptr<arrow::util::Codec> codec_for(const fs::path& path) {
  if (path.extension() != ".gz" && path.extension() != ".zst") return nullptr;
  return checked(arrow::util::Codec::Create(path.extension() == ".gz" ? arrow::Compression::GZIP
                                                                      : arrow::Compression::ZSTD),
                 path);
}

class text_input {
 public:
  text_input(const fs::path& path, const std::string& encoding)
      : path_(path), file_(file::open(path)), codec_(codec_for(path)) {
    if (codec_) {
      auto compressed = checked(arrow::io::ReadableFile::Open(path), path);
      inflated_ = checked(arrow::io::CompressedInputStream::Make(codec_.get(), compressed), path);
    }
    if (!encoding.empty()) {
      iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
      if (reinterpret_cast<std::intptr_t>(converter) == -1)
        fail({"iconv knows no encoding ", in_quotes(encoding)});
      converter_.reset(converter);
    }
  }

  const fs::path& path() const { return path_; }
  bool exhausted() const { return exhausted_; }

  /// Appends about `wanted` bytes; fewer only at the end of the file.
  void read(plain_vector<char>& into, std::size_t wanted) {
    if (converter_) {
      read_bytes(encoded_, wanted);
      convert(into);
    } else {
      read_bytes(into, wanted);
    }
  }

 private:
  struct close_converter {
    void operator()(iconv_t converter) const { ::iconv_close(converter); }
  };

  void read_bytes(plain_vector<char>& into, std::size_t wanted) {
    char* room = into.extend(wanted);
    std::size_t got = 0;
    while (got < wanted && !exhausted_) {
      const std::size_t size =
          inflated_ ? static_cast<std::size_t>(checked(
                          inflated_->Read(static_cast<std::int64_t>(wanted - got), room + got), path_))
                    : file_.read(room + got, wanted - got);
      exhausted_ = size == 0;
      got += size;
    }
    into.resize(into.size() - (wanted - got));
  }

  /// A byte that the encoding lacks becomes one that UTF-8 lacks, and is then reported with its line.
  void convert(plain_vector<char>& into) {
    char* from = encoded_.data();
    std::size_t left = encoded_.size();
    std::size_t room = 4 * left + 16;
    char* to = into.extend(room);
    while (::iconv(converter_.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1)) {
      if (errno == E2BIG || room == 0)
        fail({path_.native(), ": the text grows too much on conversion to UTF-8"});
      if (errno == EINVAL && !exhausted_) break;  // the rest of this character is in the next read
      *to++ = '\xff';
      --room;
      ++from;
      --left;
    }
    into.resize(into.size() - room);
    if (left > 0) std::memmove(encoded_.data(), from, left);
    encoded_.resize(left);
  }

  fs::path path_;
  file file_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::InputStream> inflated_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, close_converter> converter_;
  plain_vector<char> encoded_;
  bool exhausted_ = false;
};

/// The size of the byte order mark that `source` starts with, if any.
constexpr std::size_t mark_size(std::string_view source) {
  return source.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

}  // namespace millrace::detail
