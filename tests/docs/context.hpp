#pragma once

// What the examples in the docs take for granted.

#include <millrace/ai/predict.hpp>
#include <millrace/io/arrow.hpp>
#include <millrace/io/csv.hpp>
#include <millrace/io/jsonl.hpp>
#include <millrace/io/parquet.hpp>
#include <millrace/kafka/kafka.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/sql/sql.hpp>
#include <millrace/stream/stream.hpp>
#include <millrace/testing.hpp>

#include <doctest/doctest.h>

#include <stop_token>

using namespace millrace;
using namespace std::chrono_literals;

struct Order {
  std::string Id;
  std::optional<std::string> CustomerId;
  int Qty;
  decimal<18, 2> Price;
  std::optional<decimal<4, 2>> Discount;
  date Placed;
};

struct Customer {
  std::string Id;
  std::string Name;
  std::optional<std::string> Region;
  std::optional<std::string> ParentId;
  std::string Json;
};

extern std::vector<Order> orders;
extern std::vector<Customer> customers;
extern lake home;
