// Whatever a value parser accepts, it reads again from what we write for it.

#include <millrace/exec/keys.hpp>
#include <millrace/io/files/value_parser.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace millrace::detail;
  if (size < 2) return -1;
  const std::string_view source(reinterpret_cast<const char*>(data) + 1, size - 1);
  text_settings settings;
  settings.decimal_point = "\0.,"[data[0] % 3];
  if (data[0] / 3 % 2 == 1) settings.order = millrace::date_order::dmy;
  for (const data_type type :
       {data_type{kind::boolean}, integer_type(8), integer_type(64, false), decimal_type({18, 2}),
        decimal_type({38, 10}), data_type{kind::float64}, data_type{kind::date}, data_type{kind::datetime}}) {
    visit_cell_type(type, [&]<class Cell>(Cell cell) {
      if constexpr (!std::same_as<Cell, text>) {
        if (value_parser(settings, type, data[0] > 127).parse(source, cell) != misread::none) return;
        char letters[max_cell_chars];
        Cell again{};
        try {
          const std::string_view written(letters, write_cell(letters, cell, type));
          if (value_parser({}, type, false).parse(written, again) != misread::none
              || !equal_values(cell, again))
            std::abort();
        } catch (const millrace::error&) {
          if (!type.is_time()) throw;  // an offset may carry a time past the years that can be written
        }
      }
    });
  }
  return 0;
}
