// Standardises company names, so that one company's leads count together.

#include <millrace/millrace.hpp>

using namespace millrace;

struct Lead {
  std::string Company;
};

int main() {
  const std::vector<Lead> leads{{"Acme, Inc."}, {" ACME  inc"}, {"salesforce.com"},
                                {"SFDC"},       {"Salesforce"}, {"Müller GmbH"}};

  // A chain without an input: it fits any pipeline that has a Company.
  const auto standardise =
      transform("Company"_col = upper(trim(regexp_replace("Company"_col, "\\s+", " "))),
                "Company"_col = regexp_replace("Company"_col, ",? (INC|LLC|LTD|GMBH)\\.?$", ""),
                "Company"_col = map_values("Company"_col, {{"SALESFORCE", {"SALESFORCE.COM", "SFDC"}}}));

  fmt::print("{}", preview(input(leads) | standardise | aggregate(by("Company"_col), "Leads"_col = count())
                           | order_by("Company"_col)));
}
