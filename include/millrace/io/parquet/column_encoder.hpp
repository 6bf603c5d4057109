#pragma once

// One column's pages and bounds. It is our own because libparquet's takes twice as long for a batch.

#include <millrace/exec/keys.hpp>
#include <millrace/io/parquet/pages.hpp>
#include <millrace/record/any_value.hpp>

#include <parquet/metadata.h>
#include <parquet/statistics.h>

namespace millrace::detail::pq {

struct column_statistics {
  value_range range{.is_empty = true};
  std::int64_t nulls = 0;
};

class column_encoder {
 public:
  virtual ~column_encoder() = default;

  /// Returns about how many bytes the chunk holds now.
  virtual std::size_t add(const column_view& cells, std::size_t rows) = 0;
  /// Writes the chunk, starts the next, and returns its size before compression.
  virtual std::size_t write_chunk(file& target, parquet::ColumnChunkMetaDataBuilder& footer) = 0;

  column_statistics statistics;  // of the chunks written
};

/// A chunk's distinct values, while they are few.
template <class Cell>
class value_dictionary {
 public:
  static constexpr std::size_t most_values = 16'384;
  static constexpr std::size_t most_bytes = std::size_t{1} << 20;

  std::span<const Cell> values() const { return values_; }
  bool is_full() const { return values_.size() + batch_rows > most_values || text_bytes_ > most_bytes; }

  /// Makes room for a batch.
  void reserve(std::size_t rows) {
    if (2 * (values_.size() + rows) <= slots_.size()) return;
    slots_.assign(std::bit_ceil(2 * (values_.size() + rows)), 0);
    for (std::size_t code = 0; code < values_.size(); ++code)
      slot_for(values_[code]) = static_cast<std::uint16_t>(code + 1);
  }

  std::uint16_t code_for(const Cell& cell) {
    std::uint16_t& slot = slot_for(cell);
    if (slot == 0) [[unlikely]] {
      values_.push_back(keep(cell, memory_));
      slot = static_cast<std::uint16_t>(values_.size());
      if constexpr (std::same_as<Cell, text>) text_bytes_ += cell.size();
    }
    return slot - 1;
  }

 private:
  /// By bits, so that -0.0 stays.
  static std::string_view identity(const Cell& cell) {
    if constexpr (std::same_as<Cell, text>) return cell;
    return {reinterpret_cast<const char*>(&cell), sizeof cell};
  }

  std::uint16_t& slot_for(const Cell& cell) {
    for (std::size_t at = hash_text(identity(cell));; ++at) {
      std::uint16_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == 0 || same_text(identity(values_[slot - 1]), identity(cell))) return slot;
    }
  }

  std::vector<std::uint16_t> slots_;  // a code and one
  plain_vector<Cell> values_;
  arena memory_;
  std::size_t text_bytes_ = 0;
};

/// `Stored` is the Parquet type that holds a `Cell`.
template <class Cell, class Stored>
class typed_encoder final : public column_encoder {
 public:
  explicit typed_encoder(const data_type& type) : type_(type) {}

  std::size_t add(const column_view& cells, std::size_t rows) override {
    Cell present[batch_rows + 1];
    std::span<const Cell> values(cells.as<Cell>(), rows);
    if (std::memchr(cells.valid, 0, rows) != nullptr) {
      std::size_t count = 0;
      for (std::size_t i = 0; i < rows; count += cells.valid[i++]) set_value(present[count], values[i]);
      values = {present, count};
    }
    valid_.append({cells.valid, rows});
    rows_ += rows;
    nulls_ += rows - values.size();
    if (is_coding_) {
      add_coded(values);
    } else {
      widen_bounds(values);
      append_plain(values_, values);
    }
    if (values_.size() >= page_bytes || valid_.size() >= page_rows) end_page();
    return pages_.uncompressed_size + values_.size();
  }

