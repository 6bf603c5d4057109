#pragma once

#include <millrace/lake/currency.hpp>
#include <millrace/lake/object_output.hpp>
#include <millrace/lake/streams/hook.hpp>
#include <millrace/nodes/catalogue.hpp>

namespace millrace {
namespace detail {

/// Refuses a name that could not be a folder's.
void require_name(std::string_view whose, std::string_view name);

object_address address_in(const std::shared_ptr<const std::filesystem::path>& lake,
                          std::optional<std::string_view> space, std::string_view name);

}  // namespace detail

/// A set of data model objects (DMOs). A job keeps within one.
class data_space {
 public:
  data_space(std::shared_ptr<const std::filesystem::path> lake, std::string_view name)
      : lake_(std::move(lake)), name_(name) {}

  template <class R = void>
  detail::lake_object<R> dmo(std::string_view name) const {
    return detail::lake_object<R>(detail::address_in(lake_, name_, name));
  }

 private:
  std::shared_ptr<const std::filesystem::path> lake_;
  std::string name_;
};

/// A folder of objects, each a Delta table. It is made on first write, and must be on a local or mounted
/// filesystem that has hard links. Copies refer to the same folder.
class lake {
 public:
  explicit lake(const std::filesystem::path& folder);

  /// A lake that is removed once it, and every pipeline that uses it, is gone.
  static lake temporary();

  const std::filesystem::path& path() const { return *folder_; }

  /// A data lake object: dlo<Order>(name) for input(), dlo(name) for the rest. The record may name just the
  /// fields that it needs.
  template <class R = void>
  detail::lake_object<R> dlo(std::string_view name) const {
    return detail::lake_object<R>(detail::address_in(folder_, {}, name));
  }

  /// The same for a data model object in the data space "default".
  template <class R = void>
  detail::lake_object<R> dmo(std::string_view name) const {
    return space("default").dmo<R>(name);
  }

  data_space space(std::string_view name) const { return {folder_, name}; }

  /// A refresh or stream whose target is in this lake.
  named_transform transform(std::string_view name) const { return {folder_, name}; }

  /// The DLOs by name, then the DMOs by data space and name.
  std::vector<data_object> objects() const;
  /// For check_syntax.
  std::vector<detail::table_description> catalogue() const;

 private:
  friend detail::sets<&detail::transform_settings::progress_lake> progress_in(const lake& home);

  lake() = default;

  std::shared_ptr<const std::filesystem::path> folder_;
};

/// Where a refresh or stream to a topic or a callback keeps its progress.
inline detail::sets<&detail::transform_settings::progress_lake> progress_in(const lake& home) {
  return {home.folder_};
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/lake/impl/catalogue.ipp>
#include <millrace/lake/impl/objects.ipp>
#include <millrace/lake/impl/transforms.ipp>
#endif
