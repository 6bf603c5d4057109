// Three of Data 360's streaming recipes, each piped and in SQL. The two forms must keep the same rows.

#include <millrace/lake/lake.hpp>
#include <millrace/sql/sql.hpp>

using namespace millrace;

struct Account {
  std::string Id;
  bool IsPerson;
};

struct Contact {
  std::string Id;
  std::string AccountId;
  std::string Phones;
};

struct Visit {
  std::string Id;
  std::string ContactId;
};

struct Row {
  std::string Id;
};

// The kit that splits accounts and contacts into B2B and B2C. It takes any sources.

auto business_accounts(const auto& accounts) {
  return input(accounts) | filter(!"IsPerson"_col) | select("Id"_col);
}

auto contacts_of(const auto& contacts, const auto& accounts, bool of_people) {
  return input(contacts)
         | semi_join(input(accounts) | filter("IsPerson"_col == of_people), on("AccountId"_col == "Id"_col))
         | select("Id"_col);
}

int main() {
  const lake home = lake::temporary();
  const auto accounts = home.dlo<Account>("Account");
  const auto contacts = home.dlo<Contact>("Contact");
  const auto visits = home.dlo<Visit>("Visit");
  const auto upsert = [](const auto& object, auto rows) {
    (input(rows) | output(object, primary_key("Id"_col), write_mode::upsert)).run();
  };

  // With stream(name, stop_token) in place of refresh(name), each would go on following its sources.
  const auto keep = [&](const std::string& name, const auto& piped, const auto& written,
                        const auto&... options) {
    (piped | output(home.dlo(name), primary_key("Id"_col), write_mode::replace)).refresh(name, options...);
    (written | output(home.dlo(name + "_SQL"), primary_key("Id"_col), write_mode::replace))
        .refresh(name + "_SQL", options...);
    for (const std::string& object : {name, name + "_SQL"}) {
      fmt::print("{}:", object);
      for (const Row& row : collect<Row>(input(home.dlo<Row>(object)) | order_by("Id"_col)))
        fmt::print(" {}", row.Id);
      fmt::print("\n");
    }
  };

  const auto refresh_all = [&] {
    const auto account_table = "Account__dll"_table = accounts;
    const auto contact_table = "Contact__dll"_table = contacts;
    const auto contacts_in_sql =
        sql<R"(SELECT c.Id__c AS Id FROM Contact__dll c JOIN Account__dll a ON a.Id__c = c.AccountId__c
                                        WHERE a.IsPerson__c = :of_people)">(account_table, contact_table);
    keep("B2B_Account", business_accounts(accounts),
         sql<"SELECT Id__c FROM Account__dll WHERE NOT IsPerson__c">(account_table));
    keep("B2B_Contact", contacts_of(contacts, accounts, false), contacts_in_sql, "of_people"_param = false);
    keep("B2C_Contact", contacts_of(contacts, accounts, true), contacts_in_sql, "of_people"_param = true);

    // One contact becomes a row for each phone.
    keep("Phone",
         input(contacts) | explode("Phone"_col = split("Phones"_col, ";"))
             | select("Id"_col = "Phone"_col, "ContactId"_col = "Id"_col),
         sql<"SELECT EXPLODE(split(Phones__c, ';')) AS Id, Id__c AS ContactId FROM Contact__dll">(
             contact_table));

    // A visit keeps the account that its contact had at the time.
    keep("Visit_Account",
         input(visits) | join(input(contacts), on("ContactId"_col == "Id"_col))
             | select("Id"_col = concat("Visit.Id"_col, "@", "AccountId"_col)),
         sql<"SELECT v.Id || '@' || AccountId AS Id FROM Visit__dll v JOIN Contact__dll c ON c.Id = "
             "v.ContactId">("Visit__dll"_table = visits, contact_table),
         triggered_by("Visit"));
  };

  upsert(accounts, std::vector<Account>{{"firm", false}, {"home", true}});
  upsert(contacts, std::vector<Contact>{{"c1", "firm", "555-0101;555-0102"}, {"c2", "firm", "555-0103"}});
  upsert(visits, std::vector<Visit>{{"v1", "c1"}});
  refresh_all();

  fmt::print("\nc1 leaves the firm, gives up a phone and visits again.\n");
  upsert(contacts, std::vector<Contact>{{"c1", "home", "555-0102"}});
  upsert(visits, std::vector<Visit>{{"v2", "c1"}});
  refresh_all();
}
