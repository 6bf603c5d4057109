#pragma once

#include <millrace/io/text_options.hpp>

#include <chrono>

namespace millrace::detail {

struct topic_settings {
  std::string brokers;
  std::string name;
  bool is_keyed = false;
  std::chrono::milliseconds timeout{30'000};
  std::vector<std::pair<std::string, std::string>> properties{};
  text_settings spellings{};
};

}  // namespace millrace::detail
