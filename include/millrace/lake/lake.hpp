#pragma once

#include <millrace/lake/object.hpp>

namespace millrace {

/// A folder of data lake objects (DLOs), each a Delta table. It is made on first write, and must be on a
/// local or mounted filesystem that has hard links. Copies refer to the same folder.
class lake {
 public:
  explicit lake(const std::filesystem::path& folder);

  /// A lake that is removed once it, and every pipeline that uses it, is gone.
  static lake temporary();

  const std::filesystem::path& path() const { return *folder_; }

  /// dlo<Order>(name) for input(), dlo(name) for output(). The record may name just the fields that it needs.
  template <class R = void>
  detail::lake_object<R> dlo(std::string_view name) const {
    detail::lake_object<void> object = find_dlo(name);
    return {{std::move(object.source)}, std::move(object.address)};
  }

 private:
  lake() = default;
  detail::lake_object<void> find_dlo(std::string_view name) const;

  std::shared_ptr<const std::filesystem::path> folder_;
};

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/lake/impl/lake.ipp>
#endif
