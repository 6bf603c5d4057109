#pragma once

#include <millrace/expr/date_math.hpp>

namespace millrace::detail {

MILLRACE_DEFINE time_unit::time_unit(std::string_view name) {
  const auto is = [&](std::initializer_list<std::string_view> spellings) {
    return std::any_of(spellings.begin(), spellings.end(), [&](std::string_view each) {
      return each.size() == name.size() && text_reader(name).take_word(each);
    });
  };
  constexpr std::int64_t one_day = 86'400'000'000;
  months_ = is({"year", "yyyy", "yy"}) ? 12 : is({"quarter"}) ? 3 : is({"month", "mon", "mm"}) ? 1 : 0;
  microseconds_ = is({"week"})          ? 7 * one_day
                  : is({"day", "dd"})   ? one_day
                  : is({"hour"})        ? 3'600'000'000
                  : is({"minute"})      ? 60'000'000
                  : is({"second"})      ? 1'000'000
                  : is({"millisecond"}) ? 1000
                                        : 0;
  offset_ = is({"week"}) ? 3 * one_day : 0;
  if (months_ == 0 && microseconds_ == 0)
    fail({in_quotes(name), " is not year, quarter, month, week, day, hour, minute, second or millisecond"});
}

}  // namespace millrace::detail
