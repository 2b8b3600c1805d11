// Numbers as spreadsheets write them: 1234.5, "1,234.5", 1.234,5, 1 234,5, 1.2E+03, 12 ms.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "history/csv/sheet.hpp"
#include "history/timeline.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

struct Numeral {
  bool negative = false;
  std::string digits;  ///< With its points and commas.
  std::string exponent;
  std::string unit;
};

std::optional<Numeral> split_numeral(std::string_view cell) {
  static const RE2 pattern(
      R"('?\pZ*([-+\x{2212}]?)([.,]?\d[\d.,]*(?:[\pZ'\x{2019}_]\d{3}[\d.,]*)*)([eE][-+]?\d+)?\pZ*(%|[\pL/]{0,6})\pZ*)");
  static const RE2 spacing(R"([^\d.,])");
  if (!cell.empty() && cell.find_first_not_of("0123456789") == std::string_view::npos) {
    return Numeral{.digits = std::string(cell)};
  }
  Numeral numeral;
  std::string sign;
  if (!RE2::FullMatch({cell.data(), cell.size()}, pattern, &sign, &numeral.digits, &numeral.exponent,
                      &numeral.unit)) {
    return std::nullopt;
  }
  RE2::GlobalReplace(&numeral.digits, spacing, "");
  numeral.negative = !sign.empty() && sign != "+";
  return numeral;
}

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// The decimal mark that this number proves to be in use, or 0.
char proven_mark(const Numeral& numeral) {
  const std::string& digits = numeral.digits;
  const auto first = digits.find_first_of(".,");
  const auto last = digits.find_last_of(".,");
  if (last == std::string::npos) {
    return 0;
  }
  if (first != last) {
    return digits[first] == digits[last] ? other_mark(digits[last]) : digits[last];
  }
  const bool may_group =
      digits.size() - last == 4 && last >= 1 && last <= 3 && digits[0] != '0' && numeral.exponent.empty();
  return may_group ? '\0' : digits[last];
}

std::optional<double> value_of(const Numeral& numeral, char mark) {
  const auto parts = split(numeral.digits, mark);
  const auto groups = split(parts[0], other_mark(mark));
  std::string text = numeral.negative ? "-0" : "0";
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const bool is_last = i + 1 == groups.size();  // India groups by two, but for the last three digits.
    if (i > 0 && groups[i].size() != 3 && (is_last || groups[i].size() != 2)) {
      return std::nullopt;
    }
    text += groups[i];
  }
  const auto value =
      parse_double(fmt::format("{}.{}0{}", text, parts.size() == 2 ? parts[1] : "", numeral.exponent));
  return parts.size() <= 2 ? value : std::nullopt;
}

using Numerals = std::vector<std::optional<Numeral>>;

Error bad_cell(const Sheet& sheet, std::size_t row, std::size_t column, std::string_view what,
               std::string_view cure) {
  return {sheet.position(sheet.rows[row]),
          fmt::format("{} in the column {} {}", excerpt(sheet.rows[row].cell(column)),
                      excerpt(sheet.headings.cell(column)), what),
          cure};
}

Numerals split_column(const Sheet& sheet, std::size_t column) {
  Numerals numerals(sheet.rows.size());
  std::optional<std::string> unit;
  for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
    const auto cell = sheet.rows[row].cell(column);
    numerals[row] = split_numeral(cell);
    if (!numerals[row] && !is_missing_value(cell)) {
      throw bad_cell(sheet, row, column, "is not a number", "leave the cell empty if the run has no value");
    }
    if (numerals[row] && std::exchange(unit, numerals[row]->unit).value_or(numerals[row]->unit) != unit) {
      throw bad_cell(sheet, row, column, "is in another unit than the cells above it",
                     "use one unit in a column");
    }
  }
  return numerals;
}

char proven_mark(const Numerals& numerals) {
  for (const auto& numeral : numerals) {
    if (const char mark = numeral ? proven_mark(*numeral) : '\0'; mark != 0) {
      return mark;
    }
  }
  return 0;
}

/// `mark` is 0 if nothing in the file shows which one it uses.
std::vector<double> read_column(const Sheet& sheet, std::size_t column, const Numerals& numerals, char mark) {
  // Where commas separate the cells, a point is a decimal point; so is one in every cell between tabs.
  const auto has_point = [](const auto& numeral) { return !numeral || contains(numeral->digits, "."); };
  const bool point_is_decimal =
      sheet.separator == ',' || (sheet.separator != ';' && std::ranges::all_of(numerals, has_point));
  std::vector<double> values(numerals.size(), missing);
  for (std::size_t row = 0; row < numerals.size(); ++row) {
    if (!numerals[row]) {
      continue;
    }
    if (mark == 0 &&
        numerals[row]->digits.find_first_of(point_is_decimal ? "," : ".,") != std::string::npos) {
      throw bad_cell(sheet, row, column, "is ambiguous: it may have a decimal mark or a thousands separator",
                     "save it without thousands separators, or with other than three decimals");
    }
    const auto value = value_of(*numerals[row], mark == 0 ? '.' : mark);
    if (!value) {
      throw bad_cell(sheet, row, column, "is not a number with the decimal mark of the other cells",
                     "write all numbers in one way");
    }
    if (*value != 0 && (std::abs(*value) < 1e-30 || std::abs(*value) > 1e30)) {
      throw bad_cell(sheet, row, column, "is out of range", "a measurement is 0, or from 1e-30 to 1e30");
    }
    values[row] = *value;
  }
  return values;
}

}  // namespace

bool is_missing_value(std::string_view cell) {
  static constexpr std::array<std::string_view, 13> words{
      "", "-", "--", "?", "na", "n/a", "n.a.", "nan", "null", "none", "\u2013", "\u2014", "\u00a0"};
  const bool is_formula_error =
      cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?') || cell == "#N/A");
  return is_formula_error || std::ranges::count(words, lower_case(cell)) > 0;
}

bool looks_numeric(std::string_view cell) {
  const auto numeral = split_numeral(cell);
  return numeral && (value_of(*numeral, '.') || value_of(*numeral, ','));
}

std::vector<std::vector<double>> read_numbers(const Sheet& sheet, const std::vector<std::size_t>& columns) {
  std::vector<Numerals> numerals;
  std::string marks;
  for (const std::size_t column : columns) {
    marks += proven_mark(numerals.emplace_back(split_column(sheet, column)));
  }
  char file_mark = 0;
  if (contains(marks, ".") != contains(marks, ",")) {
    file_mark = contains(marks, ".") ? '.' : ',';
  }
  std::vector<std::vector<double>> values;
  values.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    values.push_back(read_column(sheet, columns[i], numerals[i], marks[i] == 0 ? file_mark : marks[i]));
  }
  return values;
}

}  // namespace profgate::history
