// Jobs that are slow, endless or failing, with labels and data that look like markup.

#include <millrace/app/app.hpp>
#include <millrace/millrace.hpp>

#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

using namespace millrace;

struct Row {
  std::int64_t Id;
  std::string Text;
};

int main(int argc, char** argv) {
  const auto to = [](const lake& home, const char* name) {
    return output(home.dlo(name), primary_key("Id"_col), write_mode::replace);
  };
  const auto rows = ranges::views::iota(std::int64_t{0}, INT64_MAX)
                    | ranges::views::transform([](std::int64_t id) { return Row{id, "</pre><script>"}; });
  const auto stored = [](const lake& home) { return input(home.dlo<Row>("Rows")); };
  return app("Test")
      .add("copy", {.is_stream = true}, [&](const lake& home) { return stored(home) | to(home, "Copy"); })
      .add(
          "fill", {},
          [&](const lake& home) {
            return input(rows) | filter("Id"_col < param<int>("below")) | limit(3) | to(home, "Rows");
          },
          "below"_param = 3)
      .add("broken", {.schedule = cron("* * * * *")},
           [&](const lake& home) {
             return stored(home) | transform("Id"_col = cast<int>("Text"_col)) | to(home, "Never");
           })
      .add("marked", {.label = "<b>bold"},
           [&](const lake& home) {
             return stored(home) | named("<i>\"x\"", filter("Id"_col > 0))
                    | branch(to(home, "A"), limit(1) | to(home, "B"));
           })
      .run(argc, argv);
}
