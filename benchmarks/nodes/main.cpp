#include "cases.hpp"

int main(int argc, char** argv) {
  bench::contender us(argc, argv);
  bench::cases all(us);
  bench::add_joins(all);
  bench::add_groups(all);
  bench::add_orders(all);
  bench::add_functions(all);
  return us.serve();
}
