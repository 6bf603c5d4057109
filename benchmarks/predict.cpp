// predict on a table. predict.py makes the model and times scikit-learn.

#include <millrace/ai/predict.hpp>

#include "contender.hpp"

using namespace millrace;

struct Customer {
  double Age;
  double Spend;
};

struct Score {
  float Churn;
};

int main(int argc, char** argv) {
  bench::contender us(argc, argv);
  const bench::dataset<Customer> customers(us.file("customers.parquet"));
  const auto score = predict(onnx_model(us.file("model.onnx")), features("Age"_col, "Spend"_col),
                             "Churn"_col = model_output<float>("probabilities", 1));
  us.add<Score>("predict", [&] { return input(*customers.columns) | score; });
  return us.serve();
}
