// predict_tool CASE MODEL IN.parquet OUT.parquet

#include <millrace/ai/predict.hpp>
#include <millrace/io/parquet.hpp>
#include <millrace/millrace.hpp>

using namespace millrace;

struct Customer {
  std::optional<int> Age;
  decimal<9, 2> Spend;
  std::string Plan;
};

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv + 1, argv + argc);
  const onnx_model model(args.at(1));
  const auto run = [&](const auto& node) {
    (input(parquet_file<Customer>(args.at(2))) | node | output(parquet_file(args.at(3)))).run(threads(3));
  };
  const auto numbers = features("Age"_col, "Spend"_col);
  if (args[0] == "classify")
    run(predict(model, numbers, "Label"_col = model_output<std::int64_t>("label"),
                "P"_col = model_output<float>("probabilities", 1)));
  if (args[0] == "regress") run(predict(model, numbers, "Y"_col = model_output<double>("variable")));
  if (args[0] == "named")
    run(predict(model, features("Plan"_col, "Age"_col), "Label"_col = model_output<std::string>("label")));
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
