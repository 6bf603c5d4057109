#pragma once

// Random changes to two feeds, after each of which a view must equal a batch run.

#include <millrace/stream/stream.hpp>

#include "rows.hpp"

struct Item {
  int Id;
  opt<int> Group;
  opt<std::string> Word;
  opt<decimal<9, 2>> Price;
};

struct Tag {
  int TagId;
  opt<int> Owner;
  int Level;
};

class changing_rows {
 public:
  decltype(feed<Item>(primary_key("Id"_col))) item_feed;
  decltype(feed<Tag>(primary_key("TagId"_col))) tag_feed;

  auto items() const { return input(item_feed); }
  auto tags() const { return input(tag_feed); }

  void change() {
    const int choice = below(10);
    if (choice < 2) item_feed.erase(below(14));
    if (choice == 2 || choice == 3) tag_feed.erase(below(8));
    if (choice >= 4 && choice < 7) tag_feed.upsert({below(8), or_null(below(4)), below(3)});
    if (choice < 7) return;
    std::vector<Item> rows(static_cast<std::size_t>(1 + below(4)));
    const std::string words[] = {"", "a", "b,c", std::string("a\0b", 3)};
    for (Item& row : rows)
      row = {below(14), or_null(below(4)), or_null(words[below(4)]),
             or_null(decimal<9, 2>::from_units(below(9) * 25 - 50))};
    item_feed.upsert(rows);
  }

  template <class Out, class Pipeline>
  void check(const Pipeline& rows) {
    const auto view = materialize<Out>(rows);
    const auto shown = [](const std::vector<Out>& records) {
      return sorted_rows_of(input(std::span(records)));
    };
    std::size_t most = 0;
    for (int step = 0; step < 150; ++step) {
      REQUIRE(shown(view.rows()) == shown(collect<Out>(rows)));
      most = std::max(most, view.rows().size());
      change();
    }
    CHECK(most > 0);
  }

 private:
  int below(unsigned limit) { return static_cast<int>(random_() % limit); }
  template <class T>
  opt<T> or_null(const T& value) {
    return below(6) == 0 ? opt<T>() : value;
  }

  std::mt19937 random_{5};
};
