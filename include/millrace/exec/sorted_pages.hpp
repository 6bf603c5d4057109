#pragma once

#include <millrace/exec/spill.hpp>

namespace millrace::detail {

/// Rows on disk in their order, to be read by their place in it.
class sorted_pages {
 public:
  /// For places that do not fall. A row lasts until a place more than batch_rows on is asked for.
  class reader {
   public:
    const void* at(const sorted_pages& all, std::size_t place) {
      const std::size_t number = place / batch_rows;
      page& held = held_[number % 2];
      if (held.number != number) [[unlikely]]
        load(all, number);
      return held.rows[place % batch_rows].row;
    }

   private:
    struct page {
      std::size_t number = static_cast<std::size_t>(-1);
      const tagged_row* rows = nullptr;
      std::unique_ptr<arena> memory;
    };

    void load(const sorted_pages& all, std::size_t number);

    page held_[2];
  };

  sorted_pages(memory_budget& budget, const row_format& format) : file_(budget, format, 1) {}

  void add(const void* row);
  /// Ends the adding.
  void close();

 private:
  row_bins file_;
  plain_vector<char> pending_;
  std::size_t pending_rows_ = 0;
  std::vector<row_bins::piece> pages_;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/sorted_pages.ipp>
#endif
