// Scores customers with a model from scikit-learn and lists those most likely to leave. To make a model:
//   skl2onnx.to_onnx(classifier, X[:1], options={"zipmap": False})     with X's columns Age and Spend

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
  if (argc != 3) throw error("usage: churn MODEL.onnx CUSTOMERS.parquet");
  const auto at_risk = input(parquet_file<Customer>(argv[2]))
                       | predict(onnx_model(argv[1]), features("Age"_col, "Spend"_col),
                                 "Churn"_col = model_output<float>("probabilities", 1))
                       | transform("Risk"_col = bucket("Churn"_col, "low", 0.3, "medium", 0.7, "high"))
                       | order_by(desc("Churn"_col));
  fmt::print("{}", preview(at_risk, 10));
} catch (const error& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
