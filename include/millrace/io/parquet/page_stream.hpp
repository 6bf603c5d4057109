#pragma once

// One flat column's pages, through libparquet's decoders. Its own column reader is passed over because that
// expands every level and every dictionary entry, where most pages have no null and an entry needs converting
// only once.

#include <millrace/record/buffer.hpp>
#include <millrace/record/error.hpp>
#include <millrace/record/text.hpp>

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/encoding.h>

#include <algorithm>

namespace millrace::detail::pq {

[[noreturn]] inline void fail_damaged_page() { fail({"a page is damaged"}); }

template <class Physical>
class page_stream {
  using value = typename Physical::c_type;

 public:
  page_stream(const parquet::ColumnDescriptor& stored, std::unique_ptr<parquet::PageReader> pages)
      : stored_(stored), pages_(std::move(pages)) {}

  /// Moves on to the next page if this one is spent. Zero at the column's end.
  std::size_t rows_in_page() {
    while (rows_ == 0 && (page_ = pages_->NextPage())) {
      if (const auto* words = dynamic_cast<const parquet::DictionaryPage*>(page_.get()))
        read_dictionary(*words);
      if (const auto* data = dynamic_cast<const parquet::DataPage*>(page_.get())) open(*data);
    }
    return rows_;
  }

  std::span<const value> dictionary() const { return dictionary_; }
  bool is_coded() const { return decoder_ == nullptr; }

  /// Takes `rows` of the page, and says how many have a value. `levels` are set unless all do.
  std::size_t take_rows(std::size_t rows, std::int16_t* levels) {
    rows_ -= rows;
    if (!may_have_nulls_) return rows;
    require(levels_.Decode(static_cast<int>(rows), levels), rows);
    std::size_t present = 0;
    for (std::size_t i = 0; i < rows; ++i) present += levels[i] != 0;
    return present;
  }

  void take_values(std::size_t count, value* values) {
    if (count > 0) require(decoder_->Decode(values, static_cast<int>(count)), count);
  }

  /// They may lie outside the dictionary.
  void take_codes(std::size_t count, std::int32_t* codes) {
    if (count > 0) require(codes_->DecodeIndices(static_cast<int>(count), codes), count);
  }

 private:
  static void require(int decoded, std::size_t wanted) {
    if (std::cmp_not_equal(decoded, wanted)) fail_damaged_page();
  }

  void read_dictionary(const parquet::DictionaryPage& page) {
    if (codes_ || std::cmp_greater(static_cast<std::uint32_t>(page.num_values()), page.size()))
      fail_damaged_page();
    dictionary_bytes_.append({page.data(), static_cast<std::size_t>(page.size())});  // text points into it
    dictionary_.resize(static_cast<std::size_t>(page.num_values()));
    decoder_ = parquet::MakeTypedDecoder<Physical>(parquet::Encoding::PLAIN, &stored_);
    decoder_->SetData(page.num_values(), dictionary_bytes_.data(), page.size());
    take_values(dictionary_.size(), dictionary_.data());
    codes_ = parquet::MakeDictDecoder<Physical>(&stored_);
  }

  void open(const parquet::DataPage& page) {
    if (page.num_values() < 0) fail_damaged_page();
    const std::int64_t skipped = open_levels(page);
    if (page.encoding() == parquet::Encoding::PLAIN_DICTIONARY
        || page.encoding() == parquet::Encoding::RLE_DICTIONARY) {
      if (!codes_) fail_damaged_page();
      decoder_ = nullptr;
    } else {
      decoder_ = parquet::MakeTypedDecoder<Physical>(page.encoding(), &stored_);
    }
    (is_coded() ? codes_.get() : decoder_.get())
        ->SetData(page.num_values(), page.data() + skipped, static_cast<int>(page.size() - skipped));
    rows_ = static_cast<std::size_t>(page.num_values());
  }

  /// Returns how many bytes come before the values.
  std::int64_t open_levels(const parquet::DataPage& page) {
    may_have_nulls_ = stored_.max_definition_level() > 0;
    std::span<const std::uint8_t> runs;
    std::int64_t size = 0;
    if (const auto* v2 = dynamic_cast<const parquet::DataPageV2*>(&page)) {
      const std::int32_t before = v2->repetition_levels_byte_length();
      const std::int32_t length = v2->definition_levels_byte_length();
      size = std::int64_t{before} + length;
      if (before < 0 || length < 0 || size > page.size()) fail_damaged_page();
      runs = {page.data() + before, static_cast<std::size_t>(length)};
      if (may_have_nulls_) levels_.SetDataV2(length, 1, page.num_values(), runs.data());
    } else if (may_have_nulls_) {
      const auto encoding = static_cast<const parquet::DataPageV1&>(page).definition_level_encoding();
      size = levels_.SetData(encoding, 1, page.num_values(), page.data(), page.size());
      if (encoding == parquet::Encoding::RLE) runs = {page.data() + 4, page.data() + size};
    }
    may_have_nulls_ =
        may_have_nulls_ && !starts_with_ones(runs, static_cast<std::uint64_t>(page.num_values()));
    return size;
  }

  /// A run is twice its length, as a varint, and then its level.
  static bool starts_with_ones(std::span<const std::uint8_t> runs, std::uint64_t count) {
    std::uint64_t header = 0;
    for (std::size_t i = 0; i < 5 && i + 1 < runs.size(); ++i) {
      header |= std::uint64_t{runs[i] & 0x7fU} << 7 * i;
      if (runs[i] < 0x80) return header % 2 == 0 && header / 2 >= count && runs[i + 1] == 1;
    }
    return false;
  }

  const parquet::ColumnDescriptor& stored_;
  std::unique_ptr<parquet::PageReader> pages_;
  std::shared_ptr<parquet::Page> page_;
  std::size_t rows_ = 0;
  bool may_have_nulls_ = false;
  parquet::LevelDecoder levels_;
  std::unique_ptr<parquet::TypedDecoder<Physical>> decoder_;
  std::unique_ptr<parquet::DictDecoder<Physical>> codes_;
  plain_vector<std::uint8_t> dictionary_bytes_;
  plain_vector<value> dictionary_;
};

}  // namespace millrace::detail::pq
