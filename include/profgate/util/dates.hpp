// Moments in time, as seconds since 1970 in UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace profgate {

inline constexpr std::int64_t seconds_per_day = 86'400;
/// The last second of the year 9999.
inline constexpr std::int64_t latest_moment = 253'402'300'799;

/// The start of that day, if the calendar has it and it is not before 1970.
[[nodiscard]] std::optional<std::int64_t> start_of_day(int year, int month, int day);
/// The seconds from midnight UTC to "14:05", "2:05:09 PM" or "14:05:09.5+02:00". Empty text is midnight.
[[nodiscard]] std::optional<std::int64_t> parse_time_of_day(std::string_view text);
/// "2026-03-14", optionally followed by "T" or a space and a time of day.
[[nodiscard]] std::optional<std::int64_t> parse_moment(std::string_view text);
/// Exactly "2026-03-14".
[[nodiscard]] bool is_date(std::string_view text);

/// "2026-03-14T02:00:00Z"
[[nodiscard]] std::string format_moment(std::int64_t moment);
/// "2026-03-14"
[[nodiscard]] std::string format_day(std::int64_t moment);
[[nodiscard]] std::int64_t current_moment();
[[nodiscard]] inline std::string current_date() { return format_day(current_moment()); }

}  // namespace profgate
