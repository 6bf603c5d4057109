#pragma once

#include <millrace/lake/lake.hpp>
#include <millrace/lake/objects/reader.hpp>
#include <millrace/lake/objects/writer.hpp>

namespace millrace {
namespace detail {

class object_source final : public batch_source {
 public:
  explicit object_source(object_address address) : address_(std::move(address)) {}

  std::string name() const override { return address_.name; }

  void scan(node& step, const scan_request& request) const override {
    const fs::path folder = address_.folder();
    step.run().will_read(folder.native());
    const auto& table =
        step.run().once<delta::snapshot>(folder.native(), folder);  // one version for the whole run
    if (!table.exists()) fail({"the lake ", address_.lake->native(), " has no object ", address_.name});
    objects::scan_table(table, step, request);
  }

 private:
  object_address address_;
};

MILLRACE_DEFINE std::unique_ptr<batch_writer> open_object(node& step, const object_address& address,
                                                          column_span columns,
                                                          const write_settings& settings) {
  return std::make_unique<objects::writer>(step, address, columns, settings);
}

}  // namespace detail

MILLRACE_DEFINE lake::lake(const std::filesystem::path& folder) {
  if (folder.empty() || folder.native().find("://") != std::string::npos) {
    detail::fail(
        {"a lake is a folder on a local or mounted filesystem, not ", detail::in_quotes(folder.native())});
  }
  folder_ = std::make_shared<const std::filesystem::path>(std::filesystem::absolute(folder));
}

MILLRACE_DEFINE lake lake::temporary() {
  namespace fs = std::filesystem;
  const fs::path folder = fs::absolute(fs::temp_directory_path() / ("millrace-" + detail::random_id()));
  if (::mkdir(folder.c_str(), 0700) != 0) detail::fail_on("create", folder);
  lake scratch;
  scratch.folder_.reset(new fs::path(folder), [](const fs::path* doomed) {
    std::error_code ignored;
    fs::remove_all(*doomed, ignored);
    delete doomed;
  });
  return scratch;
}

MILLRACE_DEFINE detail::lake_object<void> lake::find_dlo(std::string_view name) const {
  if (name.ends_with("__dll")) name.remove_suffix(5);
  constexpr std::string_view allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  if (name.empty() || name.size() > 200 || name.find_first_not_of(allowed) != std::string_view::npos) {
    detail::fail({"an object's name is 1 to 200 letters, digits, underscores and hyphens, not ",
                  detail::in_quotes(name)});
  }
  const detail::object_address address{folder_, std::string(name)};
  return {{std::make_shared<detail::object_source>(address)}, address};
}

}  // namespace millrace