  std::size_t write_chunk(file& target, parquet::ColumnChunkMetaDataBuilder& footer) override {
    end_page();
    page_run words;
    const bool has_words = page_counts_.contains(parquet::Encoding::RLE_DICTIONARY);
    if (has_words) {
      widen_bounds(dictionary_->values());
      append_plain(values_, dictionary_->values());
      words.add(parquet::PageType::DICTIONARY_PAGE, parquet::Encoding::PLAIN, dictionary_->values().size(),
                values_);
      values_.clear();
    }
    const auto number = [](std::size_t size) { return static_cast<std::int64_t>(size); };
    const std::size_t start = target.bytes_written();
    for (const page_run* run : {&words, &pages_}) target.write({run->written.data(), run->written.size()});
    const std::size_t size = words.uncompressed_size + pages_.uncompressed_size;
    footer.SetStatistics(take_statistics());
    footer.Finish(number(std::exchange(rows_, 0)), has_words ? number(start) : 0, -1,
                  number(start + words.written.size()), number(target.bytes_written() - start), number(size),
                  has_words, page_counts_.size() > 1,
                  has_words ? page_counts{{parquet::Encoding::PLAIN, 1}} : page_counts{}, page_counts_);
    pages_.clear();
    page_counts_.clear();
    dictionary_.emplace();
    is_coding_ = can_code;
    return size;
  }

 private:
  using page_counts = std::map<parquet::Encoding::type, std::int32_t>;
  using bound = std::conditional_t<std::same_as<Cell, text>, std::string, Cell>;
  static constexpr std::size_t page_bytes = std::size_t{256} << 10;
  static constexpr std::size_t page_rows = 32 * batch_rows;
  static constexpr bool can_code = !std::same_as<Cell, bool>;

  static Stored stored(const Cell& cell) {
    if constexpr (std::same_as<Cell, int128>) {
      return static_cast<int128>(uint128{__builtin_bswap64(static_cast<std::uint64_t>(cell))} << 64
                                 | __builtin_bswap64(static_cast<std::uint64_t>(cell >> 64)));
    } else if constexpr (type_of<Cell>.is_time()) {
      if (!std::in_range<Stored>(cell.time_since_epoch().count())) fail_overflow("a date");
      return static_cast<Stored>(cell.time_since_epoch().count());
    } else {
      return static_cast<Stored>(cell);
    }
  }

  static void append_plain(bytes& out, std::span<const Cell> values) {
    std::size_t size = values.size() * sizeof(Stored);
    if constexpr (std::same_as<Cell, text>) {
      size = 4 * values.size();
      for (const text& value : values) size += value.size();
      if (size > std::size_t{1} << 30) fail({"the text of 1,024 rows is longer than 1 GiB"});
    }
    char* to = out.extend(size);
    for (const Cell& value : values) {
      if constexpr (std::same_as<Cell, text>) {
        const auto length = static_cast<std::uint32_t>(value.size());
        std::memcpy(to, &length, 4);
        copy_text(to + 4, value);
        to += 4 + length;
      } else {
        const Stored number = stored(value);
        std::memcpy(std::exchange(to, to + sizeof number), &number, sizeof number);
      }
    }
  }

  /// A dictionary is useless for ids and amounts, so it is given up if the first batch does not repeat
  /// itself.
  void add_coded(std::span<const Cell> values) {
    const bool is_first = dictionary_->values().empty();
    dictionary_->reserve(values.size());
    std::uint16_t* codes = codes_.extend(values.size());
    for (const Cell& value : values) *codes++ = dictionary_->code_for(value);
    if (is_first && values.size() >= 64 && 10 * dictionary_->values().size() > 9 * values.size()) {
      is_coding_ = false;
      codes_.clear();
      widen_bounds(values);
      append_plain(values_, values);
    } else if (dictionary_->is_full()) {
      end_page();
      is_coding_ = false;
    }
  }

  static bool is_less(const Cell& a, const Cell& b) {
    if constexpr (std::same_as<Cell, text>) {
      // Nearly always settled by the first 16 bytes, without a call.
      const auto front = [](const text& of) {
        return uint128{__builtin_bswap64(load<std::uint64_t>(of.data()))} << 64
               | __builtin_bswap64(load<std::uint64_t>(of.data() + 8));
      };
      if (a.size() >= 16 && b.size() >= 16 && front(a) != front(b)) return front(a) < front(b);
    }
    return less_values(a, b);
  }

