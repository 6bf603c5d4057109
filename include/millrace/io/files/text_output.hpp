#pragma once

#include <millrace/io/files/replacement.hpp>
#include <millrace/io/files/text_input.hpp>
#include <millrace/nodes/storage.hpp>

namespace millrace::detail {

/// A text file that threads fill in input order. A name that ends in .gz or .zst compresses it.
class text_output {
 public:
  explicit text_output(const fs::path& path)
      : file_(path),
        codec_(codec_for(path)),
        stream_(std::make_shared<file_output_stream>(file_.contents())) {
    if (codec_) stream_ = checked(arrow::io::CompressedOutputStream::Make(codec_.get(), stream_), path);
  }

  const fs::path& target() const { return file_.target(); }

  void write(std::string_view bytes) { check(stream_->Write(bytes), target()); }

  void write_in_order(std::string_view bytes, const node& step, lane& here) {
    if (here.has_turn()) return write(bytes);
    here.in_order([this, &step, copy = std::string(bytes)] { step.guard([&] { write(copy); }); });
  }

  void stage() {
    check(stream_->Close(), target());
    file_.stage();
  }
  void commit() { file_.commit(); }

 private:
  file_replacement file_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
};

}  // namespace millrace::detail
