#pragma once

#include <millrace/record/error.hpp>

#include <memory>
#include <vector>

namespace millrace::detail {

/// What a feed tells of its changes. All are asked before any is told, so that they take a change or none
/// does.
class feed_follower {
 public:
  virtual ~feed_follower() = default;
  virtual void try_step() = 0;
  virtual void settle(bool is_accepted) = 0;
  /// Calls the user's code, once the change stands.
  virtual void tell() {}
};

class follower_list {
 public:
  void add(std::weak_ptr<feed_follower> follower) { followers_.push_back(std::move(follower)); }

  /// Call it before setting up a change.
  static void require_idle() {
    if (is_busy) fail({"no feed can change from within a callback of watch"});
  }

  /// `keep` makes the change stand in the feed itself.
  template <class Keep>
  void notify(const Keep& keep) {
    const auto rest = [](follower_list*) { is_busy = false; };
    const std::unique_ptr<follower_list, decltype(rest)> however_it_ends(this, rest);
    is_busy = true;
    std::erase_if(followers_, [](const auto& each) { return each.expired(); });
    std::size_t asked = 0;
    try {
      while (asked < followers_.size()) followers_[asked++].lock()->try_step();
    } catch (...) {
      while (asked > 0) followers_[--asked].lock()->settle(false);
      throw;
    }
    for (const auto& each : followers_) each.lock()->settle(true);
    keep();
    std::exception_ptr first_failure;
    for (std::size_t i = 0; i < asked; ++i) {
      try {
        if (const auto follower = followers_[i].lock()) follower->tell();
      } catch (...) {
        if (!first_failure) first_failure = std::current_exception();
      }
    }
    if (first_failure) std::rethrow_exception(first_failure);
  }

 private:
  std::vector<std::weak_ptr<feed_follower>> followers_;
  static inline thread_local bool is_busy = false;
};

}  // namespace millrace::detail
