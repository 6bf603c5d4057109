#pragma once

// How a stream meets what is neither a file nor an object: a log of messages to follow, and an outlet for
// its changes.

#include <millrace/nodes/storage.hpp>

namespace millrace::detail {

/// The next offset to read in each partition.
using log_place = std::vector<std::int64_t>;

/// Thrown where a log no longer holds the messages from a place on.
struct log_gap {
  std::string reason;
};

struct log_listener {
  /// `keys` has one for each row, if the log is keyed.
  function_ref<void(const batch& rows, std::span<const std::string> keys)> on_rows;
  function_ref<void(std::string_view key)> on_tombstone;
  function_ref<void(std::string_view key, std::string_view where, std::string_view reason)> on_bad_message;
};

class log_reader {
 public:
  virtual ~log_reader() = default;

  /// Whether a message replaces the last one with its key.
  virtual bool is_keyed() const = 0;
  virtual bool has_news() = 0;
  /// Tells of each message from `place` to the log's present end, in order within a partition, and moves it
  /// there.
  virtual void read(log_place& place, const log_listener& listener) = 0;
};

class outlet {
 public:
  enum class leaving_rows : std::uint8_t { erased_by_key, refused, ignored };

  virtual ~outlet() = default;

  virtual leaving_rows leaving() const = 0;
  /// The next two are only for an outlet that erases by key.
  virtual std::string key_of(const batch& /*rows*/, std::size_t /*row*/) const { return {}; }
  virtual void erase(std::string_view /*key*/) {}
  virtual void put(const batch& rows) = 0;
  /// Returns once all that it was given has arrived.
  virtual void flush() {}
};

}  // namespace millrace::detail
