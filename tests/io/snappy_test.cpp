#include <millrace/io/parquet/snappy.hpp>

#include <arrow/util/compression.h>

#include "support/rows.hpp"

namespace {

std::string compressed(const std::string& plain) {
  const auto codec = arrow::util::Codec::Create(arrow::Compression::SNAPPY).ValueOrDie();
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(plain.data());
  std::string packed(plain.size() * 2 + 64, ' ');
  packed.resize(static_cast<std::size_t>(*codec->Compress(std::ssize(plain), bytes, std::ssize(packed),
                                                          reinterpret_cast<std::uint8_t*>(packed.data()))));
  return packed;
}

std::string expanded(const std::string& packed) {
  const std::vector<char> exact(packed.begin(), packed.end());  // so that a sanitizer sees any overrun
  detail::plain_vector<char> plain;
  detail::snappy::decoder({exact.data(), exact.size()}).append_to(plain);
  return {plain.begin(), plain.end()};
}

std::string repetitive(std::mt19937& random) {
  std::string plain;
  for (auto pieces = random() % 200; pieces > 0; --pieces) {
    const std::size_t back = plain.empty() || random() % 2 == 0
                                 ? 0
                                 : 1 + random() % std::min<std::size_t>(plain.size(), 1U << random() % 13);
    for (auto size = random() % (1U << random() % 9); size > 0; --size)
      plain += back == 0 ? static_cast<char>(random()) : plain[plain.size() - back];
  }
  return plain;
}

}  // namespace

TEST_CASE("Snappy: what libsnappy compresses comes back") {
  std::mt19937 random(4);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string plain = repetitive(random);
    REQUIRE(expanded(compressed(plain)) == plain);
  }
}

TEST_CASE("Snappy: damage is refused exactly where libsnappy refuses it") {
  const auto codec = arrow::util::Codec::Create(arrow::Compression::SNAPPY).ValueOrDie();
  std::mt19937 random(5);
  std::string room(1 << 20, ' ');
  for (int trial = 0; trial < 500; ++trial) {
    std::string packed = compressed(repetitive(random));
    packed[random() % packed.size()] = static_cast<char>(random());
    const auto size =
        codec->Decompress(std::ssize(packed), reinterpret_cast<const std::uint8_t*>(packed.data()),
                          std::ssize(room), reinterpret_cast<std::uint8_t*>(room.data()));
    if (size.ok()) {
      REQUIRE(expanded(packed) == room.substr(0, static_cast<std::size_t>(*size)));
    } else {
      CHECK_FAILS(expanded(packed), "damaged");
    }
  }
}
