#pragma once

// A DLO or a DMO: a source for input(), a target for output(), and what else can be done to it.

#include <millrace/io/struct_for.hpp>
#include <millrace/lake/object_info.hpp>

#include <filesystem>

namespace millrace {
namespace detail {

struct object_address {
  std::shared_ptr<const std::filesystem::path> lake;  // keeps a temporary lake alive
  std::string space;                                  // empty for a DLO
  std::string name;

  /// As SQL knows it.
  std::string table_name() const {
    return space.empty()        ? name + "__dll"
           : space == "default" ? name + "__dlm"
                                : space + "_" + name + "__dlm";
  }

  std::filesystem::path folder() const {
    return std::filesystem::weakly_canonical(space.empty() ? *lake / (name + "__dll")
                                                           : *lake / space / (name + "__dlm"));
  }
};

/// The latest, unless a number or a time is given.
struct version_choice {
  std::optional<std::int64_t> number{};
  std::optional<datetime> time{};
  std::optional<std::int64_t> changes_from{};  // its rows' changes since then, and not the rows
};

std::shared_ptr<const batch_source> object_source_at(const object_address& address,
                                                     const version_choice& version);

}  // namespace detail

/// Which of a DLO's fields fills a field of a DMO.
struct field_pair {
  std::string to;
  std::string from;
};

/// Refers to an object, which need not exist yet. Each change is one commit.
class data_object {
 public:
  explicit data_object(detail::object_address address) : address_(std::move(address)) {}

  const detail::object_address& address() const { return address_; }

  bool exists() const;
  object_info describe() const;
  /// The versions that can still be read, oldest first.
  std::vector<version_info> history() const;
  /// A text field's distinct values that start with `prefix`, in order.
  std::vector<std::string> suggestions(std::string_view field, std::string_view prefix = {},
                                       std::size_t most = 100) const;

  /// Creates it without rows, but with the other's fields, key and category.
  void create_like(const data_object& other) const;
  /// Existing rows have null there.
  template <class T>
    requires(!detail::type_of<detail::value_t<T>>.is(detail::kind::other))
  void add_field(std::string_view name, std::optional<field_type> type = {}) const {
    add_field(name, detail::type_of<detail::value_t<T>>, type);
  }
  /// Removes it, with all of its versions.
  void drop() const;

  /// Makes a DMO the union of this DLO and any mapped before; without `fields`, each keeps its name.
  void map_from(const data_object& dlo, std::vector<field_pair> fields = {}) const;
  void unmap(const data_object& dlo) const;

  /// Merges small files, and returns how many.
  std::size_t compact() const;
  /// Removes the versions that were superseded longer ago than `retention`, and the files of killed runs.
  vacuum_result vacuum(std::chrono::milliseconds retention = std::chrono::days(7)) const;

 private:
  void add_field(std::string_view name, detail::data_type values, std::optional<field_type> type) const;

  detail::object_address address_;
};

std::string format_as(const object_info& object);

namespace detail {

template <class R>
struct lake_object : stored_input<R>, data_object {
  explicit lake_object(const object_address& address)
      : stored_input<R>{object_source_at(address, {})}, data_object(address) {}

  stored_input<R> at_version(std::int64_t version) const {
    return {object_source_at(address(), {.number = version})};
  }
  stored_input<R> at_time(datetime time) const { return {object_source_at(address(), {.time = time})}; }

  /// A row for each change in these versions, with the columns _change_type, _commit_version and
  /// _commit_timestamp.
  stored_input<R> changes(std::int64_t first, std::optional<std::int64_t> last = {}) const {
    return {object_source_at(address(), {.number = last, .changes_from = first})};
  }
};

}  // namespace detail
}  // namespace millrace
