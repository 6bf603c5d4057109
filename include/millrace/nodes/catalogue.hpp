#pragma once

#include <millrace/nodes/storage.hpp>

namespace millrace::detail {

/// What check_syntax knows of a table.
struct table_description {
  std::string name;
  std::vector<found_column> columns;
  std::vector<std::string> primary_key{};
  std::string event_time{};
};

}  // namespace millrace::detail
