#pragma once

#include <millrace/lake/lake.hpp>

#include <fstream>
#include <sstream>

#include "rows.hpp"

namespace fs = std::filesystem;

inline std::string contents_of(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

inline std::size_t entries_in(const fs::path& folder) {
  return static_cast<std::size_t>(std::distance(fs::directory_iterator(folder), {}));
}

/// A folder that is removed at the end of the test.
class scratch_folder {
 public:
  const fs::path& path() const { return owner_.path(); }
  fs::path operator/(std::string_view name) const { return path() / name; }

  fs::path with(std::string_view contents, std::string_view name = "data.csv") const {
    std::ofstream(path() / name, std::ios::binary) << contents;
    return path() / name;
  }

 private:
  lake owner_ = lake::temporary();
};

/// Every storable type, at its extremes and null.
struct Everything {
  std::int64_t Id;
  opt<bool> Flag;
  opt<std::int8_t> Tiny;
  opt<std::int16_t> Small;
  opt<std::int32_t> Medium;
  opt<std::uint8_t> Byte;
  opt<std::uint32_t> Count;
  opt<std::uint64_t> Huge;
  opt<float> Single;
  opt<double> Real;
  opt<decimal<5, 2>> Rate;
  opt<decimal<18, 2>> Amount;
  opt<decimal<38, 10>> Wide;
  opt<std::string> Text;
  opt<date> Day;
  opt<datetime> Time;

  bool operator==(const Everything&) const = default;
};

inline std::vector<Everything> everything() {
  using wide = decimal<38, 10>;
  return {
      {INT64_MIN, false, INT8_MIN, INT16_MIN, INT32_MIN, 0, 0, 0, -1.5F, -2.25e-300, -999.99_dec,
       -9999999999999999.99_dec, wide("-9999999999999999999999999999.9999999999"), "", date(1y / 1 / 1),
       datetime(-1us)},
      {0, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}},
      {INT64_MAX, true, INT8_MAX, INT16_MAX, INT32_MAX, UINT8_MAX, UINT32_MAX, UINT64_MAX, 0.1F, 0.1,
       0.01_dec, 9999999999999999.99_dec, wide("0.0000000001"), "a \"b\",\nñ€", date(9999y / 12 / 31),
       date(2025y / 3 / 4) + 5h + 6min + 7s + 123456us},
  };
}
