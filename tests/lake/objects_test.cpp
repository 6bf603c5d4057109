#include <millrace/io/csv.hpp>

#include "support/entries.hpp"

namespace {

struct Visit {
  std::string Id;
  opt<std::string> Mail;
  opt<datetime> At;
};
struct Person {
  std::string Id;
  opt<std::string> KQ_Id;
  std::string Name;
};
struct Deal {
  int Number;
  std::string PersonId;
  opt<std::string> KQ_PersonId;
};

const datetime noon = date(2025y / 3 / 4) + 12h;

void store_people(const lake& home) {
  (input(std::vector<Person>{{"1", "crm", "Ada"}, {"1", "shop", "Bo"}, {"1", {}, "Cy"}})
   | output(home.dlo("People"), primary_key("Id"_col), write_mode::upsert))
      .run();
  (input(std::vector<Deal>{{1, "1", "shop"}, {2, "1", {}}, {3, "1", "other"}})
   | output(home.dlo("Deals"), primary_key("Number"_col), write_mode::upsert))
      .run();
}

}  // namespace

TEST_CASE("an object keeps what it was declared with") {
  const lake home = lake::temporary();
  const auto rows = input(std::vector<Visit>{{"v1", "a@x", noon}});
  const auto to_visits = [&](const auto&... options) {
    return rows | output(home.dlo("Visits"), primary_key("Id"_col), write_mode::upsert, options...);
  };
  CHECK_FAILS(to_visits(object_category::engagement).run(), "needs an event time");
  CHECK_FAILS(to_visits(event_time("Mail"_col)).run(), "must be a date or a time");
  CHECK_FAILS(to_visits(typed_as(field_type::percent, "Mail"_col)).run(), "cannot be Percent");
  CHECK_FAILS(to_visits(currency_field("Id"_col)).run(), "cannot be in the primary key");
  to_visits(object_category::engagement, event_time("At"_col), typed_as(field_type::email, "Mail"_col),
            labelled("Web visits", "One row a page"))
      .run();
  CHECK_FAILS(to_visits(object_category::profile).run(), "category is Engagement");
  CHECK_FAILS(to_visits(typed_as(field_type::url, "Mail"_col)).run(), "is Email, not URL");
  CHECK_FAILS((input(std::vector<Visit>{{"v2", {}, {}}})
               | output(home.dlo("Visits"), primary_key("Id"_col), write_mode::upsert))
                  .run(),
              "cannot be null");

  home.dlo("Visits").add_field<double>("Share", field_type::percent);
  CHECK_FAILS(home.dlo("Visits").add_field<int>("share"), "differ only by case");
  const std::string shown = fmt::format("{}", home.dlo("Visits").describe());
  CHECK(shown.starts_with(
      "Visits \"Web visits\": DLO, category Engagement\n\"One row a page\"\nversion 1, 1 rows in 1 files"));
  CHECK(
      shown.ends_with("Id     Text      string     primary key\nMail   Email     string\nAt     DateTime  "
                      "timestamp  event time\nShare  Percent   double\n"));
  CHECK(struct_for(home.dlo("Visits"), "V")
        == "struct V {\n  std::optional<std::string> Id;\n  std::optional<std::string> Mail;\n  std::optional<millrace::datetime> At;\n  std::optional<double> Share;\n};\n");

  home.dmo("Archive").create_like(home.dlo("Visits"));
  const object_info copy = home.dmo("Archive").describe();
  CHECK(std::tie(copy.category, copy.event_time, copy.fields[1].type, copy.rows)
        == std::tuple(object_category::engagement, "At", field_type::email, 0));
  CHECK_FAILS(home.dmo("Archive").create_like(home.dlo("Visits")), "exists already");
}

