#pragma once

// The object T, of keys and values.

#include "files.hpp"

struct Entry {
  opt<std::string> Key;
  int Value;
};

template <class... Options>
run_report write(const lake& home, write_mode mode, std::vector<Entry> rows, const Options&... options) {
  return (input(std::move(rows)) | output(home.dlo("T"), primary_key("Key"_col), mode, options...)).run();
}

template <class... Options>
run_report replace(const lake& home, std::vector<Entry> rows, const Options&... options) {
  return write(home, write_mode::replace, std::move(rows), options...);
}

template <class... Options>
run_report upsert(const lake& home, std::vector<Entry> rows, const Options&... options) {
  return write(home, write_mode::upsert, std::move(rows), options...);
}

inline run_report erase(const lake& home, std::vector<Entry> rows) {
  return write(home, write_mode::erase, std::move(rows));
}

inline std::string stored(const lake& home) { return sorted_rows_of(input(home.dlo<Entry>("T"))); }
