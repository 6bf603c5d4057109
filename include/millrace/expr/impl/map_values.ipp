#pragma once

#include <millrace/exec/hash_directory.hpp>
#include <millrace/expr/map_values.hpp>

namespace millrace::detail {

struct value_map::entries {
  struct entry {
    text from;
    text to;
  };
  arena memory;
  plain_vector<entry> all;
  hash_directory directory;
  pooled_text otherwise;

  row_id find(std::string_view value) const {
    return directory.find(hash_text(value), [&](row_id id) { return same_text(all[id].from, value); });
  }
};

MILLRACE_DEFINE value_map::value_map(const std::vector<value_group>& groups,
                                     std::optional<std::string> otherwise) {
  const auto map = std::make_shared<entries>();
  plain_vector<std::uint64_t> hashes;
  for (const value_group& group : groups) {
    const text to = pooled_text::copy(group.to, map->memory).view();
    for (const std::string& from : group.from) {
      map->all.push_back({map->memory.copy(from), to});
      hashes.push_back(hash_text(from));
      digest = hash_text(to, hash_text(from, digest));
    }
  }
  map->directory = hash_directory::of(hashes, 4 * hashes.size());
  for (const entries::entry& each : map->all) {
    const text first = map->all[map->find(each.from)].to;
    if (first != each.to)
      fail({"map_values: ", in_quotes(each.from), " is listed under both ", in_quotes(first), " and ",
            in_quotes(each.to)});
  }
  if (otherwise) digest = hash_text(*otherwise, digest);
  if (otherwise) map->otherwise = pooled_text::copy(*otherwise, map->memory);
  entries_ = map;
}

MILLRACE_DEFINE text value_map::operator()(text value) const noexcept {
  const row_id id = entries_->find(value);
  return id != no_row                    ? entries_->all[id].to
         : entries_->otherwise.is_null() ? value
                                         : entries_->otherwise.view();
}

}  // namespace millrace::detail
