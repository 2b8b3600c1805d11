// Dates as spreadsheets write them: 2026-03-14, 14.03.2026, 3/14/26 2:05 PM, 14-Mar-26, March 14, 2026.
#include "profgate/util/dates.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "history/csv/sheet.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

/// From 1; 0 if it is not a month's English name.
int month_number(std::string_view name) {
  constexpr std::string_view months = "jan feb mar apr may jun jul aug sep oct nov dec ";
  const auto at = name.size() < 3 ? std::string_view::npos : months.find(lower_case(name.substr(0, 3)) + " ");
  return at == std::string_view::npos ? 0 : static_cast<int>(at / 4 + 1);
}

/// Days since 1899 as a spreadsheet counts them, YYYYMMDD, or seconds or milliseconds since 1970.
std::optional<std::int64_t> numbered_date(std::string_view cell) {
  const double number = parse_double(cell).value_or(0);
  if (number >= 30'000 && number < 80'000) {
    return static_cast<std::int64_t>((number - 25'569) * seconds_per_day);
  }
  if (number >= 1e7 && number < 1e8) {
    const auto digits = static_cast<int>(number);
    return start_of_day(digits / 10'000, digits / 100 % 100, digits % 100);
  }
  const double seconds = number >= 1e12 ? number / 1000 : number;
  return seconds >= 1e9 && seconds < 4e9 ? std::optional(static_cast<std::int64_t>(seconds)) : std::nullopt;
}

std::optional<std::int64_t> written_date(std::string_view cell, bool day_first) {
  static const RE2 pattern(
      R"((?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-./ ]) ?)"
      R"((\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?,?[-./ ] ?(\d{1,4})(?:(?:T|,? +)(.+))?)");
  std::string first;
  std::string mark;
  std::string second;
  int third = 0;
  std::string rest;
  if (!RE2::FullMatch({cell.data(), cell.size()}, pattern, &first, &mark, &second, &third, &rest)) {
    return std::nullopt;
  }
  const auto number = [](const std::string& part) {
    return is_digit(part[0]) ? static_cast<int>(parse_u64(part).value_or(0)) : month_number(part);
  };
  const int year = third < 100 ? 1970 + (third + 30) % 100 : third;
  std::optional<std::int64_t> day;
  if (is_digit(first[0]) && first.size() == 4) {
    day = start_of_day(number(first), number(second), third);
  } else if (is_digit(first[0]) && (day_first || mark == "." || !is_digit(second[0]))) {
    day = start_of_day(year, number(second), number(first));
  } else {
    day = start_of_day(year, number(first), number(second));
  }
  const auto time = parse_time_of_day(rest);
  return day && time ? std::optional(std::clamp<std::int64_t>(*day + *time, 0, latest_moment)) : std::nullopt;
}

/// The moments of the rows up to the first that has none.
std::vector<std::int64_t> leading_dates(const Sheet& sheet, std::size_t column, bool day_first) {
  std::vector<std::int64_t> dates;
  for (const SheetRow& row : sheet.rows) {
    auto date = written_date(row.cell(column), day_first);
    date = date ? date : numbered_date(row.cell(column));
    if (!date) {
      break;
    }
    dates.push_back(*date);
  }
  return dates;
}

}  // namespace

bool looks_like_date(std::string_view cell) { return written_date(cell, true) || written_date(cell, false); }

std::optional<std::vector<std::int64_t>> read_dates(const Sheet& sheet, std::size_t column) {
  const auto day_first = leading_dates(sheet, column, true);
  const auto month_first = leading_dates(sheet, column, false);
  const auto& dates = day_first.size() >= month_first.size() ? day_first : month_first;
  const auto bad_date = [&](std::size_t row, std::string_view what) {
    return Error(sheet.position(sheet.rows[row]),
                 fmt::format("{} {}", excerpt(sheet.rows[row].cell(column)), what),
                 "write every row's date as 2026-03-14");
  };
  if (dates.size() < sheet.rows.size()) {
    // A column named "time" may also hold times of day, or durations; "date" may not.
    const bool has_dates = std::ranges::any_of(
        sheet.rows, [&](const SheetRow& row) { return looks_like_date(row.cell(column)); });
    if (has_dates || label_kind(sheet.headings.cell(column)) == "date") {
      throw bad_date(dates.size(), "is not a date like those of the other rows");
    }
    return std::nullopt;
  }
  if (day_first.size() == month_first.size() && day_first != month_first) {
    const auto row = std::ranges::mismatch(day_first, month_first).in1 - day_first.begin();
    throw bad_date(static_cast<std::size_t>(row),
                   "is an ambiguous date: the day or the month may come first");
  }
  return dates;
}

}  // namespace profgate::history