TEST_CASE("objects are listed and dropped") {
  const lake home = lake::temporary();
  const auto names = [&] {
    std::string all;
    for (const data_object& each : home.objects())
      all += each.address().space + "/" + each.address().name + " ";
    return all;
  };
  CHECK(lake(home.path() / "absent").objects().empty());
  upsert(home, {{"a", 1}});
  home.space("Sales").dmo("M").map_from(home.dlo("T"));
  home.dlo("A").create_like(home.dlo("T"));
  CHECK(names() == "/A /T Sales/M ");
  CHECK_FAILS(home.dlo("T").drop(), "the DMO M in the data space Sales is mapped from it");
  home.space("Sales").dmo("M").unmap(home.dlo("T"));
  home.dlo("T").drop();
  CHECK(names() == "/A Sales/M ");
  CHECK_FAILS(home.dlo("T").drop(), "has no object T");
  CHECK_FAILS(home.space("../x").dmo("M"), "a data space's name");
}

TEST_CASE("qualifiers keep equal ids from different sources apart") {
  const lake home = lake::temporary();
  store_people(home);
  CHECK(home.dlo("People").describe().primary_key == std::vector<std::string>{"Id", "KQ_Id"});
  const auto people = input(home.dlo<Person>("People"));
  const auto deals = input(home.dlo<Deal>("Deals"));
  CHECK(sorted_rows_of(deals | left_join(people, on("PersonId"_col == "Id"_col))
                       | select("Number"_col, "Name"_col))
        == "1,Bo; 2,Cy; 3,null");
  CHECK(rows_of(deals | join(people, on(unqualified("PersonId"_col) == "Id"_col))
                | aggregate("N"_col = count()))
        == "9");
  CHECK_FAILS(rows_of(deals | join(people | drop("KQ_Id"_col), on("PersonId"_col == "Id"_col))),
              "bring KQ_PersonId and KQ_Id to the join");

  const auto bo = input(std::vector<Person>{{"1", "shop", ""}});
  const auto erasing = output(home.dlo("People"), primary_key("Id"_col), write_mode::erase);
  CHECK_FAILS((bo | select("Id"_col) | erasing).run(), "KQ_Id, which is in its primary key");
  (bo | erasing).run();
  CHECK(sorted_rows_of(people | select("Name"_col)) == "Ada; Cy");
}

TEST_CASE("the library fills the system fields") {
  struct Sourced {
    opt<std::string> Key;
    std::string DataSource;
    std::string DataSourceObject;
  };
  const lake home = lake::temporary();
  upsert(home, {{"a", 1}});
  CHECK(rows_of(input(home.dlo<Sourced>("T"))) == "a,Millrace,T");
  upsert(home, {{"b", 1}, {"c", 1}}, data_source("Salesforce_Home", "Account"));
  upsert(home, {{"c", 2}});
  CHECK(sorted_rows_of(input(home.dlo<Sourced>("T")))
        == "a,Millrace,T; b,Salesforce_Home,Account; c,Millrace,T");
  for (const char* target : {"T", "New"})
    CHECK_FAILS(
        (input(std::vector<Sourced>()) | output(home.dlo(target), primary_key("Key"_col), write_mode::upsert))
            .run(),
        "DataSource is a system field");
}

TEST_CASE("a mapped DMO is the union of its DLOs") {
  struct Individual {
    std::string Who;
    opt<std::string> KQ_Who;
    opt<std::string> Name;
    std::string DataSourceObject;
  };
  const lake home = lake::temporary();
  store_people(home);
  upsert(home, {{"k", 1}});
  const auto individuals = home.dmo<Individual>("Individual");
  individuals.map_from(home.dlo("People"), {{"Who", "Id"}, {"Name", "Name"}});
  CHECK_FAILS(individuals.map_from(home.dlo("T"), {{"Who", "Key"}, {"Name", "Value"}}),
              "is integer, but Name is string");
  CHECK_FAILS(individuals.map_from(home.dlo("T"), {{"Age", "Value"}}), "Key must be mapped");
  CHECK_FAILS(individuals.map_from(home.dlo("T"), {{"Name", "Key"}}), "the primary key of T fills");
  individuals.map_from(home.dlo("T"), {{"Who", "Key"}});
  upsert(home, {{"later", 1}});
  CHECK(sorted_rows_of(input(individuals))
        == "1,crm,Ada,People; 1,null,Cy,People; 1,shop,Bo,People; k,null,null,T; later,null,null,T");
  CHECK(individuals.describe().rows == 5);
  CHECK(individuals.suggestions("Who") == std::vector<std::string>{"1", "k", "later"});
  CHECK(individuals.suggestions("Name", "", 2) == std::vector<std::string>{"Ada", "Bo"});
  CHECK(individuals.suggestions("Name", "C") == std::vector<std::string>{"Cy"});

  const auto to = [&](const auto& target) {
    return input(individuals) | select("Who"_col, "KQ_Who"_col)
           | output(target, primary_key("Who"_col), write_mode::replace);
  };
  to(home.dmo("Copy")).run();
  CHECK(fs::exists(home.path() / "default/Copy__dlm/_delta_log"));
  CHECK_FAILS(to(home.space("Other").dmo("Copy")).run(), "keeps within one data space");
  CHECK_FAILS(to(individuals).run(), "is mapped from DLOs");
  CHECK_FAILS(home.dmo("Copy").map_from(home.dlo("T")), "it is stored");
}