  void widen_bounds(std::span<const Cell> values) {
    if (values.empty()) return;
    Cell least = bounds_ ? Cell(bounds_->first) : values[0];
    Cell most = bounds_ ? Cell(bounds_->second) : values[0];
    for (const Cell& value : values) {
      if (is_less(value, least)) least = value;
      if (is_less(most, value)) most = value;
    }
    bounds_ = std::pair(bound(least), bound(most));
  }

  void end_page() {
    if (valid_.empty()) return;
    body_.clear();
    if (type_.nullable) {
      body_.extend(4);
      append_hybrid(body_, valid_, 1);
      const auto size = static_cast<std::uint32_t>(body_.size() - 4);
      std::memcpy(body_.data(), &size, 4);
    }
    const auto encoding = codes_.empty() ? parquet::Encoding::PLAIN : parquet::Encoding::RLE_DICTIONARY;
    if (!codes_.empty()) {
      const auto width = static_cast<unsigned>(std::bit_width((dictionary_->values().size() - 1) | 1));
      body_.push_back(static_cast<char>(width));
      append_hybrid(body_, codes_, width);
    } else if constexpr (std::same_as<Cell, bool>) {
      append_packed(body_, values_, 1);
    } else {
      body_.append(values_);
    }
    pages_.add(parquet::PageType::DATA_PAGE, encoding, valid_.size(), body_);
    ++page_counts_[encoding];
    valid_.clear();
    values_.clear();
    codes_.clear();
  }

  parquet::EncodedStatistics take_statistics() {
    parquet::EncodedStatistics encoded;
    encoded.set_null_count(static_cast<std::int64_t>(std::exchange(nulls_, 0)));
    statistics.nulls += encoded.null_count;
    if (!bounds_) return encoded;
    auto [least, most] = *std::exchange(bounds_, std::nullopt);
    bool has_nan = false;
    if constexpr (std::floating_point<Cell>) {
      has_nan = most != most;
      if (least == 0) least = -Cell{};
      if (most == 0) most = Cell{};
    }
    statistics.range.include({any_value::of_cell(Cell(least), type_), any_value::of_cell(Cell(most), type_)});
    if (has_nan) return encoded;
    const auto spelled = [](const bound& end) {
      if constexpr (std::same_as<Cell, text>) {
        return end;
      } else {
        const Stored number = stored(end);
        return std::string(reinterpret_cast<const char*>(&number), sizeof number);
      }
    };
    encoded.set_min(spelled(least)).set_max(spelled(most)).ApplyStatSizeLimits(4096);
    encoded.set_is_signed(!std::same_as<Cell, text> && !std::is_unsigned_v<Cell>);
    return encoded;
  }

  data_type type_;
  bool is_coding_ = can_code;
  std::optional<value_dictionary<Cell>> dictionary_{std::in_place};
  plain_vector<bool> valid_;  // these three hold the page so far
  bytes values_;
  plain_vector<std::uint16_t> codes_;
  bytes body_;
  page_run pages_;
  page_counts page_counts_;
  std::optional<std::pair<bound, bound>> bounds_;
  std::size_t rows_ = 0;
  std::size_t nulls_ = 0;
};

/// It agrees with node_for.
inline std::unique_ptr<column_encoder> encoder_for(const data_type& type) {
  return visit_cell_type(type, [&]<class Cell>(Cell) -> std::unique_ptr<column_encoder> {
    if constexpr (std::same_as<Cell, std::int64_t>) {
      if (type.shape.precision <= 9) return std::make_unique<typed_encoder<Cell, std::int32_t>>(type);
    }
    constexpr bool is_narrow = std::same_as<Cell, date> || (integer<Cell> && sizeof(Cell) <= 4);
    using wide = std::conditional_t<std::same_as<Cell, datetime>, std::int64_t, Cell>;
    return std::make_unique<typed_encoder<Cell, std::conditional_t<is_narrow, std::int32_t, wide>>>(type);
  });
}

}  // namespace millrace::detail::pq
