// date,commit,parse_ms,render_ms
// 2026-03-14,9fceb02,12.5,40.1
#include "history/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "history/csv/sheet.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

using LabelColumns = std::map<std::string, std::size_t, std::less<>>;

/// A spreadsheet's sum or average below the runs would look like a step.
void drop_summary_rows(Sheet& sheet, Timeline& timeline) {
  const std::set<std::string> words{"total", "totals", "grand total", "sum", "average",
                                    "mean",  "median", "min",         "max"};
  while (sheet.rows.size() > 1 && words.contains(lower_case(sheet.rows.back().cell(0)))) {
    timeline.warnings.push_back(fmt::format("line {} ({}) is not a run, and is left out",
                                            sheet.rows.back().line, as_code(sheet.rows.back().cell(0))));
    sheet.rows.pop_back();
  }
}

/// Mostly numbers; the others are then mistakes.
bool is_numeric_column(const Sheet& sheet, std::size_t column) {
  std::size_t numbers = 0;
  std::size_t words = 0;
  for (const SheetRow& row : sheet.rows) {
    if (!is_missing_value(row.cell(column))) {
      ++(looks_numeric(row.cell(column)) ? numbers : words);
    }
  }
  return numbers > words;
}

std::vector<RunLabel> read_labels(const Sheet& sheet, const LabelColumns& columns) {
  std::optional<std::vector<std::int64_t>> dates;
  for (const char* kind : {"date", "timestamp", "time", "other date"}) {
    if (const auto column = columns.find(kind); !dates && column != columns.end()) {
      dates = read_dates(sheet, column->second);
    }
  }
  std::vector<RunLabel> labels;
  for (const SheetRow& row : sheet.rows) {
    const auto text = [&](std::string_view kind) {
      const auto column = columns.find(kind);
      return std::string(column == columns.end() ? "" : row.cell(column->second));
    };
    RunLabel label{.machine = text("machine"), .compiler = text("compiler"), .commit = text("commit")};
    if (dates) {
      label.date = std::clamp<std::int64_t>(
          (*dates)[labels.size()] + parse_time_of_day(text("time")).value_or(0), 0, latest_moment);
    }
    if (!text("tag").empty()) {
      label.tags.push_back(text("tag"));
    }
    labels.push_back(std::move(label));
  }
  return labels;
}

/// The rows by date, or else by index, or else as they stand. Ties in a newest-first file are reversed too.
std::vector<std::size_t> oldest_first(const Sheet& sheet, const LabelColumns& columns,
                                      std::span<const RunLabel> labels) {
  std::vector<std::size_t> order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::int64_t> keys;
  for (const std::size_t row : order) {
    const auto index =
        columns.contains("index") ? parse_i64(sheet.rows[row].cell(columns.at("index"))) : std::nullopt;
    if (!labels[row].date && !index) {
      return order;
    }
    keys.push_back(labels[row].date ? *labels[row].date : *index);
  }
  if (keys.front() > keys.back()) {
    std::ranges::reverse(order);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return keys[row]; });
  return order;
}

}  // namespace

Timeline read_csv_timeline(const std::string& path) {
  Timeline timeline;
  Sheet sheet = read_sheet(Input::open(path));
  drop_summary_rows(sheet, timeline);
  constexpr std::size_t most_cells = 20'000'000;
  if (sheet.rows.size() * sheet.headings.cells.size() > most_cells) {
    throw Error({.file = sheet.file}, "the table has more than 20 million cells",
                "split it into several files");
  }
  LabelColumns label_columns;
  std::vector<std::size_t> columns;
  std::set<std::string_view> seen;
  for (std::size_t column = 0; column < sheet.headings.cells.size(); ++column) {
    const auto heading = sheet.headings.cell(column);
    if (const std::string kind = label_kind(heading); !kind.empty()) {
      label_columns.emplace(kind, column);
    } else if (!heading.empty() && is_numeric_column(sheet, column)) {
      columns.push_back(column);
      if (!seen.insert(heading).second) {
        throw Error(sheet.position(sheet.headings), "two columns are named " + excerpt(heading),
                    "rename one");
      }
    } else if (looks_like_date(sheet.rows.front().cell(column))) {
      label_columns.emplace("other date", column);
    }
  }
  if (columns.empty()) {
    throw Error(sheet.position(sheet.headings), "no column holds measurements",
                "index, time, date and commit only label the rows; a column of durations needs another name");
  }

  const auto labels = read_labels(sheet, label_columns);
  const auto order = oldest_first(sheet, label_columns, labels);
  const auto values = read_numbers(sheet, columns);
  std::ranges::transform(order, std::back_inserter(timeline.runs),
                         [&](std::size_t row) { return labels[row]; });
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string name(sheet.headings.cell(columns[i]));
    Quantity& column = timeline.quantities.emplace_back(Quantity{.name = name, .event = name});
    std::ranges::transform(order, std::back_inserter(column.total),
                           [&](std::size_t row) { return values[i][row]; });
  }
  if (const auto time = label_columns.find("time");
      time != label_columns.end() && !labels.front().date && is_numeric_column(sheet, time->second)) {
    timeline.warnings.emplace_back(
        "the column `time` only labels the rows; rename it if it is a measurement");
  }
  return timeline;
}

}  // namespace profgate::history
