// The group-by and join questions of db-benchmark. db_benchmark.py makes the data and asks the peers.

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include "contender.hpp"

using namespace bench;

namespace {

template <class T, bool Nulls>
using field = std::conditional_t<Nulls, std::optional<T>, T>;

template <bool Nulls>
void add_group_questions(contender& us, const std::string& suffix) {
  using text = field<std::string, Nulls>;
  using whole = field<int, Nulls>;
  using real = field<double, Nulls>;
  using total = field<std::int64_t, Nulls>;
  // clang-format off
  struct Row { text id1, id2, id3; whole id4, id5, id6, v1, v2; real v3; };
  struct Q1 { text id1; total v1; };
  struct Q2 { text id1, id2; total v1; };
  struct Q3 { text id3; total v1; real v3; };
  struct Q4 { whole id4; real v1, v2, v3; };
  struct Q5 { whole id6; total v1, v2; real v3; };
  struct Q6 { whole id4, id5; real median_v3; std::optional<double> sd_v3; };
  struct Q7 { text id3; total range_v1_v2; };
  struct Q8 { whole id6; real v3; };
  struct Q9 { text id2; whole id4; std::optional<double> r2; };
  struct Q10 { text id1, id2, id3; whole id4, id5, id6; real v3; std::int64_t count; };
  // clang-format on

  static const dataset<Row> x(us.file("x.parquet"));
  const auto over_x = [](const auto& nodes) { return [nodes] { return input(*x.columns) | nodes; }; };
  const auto v1 = "v1"_col;
  const auto v2 = "v2"_col;
  const auto v3 = "v3"_col;

  us.add<Q1>("groupby_q1" + suffix, over_x(aggregate(by("id1"_col), v1 = sum(v1))));
  us.add<Q2>("groupby_q2" + suffix, over_x(aggregate(by("id1"_col, "id2"_col), v1 = sum(v1))));
  us.add<Q3>("groupby_q3" + suffix, over_x(aggregate(by("id3"_col), v1 = sum(v1), v3 = avg(v3))));
  us.add<Q4>("groupby_q4" + suffix,
             over_x(aggregate(by("id4"_col), v1 = avg(v1), v2 = avg(v2), v3 = avg(v3))));
  us.add<Q5>("groupby_q5" + suffix,
             over_x(aggregate(by("id6"_col), v1 = sum(v1), v2 = sum(v2), v3 = sum(v3))));
  us.add<Q6>("groupby_q6" + suffix, over_x(aggregate(by("id4"_col, "id5"_col), "median_v3"_col = median(v3),
                                                     "sd_v3"_col = stddev(v3))));
  us.add<Q7>("groupby_q7" + suffix, over_x(aggregate(by("id3"_col), "range_v1_v2"_col = max(v1) - min(v2))));
  us.add<Q8>("groupby_q8" + suffix,
             over_x(filter(!is_null(v3))
                    | window(partition_by("id6"_col), order_by(desc(v3)), "place"_col = row_number())
                    | filter("place"_col <= 2)));
  us.add<Q9>("groupby_q9" + suffix, over_x(filter(!is_null(v1) && !is_null(v2))
                                           | aggregate(by("id2"_col, "id4"_col),
                                                       "r2"_col = power(avg(v1 * v2) - avg(v1) * avg(v2), 2)
                                                                  / (varp(v1) * varp(v2)))));
  us.add<Q10>("groupby_q10" + suffix,
              over_x(aggregate(by("id1"_col, "id2"_col, "id3"_col, "id4"_col, "id5"_col, "id6"_col),
                               v3 = sum(v3), "count"_col = count())));
}

template <bool Nulls>
void add_join_questions(contender& us, const std::string& suffix) {
  using std::optional;
  using std::string;
  using text = field<string, Nulls>;
  using whole = field<int, Nulls>;
  using real = field<double, Nulls>;
  // clang-format off
  struct Row { whole id1, id2, id3; text id4, id5, id6; real v1; };
  struct Small { int r1; string r4; double v2; };
  struct Medium { int r1, r2; string r4, r5; double v2; };
  struct Big { int r1, r2, r3; string r4, r5, r6; double v2; };
  struct Q1 { whole id1, id2, id3; text id4, id5, id6; real v1; string r4; double v2; };
  struct Q2 { whole id1, id2, id3; text id4, id5, id6; real v1; int r1; string r4, r5; double v2; };
  struct Q3 { whole id1, id2, id3; text id4, id5, id6; real v1; optional<int> r1; optional<string> r4, r5; optional<double> v2; };
  struct Q4 { whole id1, id2, id3; text id4, id5, id6; real v1; int r1, r2; string r4; double v2; };
  struct Q5 { whole id1, id2, id3; text id4, id5, id6; real v1; int r1, r2; string r4, r5, r6; double v2; };
  // clang-format on

  static const dataset<Row> x(us.file("x.parquet"));
  static const dataset<Small> small(us.file("small.parquet"));
  static const dataset<Medium> medium(us.file("medium.parquet"));
  static const dataset<Big> big(us.file("big.parquet"));

  us.add<Q1>("join_q1" + suffix,
             [] { return input(*x.columns) | join(input(*small.columns), on("id1"_col == "r1"_col)); });
  us.add<Q2>("join_q2" + suffix,
             [] { return input(*x.columns) | join(input(*medium.columns), on("id2"_col == "r2"_col)); });
  us.add<Q3>("join_q3" + suffix,
             [] { return input(*x.columns) | left_join(input(*medium.columns), on("id2"_col == "r2"_col)); });
  us.add<Q4>("join_q4" + suffix,
             [] { return input(*x.columns) | join(input(*medium.columns), on("id5"_col == "r5"_col)); });
  us.add<Q5>("join_q5" + suffix,
             [] { return input(*x.columns) | join(input(*big.columns), on("id3"_col == "r3"_col)); });
}

}  // namespace

int main(int argc, char** argv) {
  contender us(argc, argv);
  add_group_questions<false>(us, "/table");
  add_group_questions<true>(us, "/optional");
  add_join_questions<false>(us, "/table");
  add_join_questions<true>(us, "/optional");
  return us.serve();
}
