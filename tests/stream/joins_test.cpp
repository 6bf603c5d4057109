#include "support/changes.hpp"

namespace {

struct Pair {
  opt<int> Id;
  opt<int> Level;
};
struct Left {
  int Id;
};

const auto by_group = on("Group"_col == "Owner"_col);

}  // namespace

TEST_CASE_FIXTURE(changing_rows, "every kind of join follows changes to both sides") {
  check<Pair>(items() | join(tags(), by_group));
  check<Pair>(items() | left_join(tags(), by_group, where("Level"_col < "Id"_col % 3)));
  check<Pair>(items() | right_join(tags(), by_group));
  check<Pair>(items() | full_join(tags(), by_group));
  check<Pair>(items() | cross_join(tags()));
  check<Left>(items() | semi_join(tags(), by_group));
  check<Left>(items() | anti_join(tags(), by_group));
}

TEST_CASE_FIXTURE(changing_rows, "lookups and updates follow changes") {
  const auto best = first_by(desc("Level"_col), "TagId"_col);
  check<Pair>(items() | lookup(tags(), by_group, best));
  check<Pair>(items() | multi_lookup(tags(), by_group) | explode_outer("Level"_col));
  check<Left>(items() | update(tags(), by_group, "Id"_col = "Level"_col, best));
  tag_feed.upsert({0, 1, 2});
  check<Pair>(items() | join(make_index(tags(), by("Owner"_col)), by_group));
}

TEST_CASE_FIXTURE(changing_rows, "both sides of a join may change at once") {
  check<Pair>(items()
              | full_join(items() | select("Owner"_col = "Id"_col, "Level"_col = "Group"_col), by_group));
  check<Pair>(items() | join(items() | select("Owner"_col = "Id"_col, "Level"_col = "Group"_col), by_group));
}

TEST_CASE_FIXTURE(changing_rows, "an outer join pads again after its last match is deleted") {
  const auto view = materialize<Pair>(items() | left_join(tags(), by_group));
  item_feed.upsert({1, 7, {}, {}});
  tag_feed.upsert(std::vector<Tag>{{1, 7, 1}, {2, 7, 2}});
  CHECK(sorted_rows_of(input(view.rows())) == "1,1; 1,2");
  tag_feed.erase(1);
  tag_feed.erase(2);
  CHECK(rows_of(input(view.rows())) == "1,null");
}
