#include <millrace/io/csv.hpp>

#include "support/files.hpp"

namespace {

struct Note {
  int N;
  opt<std::string> Text;
  bool operator==(const Note&) const = default;
};

auto chunks_of(std::size_t bytes) { return detail::sets<&detail::text_settings::chunk_bytes>{bytes}; }

}  // namespace

TEST_CASE("a chunk may end inside a quoted line break") {
  const scratch_folder folder;
  std::string contents = "N,Text\n";
  for (int n = 1; n <= 5000; ++n) contents += fmt::format("{},\"top\n9,low\"\n", n);
  const fs::path path = folder.with(contents + "\nA footer\n");
  for (const std::size_t bytes : {7U, 64U, 1001U, 1U << 20}) {
    for (const int limit : {1, 4}) {
      CHECK(rows_of(input(csv_file<Note>(path, chunks_of(bytes)))
                        | aggregate("Rows"_col = count(), "Sum"_col = sum("N"_col)),
                    threads(limit))
            == "5000,12502500");
    }
  }
}

TEST_CASE("a late error names its line on any number of threads") {
  const scratch_folder folder;
  std::string contents = "N,Text\n";
  for (int n = 0; n < 30'000; ++n) contents += "2,\n";
  const fs::path path = folder.with(contents + "2.75,\n" + contents);
  for (const int limit : {1, 4})
    CHECK_FAILS(rows_of(input(csv_file<Note>(path, chunks_of(4096))), threads(limit)),
                "line 30002, column N: \"2.75\"");
}

TEST_CASE("random text survives being written and read in parallel") {
  const scratch_folder folder;
  std::mt19937 random(2);
  constexpr std::string_view letters = "\"\",,\n\r '=;a";
  std::vector<Note> notes;
  for (int n = 0; n < 80'000; ++n) {
    std::string text(random() % 16 == 0 ? random() % 200 : random() % 6, ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    notes.push_back({n, random() % 8 == 0 ? nullopt : opt<std::string>(text)});
  }
  (input(notes) | output(csv_file(folder / "notes.csv"))).run(threads(3));
  CHECK(collect<Note>(input(csv_file<Note>(folder / "notes.csv", chunks_of(5000))), threads(3)) == notes);
}
