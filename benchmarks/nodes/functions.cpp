#include "cases.hpp"

namespace bench {

struct Item {
  std::string sku;
  int qty;
};

void add_functions(cases& all) {
  using words = one<opt<std::string>>;
  const auto value = [](const auto& formula) { return select("V"_col = formula); };

  all.add<one<opt<decimal<38, 4>>>>("decimal", value("Amount"_col * 1.07_dec + "Small"_col));
  all.add<one<opt<double>>>("math", value(round(sqrt(abs("Score"_col)) + log(1 + "Small"_col), 2)));
  all.add<words>("case_when",
                 value(case_when("Score"_col > 50, "high", between("Small"_col, 10, 60), "middle", "low")));
  all.add<words>("map_values",
                 value(map_values("Region"_col, {{"Mainland", {"North", "South"}}, {"Sea", {"Islands"}}})));
  all.add<words>("cast_to_text", value(cast<std::string>("Amount"_col)));
  all.add<three<int, int, date>>("dates", select("K"_col = year("Time"_col), "V"_col = weekofyear("Time"_col),
                                                 "W"_col = add_months("Time"_col, 3)));
  all.add<words>("date_format", value(date_format("Time"_col, "dd/MM/yyyy HH:mm")));
  all.add<one<int>>("time_zone", value(hour(from_utc_timestamp("Time"_col, "America/New_York"))));
  all.add_on_notes<words>("text_edit", value(concat(upper(substr("Name"_col, 1, 9)), "-",
                                                    replace(trim("Name"_col), "Inc", "Ltd"))));
  all.add_on_notes<one<std::int64_t>>("like", filter(like("Name"_col, "%Works%Inc%")) | value("Id"_col));
  all.add_on_notes<words>("regexp", value(regexp_extract("Name"_col, "([0-9]+) ")));
  all.add_on_notes<words>("split", explode("V"_col = split("Name"_col, " ")));
  all.add_on_notes<words>("json", value(get_json_object("Json"_col, "$.item.sku")));
  all.add_on_notes<two<std::string, int>>(
      "flatten_json",
      flatten_json<Item>("Json"_col, "$.item") | select("K"_col = "sku"_col, "V"_col = "qty"_col));
}

}  // namespace bench
