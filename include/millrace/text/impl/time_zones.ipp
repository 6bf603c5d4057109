#pragma once

#include <millrace/record/parse.hpp>
#include <millrace/text/time_zones.hpp>

#include <map>
#include <mutex>

namespace millrace::detail {

/// The standard library takes microseconds for each lookup, so the usual years are tabulated: for each span
/// of 2^41 microseconds (25 days), the first period that reaches into it.
struct time_zone::history {
  static constexpr datetime first = date(std::chrono::year{1900} / 1 / 1);
  static constexpr datetime last = date(std::chrono::year{2100} / 1 / 1);
  static constexpr int span_bits = 41;

  struct period {
    datetime end;
    std::chrono::seconds offset;
  };

  const std::chrono::time_zone* zone = nullptr;  // none for a fixed offset
  std::chrono::minutes fixed{};
  std::vector<period> periods;
  std::vector<std::uint32_t> first_period;

  explicit history(std::string_view name) {
    if (text_reader reader(name); reader.take_offset(fixed) && reader.at_end()) return;
    try {
      zone = std::chrono::locate_zone(name);
    } catch (const std::runtime_error&) {
      fail({in_quotes(name), " is not a time zone such as \"Europe/Paris\" or \"+05:30\""});
    }
    for (datetime at = first; at < last; at = periods.back().end) {
      const std::chrono::sys_info info = zone->get_info(at);
      periods.push_back({std::min(info.end, std::chrono::floor<std::chrono::seconds>(last)), info.offset});
      first_period.resize(span_of(periods.back().end) + 1, static_cast<std::uint32_t>(periods.size() - 1));
    }
  }

  static std::size_t span_of(datetime time) {
    return static_cast<std::size_t>((time - first).count()) >> span_bits;
  }

  std::chrono::seconds offset_at(datetime utc) const {
    if (zone == nullptr) return fixed;
    if (utc < first || utc >= last) return zone->get_info(utc).offset;
    const period* found = &periods[first_period[span_of(utc)]];
    while (found->end <= utc) ++found;
    return found->offset;
  }
};

MILLRACE_DEFINE time_zone::time_zone(std::string_view name) : digest(hash_text(name)) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const history>, std::less<>> known;
  const std::scoped_lock lock(mutex);
  const auto found = known.find(name);
  history_ = found != known.end() ? found->second
                                  : known.emplace(name, std::make_shared<const history>(name)).first->second;
}

MILLRACE_DEFINE datetime time_zone::to_local(datetime utc) const { return utc + history_->offset_at(utc); }

MILLRACE_DEFINE datetime time_zone::to_utc(datetime local) const {
  const std::chrono::seconds before = history_->offset_at(local - std::chrono::days(1));
  const std::chrono::seconds after = history_->offset_at(local - before);
  const bool is_past_change = after != before && history_->offset_at(local - after) == after;
  return local - (is_past_change ? after : before);
}

}  // namespace millrace::detail
