// The tutorial with Data 360's own columns: key qualifiers, system fields, categories and field types.

#include <millrace/io/csv.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/millrace.hpp>

using namespace millrace;
using optional_text = std::optional<std::string>;

struct OpportunityExport {
  std::string Id;
  optional_text AccountId;
  optional_text OwnerId;
  optional_text LeadSource;
  std::optional<decimal<18, 2>> Amount;
};

struct AccountExport {
  std::string Id;
  optional_text Industry;
};

struct Opportunity {
  std::string Id;
  optional_text KQ_Id;
  optional_text AccountId;
  optional_text KQ_AccountId;
  optional_text Owner;
  optional_text KQ_OwnerId;
  optional_text LeadSource;
  std::optional<decimal<18, 2>> Amount;
};

struct Account {
  std::string Id;
  optional_text KQ_Id;
  optional_text Industry;
};

struct IndustryTotal {
  optional_text Industry;
  std::optional<decimal<38, 2>> Total;
  std::int64_t Owners;
  std::int64_t FromWeb;
};

int main(int argc, char** argv) try {
  if (argc != 4) throw error("usage: large_sales_360 OPPORTUNITY.csv ACCOUNT.csv LAKE_DIR");
  const lake home{argv[3]};

  // A qualifier says which org an id is from, so a second org could share these objects.
  (input(csv_file<OpportunityExport>(argv[1]))
   | transform("Owner"_col = "OwnerId"_col, "KQ_Id"_col = "CRM", "KQ_AccountId"_col = "CRM",
               "KQ_OwnerId"_col = "CRM")
   | output(home.dlo("Opportunity_CRM"), primary_key("Id"_col), write_mode::upsert, labelled("Opportunities"),
            typed_as(field_type::currency, "Amount"_col), data_source("Salesforce_Home", "Opportunity")))
      .run();
  (input(csv_file<AccountExport>(argv[2])) | transform("KQ_Id"_col = "CRM")
   | output(home.dlo("Account_CRM"), primary_key("Id"_col), write_mode::upsert, object_category::profile,
            data_source("Salesforce_Home", "Account")))
      .run();

  // The join compares KQ_AccountId with KQ_Id as well.
  const auto totals = home.dmo<IndustryTotal>("Large_Sales_by_Industry");
  (input(home.dlo<Opportunity>("Opportunity_CRM")) | filter("Amount"_col > 30'000)
   | join(input(home.dlo<Account>("Account_CRM")), on("AccountId"_col == "Id"_col))
   | aggregate(by("Industry"_col), "Total"_col = sum("Amount"_col), "Owners"_col = unique("Owner"_col),
               "FromWeb"_col = count_if("LeadSource"_col == "Web"))
   | output(totals, primary_key("Industry"_col), write_mode::replace))
      .run();

  fmt::print("{}\n{}", home.dlo("Opportunity_CRM").describe(), to_table<IndustryTotal>(input(totals)));
} catch (const error& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
