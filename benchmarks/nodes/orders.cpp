#include "cases.hpp"

namespace bench {

void add_orders(cases& all) {
  using id = one<std::int64_t>;
  const auto ids = select("V"_col = "Id"_col);
  const auto with_id = select("K"_col = "Id"_col, "V"_col);

  all.add<id>("order_by", order_by(desc("Amount"_col), "Id"_col) | ids);
  all.add_on_notes<id>("order_by_text", order_by("Name"_col, "Id"_col) | ids);
  all.add<id>("top_n", order_by(desc("Score"_col), "Id"_col) | limit(100) | ids);
  all.add<id>("limit", filter("Small"_col == 7) | limit(100) | ids);
  all.add<two<std::int64_t, std::int64_t>>(
      "rank", window(partition_by("Small"_col), order_by(desc("Amount"_col)), "V"_col = rank()) | with_id);
  all.add<two<std::int64_t, opt<double>>>(
      "lag", window(partition_by("Key"_col), order_by("Id"_col), "V"_col = lag("Score"_col)) | with_id);
  all.add<two<std::int64_t, std::int64_t>>(
      "running_sum",
      window(partition_by("Region"_col), order_by("Id"_col), "V"_col = sum("Small"_col)) | with_id);
  all.add<two<std::int64_t, opt<double>>>(
      "partition_max", window(partition_by("Region"_col), "V"_col = max("Score"_col)) | with_id);
  all.add<two<std::int64_t, int>>("explode",
                                  explode("V"_col = sequence(0, coalesce("Small"_col % 3, 0))) | with_id);
}

}  // namespace bench
