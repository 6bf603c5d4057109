#pragma once

#include <millrace/text/time_zones.hpp>

#include <bitset>

namespace millrace {

/// Times to run at: "minute hour day month weekday", as cron has them, in a time zone.
class cron {
 public:
  explicit cron(std::string_view expression, std::string_view zone = "UTC");

  /// A time of day that a clock change skips comes that much later, and one that it repeats comes once. A
  /// schedule for every hour goes by the time that really passes.
  datetime next_after(datetime time) const;

  const std::string& description() const { return description_; }

 private:
  using field = std::bitset<60>;

  bool has_day(date day) const;

  std::array<field, 5> fields_;
  bool names_day_ = false;
  bool names_weekday_ = false;
  detail::time_zone zone_;
  std::string description_;
};

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/app/impl/schedule.ipp>
#endif
