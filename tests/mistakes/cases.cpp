#include <millrace/millrace.hpp>

// Nothing here is linked, so these need none of their libraries.
#include <millrace/ai/predict.hpp>
#include <millrace/io/csv.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/sql/sql.hpp>
#include <millrace/stream/stream.hpp>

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
#elif defined(SQL_SYNTAX)
  // sql: line 1, column 11: unexpected FORM; did you mean FROM?
  (sql<"SELECT Id FORM d">("d"_table = deals) | sink).run();
#elif defined(SQL_TABLE)
  // sql: line 1, column 16: no one table is called deal; did you mean deals?
  (sql<"SELECT Id FROM deal">("deals"_table = deals) | sink).run();
#elif defined(SQL_COLUMN)
  // sql: line 2, column 7: no column Amout__c; did you mean Amount? Columns: Id, AccountId, Amount
  (sql<"SELECT Id FROM d\nWHERE Amout__c > 1">("d"_table = deals) | sink).run();
#elif defined(SQL_FUNCTION)
  // sql: line 1, column 8: no function lenght; did you mean length?
  (sql<"SELECT lenght(Id) FROM d">("d"_table = deals) | sink).run();
#elif defined(SQL_TYPE)
  // sql: line 1, column 11: + needs two numbers
  (sql<"SELECT Id + 1 FROM d">("d"_table = deals) | sink).run();
#elif defined(FORMULA_SYNTAX)
  // filter: line 1, column 9: expected an expression, but the text ends
  (deals | filter(formula<"Amount >">) | sink).run();
#elif defined(STREAMED_LIMIT)
  // refresh: changes have no order, so limit needs an order_by just before it
  (deals | limit(3) | output(object, primary_key("Id"_col), write_mode::replace)).refresh("t");
#elif defined(STREAMED_SCALAR)
  // materialize: scalar(...) would change every row whenever it changed
  (void)materialize<Deal>(deals | filter("Amount"_col == scalar(deals | aggregate("M"_col = max("Amount"_col)))));
#elif defined(STREAMED_TO_A_FILE)
  // refresh: it needs one output, to an object
  (deals | sink).refresh("t");
#elif defined(OPTION_COLUMN)
  // output: no column "At"
  (deals | output(object, primary_key("Id"_col), write_mode::upsert, event_time("At"_col))).run();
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
#elif defined(FUNCTION_ARGUMENTS)
  // transform: substr needs text, an integer, an integer, but got "Amount" (decimal<18, 2>), int32_t and int32_t
  (deals | transform("X"_col = substr("Amount"_col, 1, 2)) | sink).run();
#elif defined(CASE_BRANCHES)
  // transform: case_when needs conditions, each followed by a value, and values of one kind
  (deals | transform("X"_col = case_when("Amount"_col > 1, "big", 0)) | sink).run();
#elif defined(WHERE_COLUMN)
  // semi_join: no column "Activ"; did you mean "Active"?
  (deals | semi_join(accounts, on("AccountId"_col == "Id"_col), where("Activ"_col)) | sink).run();
#elif defined(CHOICE_IN_JOIN)
  // join: first_by(...) and first_match() are for lookup and update
  (deals | join(accounts, on("AccountId"_col == "Id"_col), first_match()) | sink).run();
#elif defined(INDEX_KEY)
  // lookup: the right sides of on(...) must be the index
  (deals | lookup(make_index(accounts, by("Name"_col)), on("AccountId"_col == "Id"_col)) | sink).run();
#elif defined(UPDATE_TYPE)
  // update: "Amount" (decimal<18, 2>) cannot take "Name" (text)
  (deals | update(accounts, on("AccountId"_col == "Id"_col), "Amount"_col = "Name"_col) | sink).run();
#elif defined(APPEND_COLUMNS)
  // append: only the first input has "AccountId"; drop it, or pass disjoint_schemas()
  (deals | append(accounts) | sink).run();
#elif defined(UPDATE_FRACTION)
  // update: "Amount" (decimal<18, 2>) cannot take double; cast it
  (deals | update(accounts, on("AccountId"_col == "Id"_col), "Amount"_col = 0.5) | sink).run();
#elif defined(APPEND_LOSES_DIGITS)
  // append: "Amount" is decimal<18, 2> in the first input and double in the second; cast one
  (deals | append(deals | transform("Amount"_col = 0.5)) | sink).run();
#elif defined(EXPLODE_TEXT)
  // explode: it needs a list, but got "Id" (text)
  (deals | explode("Id"_col) | sink).run();
#elif defined(LIST_TO_FILE)
  // output: "L" is a list of int32_t, which no file or object holds
  (deals | transform("L"_col = sequence(1, 3)) | sink).run();
#elif defined(ORDER_COLUMN)
  // order_by: no column "Amont"; did you mean "Amount"?
  (deals | order_by(desc("Amont"_col)) | limit(1) | sink).run();
#elif defined(DISTINCT_LIST)
  // distinct: "L" (list of int32_t) cannot be a key
  (deals | transform("L"_col = sequence(1, 3)) | distinct() | sink).run();
#elif defined(RANK_WITHOUT_ORDER)
  // window: rank needs an order_by(...)
  (deals | window(partition_by("Id"_col), "R"_col = rank()) | sink).run();
#elif defined(RANK_IN_AGGREGATE)
  // aggregate: rank(...) belongs directly inside window(...)
  (deals | aggregate("R"_col = rank()) | sink).run();
#elif defined(PARENT_TYPE)
  // roll_up: key types must agree
  (deals | roll_up("Id"_col, "Amount"_col, "N"_col = count()) | sink).run();
#elif defined(ARM_WITHOUT_OUTPUT)
  // branch: each arm must end in an output
  (deals | branch(sink, filter("Amount"_col > 1))).run();
#elif defined(WIDE_SCALAR)
  // filter: scalar(...) needs a pipeline of one column
  (deals | filter("Id"_col == scalar(accounts)) | sink).run();
#elif defined(PREPARED_AGGREGATE)
  // prepare: aggregate needs all of its input
  (void)prepare<Deal, Out<std::int64_t>>(aggregate("Amount"_col = count()));
#elif defined(MODEL_OUTPUT_ELSEWHERE)
  // transform: model_output(...) belongs directly inside predict(...)
  (deals | transform("P"_col = model_output<float>("p")) | sink).run();
#else
  (deals | lookup(make_index(accounts, by("Id"_col)), on("AccountId"_col == "Id"_col), first_match()) | branch(sink, limit(1) | sink)).run();
  (deals | window(order_by(desc("Amount"_col)), "R"_col = rank()) | explode("L"_col = sequence(1, 3)) | distinct() | sink).run();
  (deals | filter("Amount"_col > 1) | with_account | select("Deal.Id"_col, "Twice"_col = "Amount"_col * 2) | sink).run();
  (deals | aggregate(by("Id"_col), "S"_col = sum("Amount"_col) + count()) | output(object, primary_key("Id"_col), write_mode::replace)).run();
  (void)collect<Out<std::optional<decimal<18, 2>>>>(deals);
#endif
}
// clang-format on
