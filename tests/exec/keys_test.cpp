#include <set>

#include "support/rows.hpp"

TEST_CASE("text of every length is told apart by any one byte") {
  for (std::size_t size = 0; size <= 70; ++size) {
    CAPTURE(size);
    const std::vector<char> original(size, 'a');  // exactly sized, so that a sanitizer sees any overrun
    const std::string_view view(original.data(), size);
    std::vector<char> copy(size);
    detail::copy_text(copy.data(), view);
    REQUIRE(copy == original);
    REQUIRE(detail::same_text(view, {copy.data(), size}));
    std::set<std::uint64_t> hashes{detail::hash_text(view), detail::hash_text(std::string(size + 1, 'a'))};
    for (char& letter : copy) {
      letter = 'b';
      REQUIRE_FALSE(detail::same_text(view, {copy.data(), size}));
      hashes.insert(detail::hash_text({copy.data(), size}));
      letter = 'a';
    }
    CHECK(hashes.size() == size + 2);
  }
}

TEST_CASE("a directory finds rows whose hashes all collide") {
  const std::vector<std::uint64_t> hashes(100,
                                          ~std::uint64_t{0});  // the last bucket, so that they wrap around
  const auto directory = detail::hash_directory::of(hashes, hashes.size());
  for (detail::row_id id = 0; id < 100; ++id)
    CHECK(directory.find(hashes[0], [&](detail::row_id other) { return other == id; }) == id);
  CHECK(directory.find(hashes[0], [](detail::row_id) { return false; }) == detail::no_row);
  CHECK(directory.candidate(hashes[0] - 1) == detail::no_row);
}
