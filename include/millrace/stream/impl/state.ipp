#pragma once

#include <millrace/stream/operators.hpp>

#include <boost/unordered/unordered_node_map.hpp>

namespace millrace::detail {

MILLRACE_DEFINE void change_list::net() {
  const auto goes = [](const change& each) { return each.weight < 0; };
  if (std::ranges::all_of(items, goes) || std::ranges::none_of(items, goes)) return;
  boost::unordered_flat_map<std::string_view, change*, bytes_hash> first_of(items.size());
  for (change& each : items) {
    if (const auto [first, is_new] = first_of.try_emplace(each.row, &each); !is_new)
      first->second->weight += std::exchange(each.weight, 0);
  }
  std::erase_if(items, [](const change& each) { return each.weight == 0; });
}

struct state_store::bags : boost::unordered_node_map<std::string, bag, bytes_hash, std::equal_to<>> {};

MILLRACE_DEFINE state_store::state_store(state_backing* backing)
    : bags_(std::make_unique<bags>()), backing_(backing) {}

MILLRACE_DEFINE state_store::~state_store() {}

MILLRACE_DEFINE const bag& state_store::get(std::string_view key) {
  static const bag nothing;
  if (const auto found = bags_->find(key); found != bags_->end()) return found->second;
  if (backing_ == nullptr) return nothing;
  bag& loaded = (*bags_)[key];
  backing_->load(key, loaded);
  return loaded;
}

MILLRACE_DEFINE void state_store::add(std::string_view key, std::string_view row, std::int64_t weight) {
  const auto found = backing_ == nullptr ? bags_->try_emplace(key).first : bags_->find(key);
  if (backing_ == nullptr) {
    undo_.add(row, -weight, key);
  } else {
    backing_->record({row, weight, key}, found != bags_->end());
  }
  if (found == bags_->end()) return;
  add_to(found->second, row, weight);
}

MILLRACE_DEFINE void state_store::commit() {
  constexpr std::size_t most_loaded = 1'000'000;
  if (backing_ != nullptr && bags_->size() > most_loaded) bags_ = std::make_unique<bags>();
  for (const change& each : undo_.items) {
    if (each.weight < 0) continue;  // it undoes an addition
    if (const auto found = bags_->find(each.key); found != bags_->end() && found->second.empty())
      bags_->erase(found);
  }
  undo_.clear();
}

MILLRACE_DEFINE void state_store::roll_back() {
  for (change& each : undo_.items) {
    add_to(bags_->find(each.key)->second, each.row, each.weight);
    each.weight = -each.weight;
  }
  commit();
}

}  // namespace millrace::detail
