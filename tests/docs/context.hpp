#pragma once

// What the examples in the docs take for granted.

#include <millrace/io/csv.hpp>
#include <millrace/io/parquet.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/millrace.hpp>

using namespace millrace;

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
};

extern std::vector<Order> orders;
extern std::vector<Customer> customers;
extern lake home;
