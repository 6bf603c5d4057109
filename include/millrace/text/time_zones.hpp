#pragma once

// Needs millrace::text, and a standard library with C++20's time zones (GCC 13 or later).

#include <millrace/expr/function.hpp>

#include <memory>

namespace millrace {
namespace detail {

class time_zone {
 public:
  /// A name such as "Asia/Seoul", or an offset such as "+09:00".
  explicit time_zone(std::string_view name);

  datetime to_local(datetime utc) const;
  datetime to_utc(datetime local) const;

  std::uint64_t digest = 0;  // of its arguments, for a stream's definition

 private:
  struct history;
  std::shared_ptr<const history> history_;
};

template <bool ToLocal>
struct zone_shift {
  static constexpr std::string_view name = ToLocal ? "from_utc_timestamp" : "to_utc_timestamp";
  time_zone zone;
  datetime operator()(datetime time) const { return ToLocal ? zone.to_local(time) : zone.to_utc(time); }
};

}  // namespace detail

/// What the zone's clocks showed at that instant, ready for year, hour, date_format and the like.
template <expression When>
auto from_utc_timestamp(const When& when, std::string_view zone) {
  return detail::invoked(detail::zone_shift<true>{detail::time_zone(zone)}, when);
}

/// The instant at which the zone's clocks showed that time. Around a clock change the earlier offset counts.
template <expression When>
auto to_utc_timestamp(const When& when, std::string_view zone) {
  return detail::invoked(detail::zone_shift<false>{detail::time_zone(zone)}, when);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/text/impl/time_zones.ipp>
#endif
