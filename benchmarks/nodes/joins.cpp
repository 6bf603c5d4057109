#include "cases.hpp"

namespace bench {

void add_joins(cases& all) {
  using pair = two<opt<std::int64_t>, opt<int>>;
  static const auto keys = on("Key"_col == "Code"_col);
  static const auto pairs = select("K"_col = "Id"_col, "V"_col = "Level"_col);
  static const auto ids = select("V"_col = "Id"_col);
  using id = one<std::int64_t>;

  all.add_join<pair>("join", [](auto facts, auto dims) { return facts | join(dims, keys) | pairs; });
  all.add_join<pair>("left_join",
                     [](auto facts, auto dims) { return facts | left_join(dims, keys) | pairs; });
  all.add_join<pair>("right_join",
                     [](auto facts, auto dims) { return facts | right_join(dims, keys) | pairs; });
  all.add_join<pair>("full_join",
                     [](auto facts, auto dims) { return facts | full_join(dims, keys) | pairs; });
  all.add_join<id>("semi_join", [](auto facts, auto dims) { return facts | semi_join(dims, keys) | ids; });
  all.add_join<id>("anti_join", [](auto facts, auto dims) { return facts | anti_join(dims, keys) | ids; });
  all.add_join<pair>("join_where", [](auto facts, auto dims) {
    return facts | left_join(dims, keys, where("Level"_col > "Small"_col)) | pairs;
  });
  all.add_join<pair>("join_composite", [](auto facts, auto dims) {
    return facts | join(dims, on("Key"_col == "Code"_col, "Region"_col == "Label"_col)) | pairs;
  });
  all.add_join<pair>("join_then_filter", [](auto facts, auto dims) {
    return facts | join(dims, keys) | filter("Small"_col < 50 && "Level"_col < 20) | pairs;
  });
  all.add_join<pair>("cross_join", [](auto facts, auto dims) {
    return facts | filter("Small"_col < 25) | cross_join(dims | filter("Code"_col < 4)) | pairs;
  });
  all.add_join<pair>("lookup", [](auto facts, auto dims) {
    return facts | lookup(dims, keys, first_by("Level"_col)) | pairs;
  });
  all.add_join<pair>("multi_lookup", [](auto facts, auto dims) {
    return facts | multi_lookup(dims, keys) | select("K"_col = "Id"_col, "V"_col = size("Level"_col));
  });
  all.add_join<pair>("update", [](auto facts, auto dims) {
    return facts | update(dims, keys, "Small"_col = "Level"_col, first_by("Level"_col))
           | select("K"_col = "Id"_col, "V"_col = "Small"_col);
  });
  all.add_join<pair>("append", [](auto facts, auto dims) {
    return facts | select("K"_col = "Key"_col, "V"_col = "Small"_col)
           | append(dims | select("V"_col = "Level"_col, "K"_col = "Code"_col));
  });
  all.add_join<id>("scalar", [](auto facts, auto /*dims*/) {
    return facts | filter("Small"_col == scalar(facts | aggregate("M"_col = max("Small"_col)))) | ids;
  });
}

}  // namespace bench
