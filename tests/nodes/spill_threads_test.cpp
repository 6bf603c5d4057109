// A run under a memory limit gives what one without gives, which other tests hold to plain loops and DuckDB.

#include <sys/resource.h>

#include <csignal>

#include "support/rows.hpp"

namespace {

struct Fact {
  int Id;
  opt<std::string> Key;
  opt<std::int64_t> Number;
  decimal<30, 2> Amount;
};

struct Dimension {
  opt<std::string> Code;
  opt<std::int64_t> Rank;
  opt<std::string> Label;
};

/// A tenth of the keys are null and a tenth the same; a few are very long.
template <class Make>
auto made(int count, unsigned keys, Make make) {
  std::mt19937 random(keys);
  std::vector<decltype(make(0, nullopt, nullopt))> rows;
  for (int i = 0; i < count; ++i) {
    const auto number = static_cast<std::int64_t>(random() % 10 == 0 && count > 30'000 ? 7 : random() % keys);
    const std::size_t padding = number % 5003 == 1 ? 40'000 : static_cast<std::size_t>(number % 30);
    rows.push_back(random() % 10 == 0 ? make(i, nullopt, nullopt)
                                      : make(i, std::string(padding, 'k') + std::to_string(number), number));
  }
  return rows;
}

const std::vector<Fact>& facts() {
  static const auto rows = made(40'000, 25'000, [](int i, opt<std::string> key, opt<std::int64_t> number) {
    return Fact{i, std::move(key), number, i % 977};
  });
  return rows;
}

const std::vector<Dimension>& dimensions() {
  static const auto rows = made(20'000, 24'000, [](int i, opt<std::string> key, opt<std::int64_t> number) {
    return Dimension{std::move(key), number,
                     i % 9 == 0 ? nullopt : opt<std::string>(fmt::format("label {}", i))};
  });
  return rows;
}

template <class Pipeline>
void check_spilled(const Pipeline& rows, bool is_ordered) {
  const auto text_of = [&](const auto&... options) {
    return support::join_lines(lines_of(rows, options...), !is_ordered);
  };
  const std::string expected = text_of();
  CHECK((text_of(memory_limit(1 << 20), threads(3)) == expected));
  CHECK((text_of(memory_limit(1), threads(1)) == expected));
  const auto spills = [](const node_report& each) {
    return std::ranges::count(each.notes, "spilled to disk") > 0;
  };
  CHECK(std::ranges::any_of(report_of(rows, memory_limit(1 << 20)).nodes, spills));
  CHECK(std::ranges::none_of(report_of(rows).nodes, spills));
}

}  // namespace

TEST_CASE("aggregates spill, with whatever their states point to") {
  check_spilled(
      input(facts())
          | aggregate(by("Key"_col), "Total"_col = sum("Amount"_col), "Middle"_col = median("Id"_col),
                      "Last"_col = max(concat("Key"_col, cast<std::string>("Id"_col))),
                      "Kinds"_col = unique(concat("Key"_col, cast<std::string>("Id"_col % 3)))),
      false);
  check_spilled(input(table<Fact>(facts())) | select("Key"_col, "Number"_col) | distinct(), false);
}

TEST_CASE("sorts and windows spill, and ties keep their input order") {
  check_spilled(input(facts()) | order_by(desc("Key"_col)), true);
  check_spilled(input(table<Fact>(facts())) | order_by("Id"_col % 2), true);
  check_spilled(input(facts())
                    | window(partition_by("Number"_col), order_by("Amount"_col), "N"_col = row_number(),
                             "Before"_col = lag("Key"_col), "Sum"_col = sum("Id"_col)),
                true);
}

TEST_CASE("a window's partition may be larger than the limit") {
  const auto windowed = [](const auto& partition) {
    return input(facts())
           | window(partition, order_by("Amount"_col > 3, "Id"_col % 5), "Rank"_col = dense_rank(),
                    "Later"_col = lead("Key"_col, 1500), "Most"_col = whole_partition(max("Number"_col)),
                    "Sum"_col = sum("Id"_col));
  };
  check_spilled(windowed(partition_by(least("Id"_col % 997, 600))), true);
  check_spilled(windowed(partition_by()), true);
}

TEST_CASE("joins spill, and keep their left side's order") {
  const auto left = input(facts());
  const auto right = input(dimensions());
  const auto by_text = on("Key"_col == "Code"_col);
  const auto by_number = on("Number"_col == "Rank"_col);
  const auto some = select("Id"_col, "Key"_col, "Label"_col);
  check_spilled(left | join(right, by_text) | some, true);
  check_spilled(left | left_join(right, by_number, where(length("Label"_col) > "Id"_col % 13)) | some, true);
  check_spilled(left | full_join(right, by_text, where("Id"_col % 3 > 0)) | some, false);
  check_spilled(left | anti_join(right, by_number), true);
  check_spilled(left | lookup(right, by_text, first_match()) | some | limit(30'000), true);
  check_spilled(
      left | join(right, by_number) | aggregate(by("Label"_col), "N"_col = count()) | order_by("Label"_col),
      true);
  check_spilled(left | limit(0) | right_join(right, by_number) | some, false);
}

TEST_CASE("a folder that is missing or full is a clear error, and nothing is left in it") {
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("millrace-spill-{}", std::random_device()());
  const auto sort = [&] {
    return rows_of(input(facts()) | order_by("Key"_col), memory_limit(1), spill_folder(folder));
  };
  CHECK_THROWS_WITH_AS(sort(), Contains("cannot be set aside in"), error);
  std::filesystem::create_directory(folder);
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100'000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  std::string complaint;
  try {
    sort();
  } catch (const error& cause) {
    complaint = cause.what();
  }
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(complaint == Contains("order_by: the rows exceed the memory limit"));
  CHECK(std::filesystem::remove(folder));
}
