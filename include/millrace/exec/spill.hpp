#pragma once

// Rows that wait on disk. Only their size is known here, and how to take along what they point to.

#include <millrace/exec/memory_budget.hpp>
#include <millrace/record/function_ref.hpp>
#include <millrace/record/relocator.hpp>

#include <mutex>

namespace millrace::detail {

struct row_format {
  std::size_t size;
  std::size_t alignment;
  void (*relocate)(void* row, relocator& mover);

  /// `Relocate(row, mover)` shows each pointer of a `Row`.
  template <class Row, auto Relocate>
  static constexpr row_format of() {
    return {sizeof(Row), alignof(Row),
            [](void* row, relocator& mover) { Relocate(*static_cast<Row*>(row), mover); }};
  }
};

struct tagged_row {
  std::uint64_t tag;
  const void* row;
};

/// Rows on disk, in numbered bins. The file has no name, so no error or kill leaves it behind.
class row_bins {
 public:
  /// Adds rows for one thread. They keep their order within a bin.
  class writer {
   public:
    /// It writes once it holds `most_held` bytes.
    writer(row_bins& bins, std::size_t most_held);
    ~writer();

    void add(std::size_t bin, tagged_row row);
    void flush();
    /// Also lets go of its memory.
    void close();

   private:
    struct pending {
      plain_vector<char> bytes;
      std::size_t rows = 0;
    };

    void flush(std::size_t bin);

    row_bins& bins_;
    std::size_t most_in_bin_;
    std::vector<pending> pending_;
  };

  /// Rows that were written together.
  struct piece {
    std::size_t offset;
    std::size_t bytes;
    std::size_t rows;
  };

  row_bins(memory_budget& budget, const row_format& format, std::size_t count);
  ~row_bins();

  const row_format& format() const { return format_; }
  std::size_t count() const { return bins_.size(); }
  std::size_t bytes() const { return size_; }
  std::size_t bytes_in(std::size_t bin) const;
  std::span<const piece> pieces_in(std::size_t bin) const { return bins_[bin]; }

  /// Writes rows that lie side by side, outside any bin.
  piece write(const void* rows, std::size_t count);
  /// The same in two steps.
  void encode(tagged_row row, plain_vector<char>& bytes) const;
  piece write_encoded(std::span<const char> bytes, std::size_t rows);

  /// The rows, and all that they point to, are in `memory`.
  std::span<const tagged_row> read(const piece& which, arena& memory) const;

 private:
  row_format format_;
  std::string folder_;
  int descriptor_;
  std::atomic<std::size_t> size_ = 0;
  std::mutex mutex_;
  std::vector<std::vector<piece>> bins_;
};

/// Rows are spread by bits of their hash that no table in memory takes.
inline constexpr std::size_t hash_bins = 256;
constexpr std::size_t bin_of(std::uint64_t hash) { return hash >> 30 & (hash_bins - 1); }

/// A `T` that the first thread to ask for it makes.
template <class T>
class made_on_demand {
 public:
  template <class... Args>
  T& get(Args&&... args) {
    const std::scoped_lock one_thread(mutex_);
    if (!made_) made_ = std::make_unique<T>(std::forward<Args>(args)...);
    return *made_;
  }

  /// Not for use within a scan.
  T* if_made() const { return made_.get(); }

 private:
  std::mutex mutex_;
  std::unique_ptr<T> made_;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/spill.ipp>
#endif
