#pragma once

#include <millrace/io/parquet/snappy.hpp>

#include <arrow/buffer.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>

namespace millrace::detail::pq {

/// Takes pages that libparquet has left compressed, and gives them to it decompressed.
class snappy_pages final : public parquet::PageReader {
 public:
  explicit snappy_pages(std::unique_ptr<parquet::PageReader> compressed)
      : compressed_(std::move(compressed)) {}

  void set_max_page_header_size(std::uint32_t size) override { compressed_->set_max_page_header_size(size); }

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> page = compressed_->NextPage();
    if (const auto* words = dynamic_cast<const parquet::DictionaryPage*>(page.get())) {
      return std::make_shared<parquet::DictionaryPage>(expanded(*page, 0), words->num_values(),
                                                       words->encoding());
    }
    if (const auto* v1 = dynamic_cast<const parquet::DataPageV1*>(page.get())) {
      return std::make_shared<parquet::DataPageV1>(expanded(*page, 0), v1->num_values(), v1->encoding(),
                                                   v1->definition_level_encoding(),
                                                   v1->repetition_level_encoding(), v1->uncompressed_size());
    }
    if (const auto* v2 = dynamic_cast<const parquet::DataPageV2*>(page.get());
        v2 != nullptr && v2->is_compressed()) {
      const std::int64_t levels =
          std::int64_t{v2->definition_levels_byte_length()} + v2->repetition_levels_byte_length();
      return std::make_shared<parquet::DataPageV2>(
          expanded(*page, levels), v2->num_values(), v2->num_nulls(), v2->num_rows(), v2->encoding(),
          v2->definition_levels_byte_length(), v2->repetition_levels_byte_length(), v2->uncompressed_size());
    }
    return page;
  }

 private:
  /// The first `plain` bytes are not compressed. The result lasts until the next page.
  std::shared_ptr<arrow::Buffer> expanded(const parquet::Page& page, std::int64_t plain) {
    if (plain < 0 || plain > page.size()) snappy::fail_damaged();
    const std::string_view bytes(reinterpret_cast<const char*>(page.data()),
                                 static_cast<std::size_t>(page.size()));
    page_.clear();
    page_.append(bytes.substr(0, static_cast<std::size_t>(plain)));
    if (plain < page.size()) snappy::decoder(bytes.substr(page_.size())).append_to(page_);
    return std::make_shared<arrow::Buffer>(std::string_view(page_.data(), page_.size()));
  }

  std::unique_ptr<parquet::PageReader> compressed_;
  plain_vector<char> page_;
};

}  // namespace millrace::detail::pq
