#include <millrace/app/app.hpp>
#include <millrace/app/timetable.hpp>

#include "support/entries.hpp"

namespace {

datetime utc(std::string_view spelling) { return detail::parse_time(spelling, {}).value; }

std::string next_times(const cron& schedule, std::string_view start, int count) {
  std::string all;
  for (datetime time = utc(start); count-- > 0;)
    all += detail::display(time = schedule.next_after(time)).substr(5, 11) + " ";
  return all;
}

}  // namespace

TEST_CASE("cron's lists, ranges, steps and names") {
  CHECK(next_times(cron("*/20 9,17 * * *"), "2025-03-04 09:20", 3) == "03-04T09:40 03-04T17:00 03-04T17:20 ");
  CHECK(next_times(cron("0 0 13 * fri"), "2025-03-01", 3) == "03-07T00:00 03-13T00:00 03-14T00:00 ");
  CHECK(next_times(cron("0 0 * Feb-Mar 7"), "2025-03-25", 2) == "03-30T00:00 02-01T00:00 ");
  CHECK_FAILS(cron("60 * * * *"), "the minute is");
  CHECK_FAILS(cron("* * * *"), "the weekday is");
  CHECK_FAILS(cron("0 0 30 2 *"), "never comes");
}

TEST_CASE("clock changes neither skip nor double a run") {
  // Paris went from 02:00 to 03:00 on 30 March 2025, and from 03:00 back to 02:00 on 26 October.
  const cron nightly("30 2 * * *", "Europe/Paris");
  CHECK(next_times(nightly, "2025-03-29", 3) == "03-29T01:30 03-30T01:30 03-31T00:30 ");
  CHECK(next_times(nightly, "2025-10-25", 3) == "10-25T00:30 10-26T00:30 10-27T01:30 ");
  const cron hourly("30 * * * *", "Europe/Paris");
  CHECK(next_times(hourly, "2025-03-30", 3) == "03-30T00:30 03-30T01:30 03-30T02:30 ");
  CHECK(next_times(hourly, "2025-10-26", 3) == "10-26T00:30 10-26T01:30 10-26T02:30 ");
}

TEST_CASE("due jobs run once, in the order of their objects, whatever fails") {
  const auto copying = [](std::string name, job_options options, const char* from, const char* to) {
    return detail::job_entry{
        std::move(options), std::move(name), {}, [=](const lake& home) -> std::unique_ptr<detail::any_job> {
          const auto work = input(home.dlo<Entry>(from))
                            | output(home.dlo(to), primary_key("Key"_col), write_mode::replace);
          return std::make_unique<detail::job_of_type<std::remove_cvref_t<decltype(work.plan())>>>(work);
        }};
  };
  const job_options hourly{.schedule = cron("0 * * * *")};
  std::vector entries{copying("second", hourly, "B", "C"), copying("follower", {.after = "first"}, "X", "Y"),
                      copying("first", hourly, "A", "B")};
  const lake home = lake::temporary();
  const detail::job_set jobs(entries, home);
  detail::timetable table(jobs, [](const std::string&) { return utc("2025-01-01 08:00"); });
  const auto runs_at = [&](std::string_view time, bool succeeds) {
    std::string ran;
    table.run_due(
        [&] { return utc(time); },
        [&](const detail::ready_job& job, const std::string&) { return ran += job.name() + " ", succeeds; });
    return ran;
  };
  CHECK(runs_at("2025-01-01 08:59", true).empty());
  CHECK(runs_at("2025-01-01 13:30", true) == "first second follower ");
  CHECK(runs_at("2025-01-01 13:31", true).empty());
  CHECK(runs_at("2025-01-01 12:30", true).empty());
  CHECK(runs_at("2025-01-01 14:00", false) == "first second ");

  std::vector circle{copying("a", {}, "A", "B"), copying("b", {}, "B", "A")};
  CHECK_FAILS(detail::job_set(circle, home), "in a circle");
}
