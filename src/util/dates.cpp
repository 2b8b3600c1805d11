#include "profgate/util/dates.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <chrono>

#include "profgate/util/text.hpp"

namespace profgate {

std::optional<std::int64_t> start_of_day(int year, int month, int day) {
  if (year < 1970 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) {
    return std::nullopt;
  }
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) {
    return std::nullopt;
  }
  return std::chrono::sys_days(date).time_since_epoch().count() * seconds_per_day;
}

std::optional<std::int64_t> parse_time_of_day(std::string_view text) {
  static const RE2 pattern(
      R"((?i)(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?[\s\pZ]*(?:([ap])m)?\s*(?:z|utc|gmt)?(?:([+-]\d\d):?(\d\d)?)?)");
  if (text.empty()) {
    return 0;
  }
  int hour = 0;
  int minute = 0;
  std::string second;
  std::string half;
  std::string zone_hours;
  std::string zone_minutes;
  if (!RE2::FullMatch({text.data(), text.size()}, pattern, &hour, &minute, &second, &half, &zone_hours,
                      &zone_minutes) ||
      hour > (half.empty() ? 23 : 12)) {
    return std::nullopt;
  }
  if (!half.empty()) {
    hour = hour % 12 + (half == "p" || half == "P" ? 12 : 0);
  }
  const auto number = [](std::string_view digits) { return parse_i64(digits).value_or(0); };
  const std::int64_t zone = zone_hours.empty() ? 0 : number(zone_hours.substr(1)) * 60 + number(zone_minutes);
  return (hour * 60 + minute + (zone_hours.starts_with('-') ? zone : -zone)) * 60 + number(second);
}

std::optional<std::int64_t> parse_moment(std::string_view text) {
  static const RE2 pattern(R"((\d{4})-(\d\d)-(\d\d)(?:[T ](.+))?)");
  int year = 0;
  int month = 0;
  int day = 0;
  std::string rest;
  if (!RE2::FullMatch({text.data(), text.size()}, pattern, &year, &month, &day, &rest)) {
    return std::nullopt;
  }
  const auto start = start_of_day(year, month, day);
  const auto time = parse_time_of_day(rest);
  if (!start || !time || *start + *time < 0 || *start + *time > latest_moment) {
    return std::nullopt;
  }
  return *start + *time;
}

bool is_date(std::string_view text) { return text.size() == 10 && parse_moment(text); }

std::string format_day(std::int64_t moment) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(moment / seconds_per_day))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string format_moment(std::int64_t moment) {
  const std::int64_t second = moment % seconds_per_day;
  return fmt::format("{}T{:02}:{:02}:{:02}Z", format_day(moment), second / 3600, second / 60 % 60,
                     second % 60);
}

std::int64_t current_moment() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now())
      .time_since_epoch()
      .count();
}

}  // namespace profgate