TEST_CASE("amounts are converted to the run's currency") {
  struct Sale {
    int Id;
    opt<decimal<18, 2>> Amount;
    opt<std::string> Code;
  };
  struct Finer {
    int Id;
    opt<decimal<18, 3>> Amount;
    opt<std::string> Code;
  };
  const lake home = lake::temporary();
  (input(std::vector<Sale>{{1, 10.01_dec, "USD"}, {2, 7, "JPY"}, {3, {}, {}}})
   | output(home.dlo("Sales"), primary_key("Id"_col), write_mode::replace,
            typed_as(field_type::currency, "Amount"_col), currency_field("Code"_col)))
      .run();
  const std::vector<exchange_rate> rates{{"USD", "JPY", 150.5_dec}};
  const auto sales = input(home.dlo<Sale>("Sales"));
  CHECK(rows_of(input(home.dlo<Finer>("Sales")), in_currency("JPY", rates))
        == "1,1506.505,JPY; 2,7.000,JPY; 3,null,JPY");
  CHECK(rows_of(sales | filter("Amount"_col > 1000), in_currency("JPY", rates)) == "1,1506.51,JPY");
  CHECK_FAILS(rows_of(sales, in_currency("USD", rates)), "no rate from \"JPY\" to USD");

  const auto job =
      sales | drop("Code"_col)
      | output(home.dlo("Yen"), primary_key("Id"_col), write_mode::upsert, currency_field("Code"_col));
  job.run(in_currency("JPY", rates));
  CHECK(rows_of(input(home.dlo<Sale>("Yen")) | limit(1)) == "1,1506.51,JPY");
  CHECK_FAILS(job.run(), "written in JPY, but this run has none");
  CHECK_FAILS(job.run(in_currency("EUR", rates)), "this run is in EUR");
}

TEST_CASE("a field can be read from a column of another name") {
  const scratch_folder folder;
  const auto file = csv_file<Entry>(folder.with("Order No.,Key,Value\nA,B,1\n"));
  CHECK(rows_of(input(file, "Key"_col = from_column("Order No."))) == "A,1");
  CHECK_FAILS(rows_of(input(file, "Key"_col = from_column("Absent"))), "Absent");
}

TEST_CASE("check finds what a run would, and reads and writes no row") {
  const lake home = lake::temporary();
  const auto target = output(home.dlo("Out"), primary_key("Key"_col), write_mode::replace);
  const auto rows = input(std::vector<Entry>());
  const auto job = rows | semi_join(cache(input(home.dlo<Entry>("T"))), on("Key"_col == "Key"_col)) | target;
  CHECK_FAILS(job.check(), "has no object T");
  upsert(home, {{"a", 1}});
  CHECK_FAILS((rows | transform("Value"_col = 1.5)
               | output(home.dlo("T"), primary_key("Key"_col), write_mode::upsert))
                  .check(),
              "is double");
  CHECK_FAILS((input(home.dlo<Visit>("T")) | output(csv_file(home.path() / "x.csv"))).check(),
              "no column for field Id");
  for (const auto& entry : fs::directory_iterator(home.path() / "T__dll")) {
    if (entry.is_regular_file()) fs::remove(entry.path());
  }
  job.check();
  CHECK(entries_in(home.path()) == 1);
  CHECK_FAILS(job.run(), "is missing");
}
