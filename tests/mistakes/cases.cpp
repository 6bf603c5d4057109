#include <millrace/io/csv.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/millrace.hpp>

using namespace millrace;

struct Deal {
  std::string Id;
  std::optional<std::string> AccountId;
  std::optional<decimal<18, 2>> Amount;
};

struct Account {
  std::string Id;
  std::string Name;
  bool Active;
};

template <class T>
struct Out {
  T Amount;
};

struct View {
  std::string_view Name;
};

// clang-format off
void mistakes(const std::vector<Deal>& deal_rows, const std::vector<Account>& account_rows, const lake& home) {
  [[maybe_unused]] const auto deals = input(deal_rows);
  [[maybe_unused]] const auto accounts = input(account_rows);
  [[maybe_unused]] const auto sink = output(csv_file("out.csv"));
  [[maybe_unused]] const auto object = home.dlo("Out");
  [[maybe_unused]] const auto with_account = join(accounts, on("AccountId"_col == "Id"_col));
#if defined(MISSPELT_COLUMN)
  // filter: no column "Amout"; did you mean "Amount"? Columns: Id, AccountId, Amount
  fmt::print("{}", (deals | filter("Amout"_col > 1) | with_account | select("Name"_col) | sink).run());
#elif defined(MISSPELT_IN_CHAIN)
  // select: no column "amount"; did you mean "Amount"?
  (void)to_table<Deal>(deals | (drop("Id"_col) | select("amount"_col) | filter("Other"_col)));
#elif defined(MISSPELT_ON_RIGHT_SIDE)
  // filter: no column "Activ"; did you mean "Active"?
  (deals | join(accounts | filter("Activ"_col), on("AccountId"_col == "Id"_col)) | sink).run();
#elif defined(WRONG_TYPE)
  // filter: > needs two values of one kind that can be compared, but got "Amount" (decimal<18, 2>) and text
  (deals | filter("Amount"_col > "30000") | sink).run();
#elif defined(NOT_A_CONDITION)
  // filter: the condition must be true or false, but it is "Id" (text)
  (deals | filter("Id"_col) | sink).run();
#elif defined(SUM_OF_TEXT)
  // aggregate: sum needs a number, but got "Id" (text)
  (deals | aggregate("S"_col = sum("Id"_col)) | sink).run();
#elif defined(LOOSE_COLUMN)
  // aggregate: "Amount" must be a key in by(...) or stand inside an aggregate
  (deals | aggregate(by("Id"_col), "S"_col = "Amount"_col + count()) | sink).run();
#elif defined(AGGREGATE_ELSEWHERE)
  // transform: sum(...) belongs directly inside aggregate(...)
  (deals | transform("S"_col = sum("Amount"_col)) | sink).run();
#elif defined(UNNAMED_COLUMN)
  // select: a computed column needs a name
  (deals | select("Amount"_col * 2) | sink).run();
#elif defined(REPEATED_NAME)
  // select: two columns are called "Id"
  (deals | select("Id"_col, "Id"_col = "Amount"_col) | sink).run();
#elif defined(AMBIGUOUS_NAME)
  // select: "Id" is ambiguous; write "Deal.Id" or "Account.Id"
  (deals | with_account | select("Id"_col) | sink).run();
#elif defined(KEY_TYPES)
  // join: key types must agree, but got "Amount" (decimal<18, 2>) and "Id" (text)
  (deals | join(accounts, on("Amount"_col == "Id"_col)) | sink).run();
#elif defined(SWAPPED_KEYS)
  // left_join: in on(...) the left input
  (deals | left_join(accounts, on("Name"_col == "AccountId"_col)) | sink).run();
#elif defined(LAMBDA_AFTER_JOIN)
  // filter: a lambda can take the row only while it is still your struct
  (deals | with_account | filter([](const Deal&) { return true; }) | sink).run();
#elif defined(CALL_ARGUMENTS)
  // transform: call: the function must return a value and take "Amount" (decimal<18, 2>)
  (deals | transform("X"_col = call([](int whole) { return whole; }, "Amount"_col)) | sink).run();
#elif defined(NO_OUTPUT)
  // run: this pipeline has no output; end it with | output(...)
  (deals | filter("Amount"_col > 1)).run();
#elif defined(AFTER_OUTPUT)
  // drop: nothing can follow an output
  (deals | sink | drop("Id"_col)).run();
#elif defined(NULLS_IN_PLAIN_FIELD)
  // collect: field "Amount" of Out (decimal<18, 2>) cannot hold the nulls of its column
  (void)collect<Out<decimal<18, 2>>>(deals);
#elif defined(NARROW_FIELD)
  // to_table: field "Amount" of Out (int32_t) cannot hold every value of its column, which is decimal<18, 2>
  (void)to_table<Out<std::optional<int>>>(deals);
#elif defined(DANGLING_VIEW)
  // collect: field "Name" of View (text) is a std::string_view, which would dangle
  (void)collect<View>(accounts);
#elif defined(NO_RECORD)
  // input: say which record to read
  (input(csv_file("in.csv")) | sink).run();
#elif defined(MISSPELT_KEY)
  // output: primary key: no column "ID"; did you mean "Id"?
  (deals | output(object, primary_key("ID"_col), write_mode::replace)).run();
#elif defined(NO_MODE)
  // output: an object needs its key and mode
  (deals | output(object, primary_key("Id"_col))).run();
#else
  (deals | filter("Amount"_col > 1) | with_account | select("Deal.Id"_col, "Twice"_col = "Amount"_col * 2) | sink).run();
  (deals | aggregate(by("Id"_col), "S"_col = sum("Amount"_col) + count()) | output(object, primary_key("Id"_col), write_mode::replace)).run();
  (void)collect<Out<std::optional<decimal<18, 2>>>>(deals);
#endif
}
// clang-format on
