#pragma once

// Deletion vectors: the rows of a data file that no longer count.

#include <millrace/lake/delta/log.hpp>

#include <roaring/roaring64.h>
#include <boost/crc.hpp>

namespace millrace::detail::delta {

using row_numbers = std::vector<std::uint64_t>;  // ascending
using bitmap =
    std::unique_ptr<roaring::api::roaring64_bitmap_t, decltype(&roaring::api::roaring64_bitmap_free)>;

inline constexpr std::uint32_t vector_magic = 1681511377;
inline constexpr std::string_view z85_digits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

inline std::string big_endian(std::uint32_t word) {
  word = __builtin_bswap32(word);
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

inline std::string from_z85(std::string_view digits) {
  if (digits.size() % 5 != 0 || digits.find_first_not_of(z85_digits) != std::string_view::npos)
    fail({"a deletion vector's name or bytes are damaged: ", in_quotes(digits)});
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(5)) {
    std::size_t word = 0;
    for (const char digit : digits.substr(0, 5)) word = word * 85 + z85_digits.find(digit);
    bytes += big_endian(static_cast<std::uint32_t>(word));
  }
  return bytes;
}

/// A vector as its file holds it, between its size and its checksum.
inline std::string framed(std::string_view vector) {
  boost::crc_32_type checksum;
  checksum.process_bytes(vector.data(), vector.size());
  return joined(
      {big_endian(static_cast<std::uint32_t>(vector.size())), vector, big_endian(checksum.checksum())});
}

/// The file that holds a data file's vector; empty if it has none, or the log holds it.
inline fs::path vector_path(const fs::path& table, const json& file) {
  const json& vector = member(file, "deletionVector");
  if (vector.is_null() || vector.at("storageType") == "i") return {};
  const std::string name = vector.at("pathOrInlineDv");
  if (vector.at("storageType") != "u") return data_path(table, name);
  const std::size_t prefix = name.size() - std::min<std::size_t>(name.size(), 20);
  std::string id;
  for (const char byte : from_z85(name.substr(prefix))) {
    if (id.size() == 8 || id.size() == 13 || id.size() == 18 || id.size() == 23) id += '-';
    id += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return data_path(table,
                   (fs::path(name.substr(0, prefix)) / fmt::format("deletion_vector_{}.bin", id)).native());
}

/// `file` is an add or a remove action.
inline row_numbers deleted_rows(const fs::path& table, const json& file) {
  const json& vector = member(file, "deletionVector");
  if (vector.is_null()) return {};
  const auto require = [&](bool is_sound) {
    if (!is_sound)
      fail({"the deletion vector of ", data_path(table, file.at("path").get<std::string>()).native(),
            " is damaged"});
  };
  const std::size_t size = vector.at("sizeInBytes");
  std::string bytes;
  if (const fs::path path = vector_path(table, file); path.empty()) {
    bytes = from_z85(vector.at("pathOrInlineDv").get<std::string>()).substr(0, size);
  } else {
    require(size < fs::file_size(path));
    const json& offset = member(vector, "offset");
    const std::string frame =
        file::open(path).read_at(offset.is_null() ? 1 : offset.get<std::size_t>(), size + 8);
    require(frame.size() == size + 8);
    bytes = frame.substr(4, size);
    require(frame == framed(bytes));
  }
  require(bytes.size() >= 4 && load<std::uint32_t>(bytes.data()) == vector_magic);
  using namespace roaring::api;
  const bitmap set(roaring64_bitmap_portable_deserialize_safe(bytes.data() + 4, bytes.size() - 4),
                   &roaring64_bitmap_free);
  require(set && roaring64_bitmap_internal_validate(set.get(), nullptr)
          && roaring64_bitmap_get_cardinality(set.get()) == vector.at("cardinality"));
  row_numbers rows(roaring64_bitmap_get_cardinality(set.get()));
  if (!rows.empty()) roaring64_bitmap_to_uint64_array(set.get(), rows.data());
  return rows;
}

}  // namespace millrace::detail::delta
