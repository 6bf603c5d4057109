// A second file with the whole library in it: a definition that is not inline would fail to link.

#include <millrace/millrace.hpp>

millrace::decimal<38, 2> total();

int main() { return fmt::to_string(total()) == "0.30" ? 0 : 1; }
