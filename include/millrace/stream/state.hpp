#pragma once

// Changes, and the state that they add up to. All state is counted rows under keys, so it can be netted,
// undone and stored without knowing whose it is.

#include <millrace/record/arena.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace millrace::detail {

/// A row that came `weight` times, or went if that is negative.
struct change {
  std::string_view row;
  std::int64_t weight;
  std::string_view key{};
};

class change_list {
 public:
  std::vector<change> items;

  void add(std::string_view row, std::int64_t weight, std::string_view key = {}) {
    items.push_back({keep(row), weight, keep(key)});
  }
  std::string_view keep(std::string_view bytes) { return memory_.copy(bytes); }
  /// Afterwards no row both comes and goes.
  void net();
  void clear() {
    items.clear();
    scope_.emplace(memory_);
  }

 private:
  arena memory_;
  std::optional<arena::scope> scope_{std::in_place, memory_};
};

/// Rows and how many there are of each, in order.
using bag = std::map<std::string, std::int64_t, std::less<>>;

inline void add_to(bag& rows, std::string_view row, std::int64_t weight) {
  if (weight == 0) return;
  const auto at = rows.lower_bound(row);
  if (at == rows.end() || at->first != row) {
    rows.emplace_hint(at, row, weight);
    return;
  }
  at->second += weight;
  if (at->second == 0) rows.erase(at);
}

/// Where state goes to outlive its process.
class state_backing {
 public:
  virtual ~state_backing() = default;
  virtual bool is_empty() const = 0;
  virtual void load(std::string_view key, bag& rows) = 0;
  /// `is_loaded`: the key will not be asked for again in this step.
  virtual void record(const change& each, bool is_loaded) = 0;
};

/// A key starts with the two bytes of its table.
class state_store {
 public:
  /// With a backing, a bag is loaded only when it is read.
  explicit state_store(state_backing* backing);
  ~state_store();

  /// A row's bytes stay put until its count reaches zero.
  const bag& get(std::string_view key);
  void add(std::string_view key, std::string_view row, std::int64_t weight);

  /// Ends a step.
  void commit();
  /// Undoes one, where there is no backing.
  void roll_back();

 private:
  struct bags;
  std::unique_ptr<bags> bags_;
  state_backing* backing_;
  change_list undo_;
};

}  // namespace millrace::detail
