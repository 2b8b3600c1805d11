#include "history/csv/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

/// "a ""quoted"", cell",plain
class SheetCursor {
 public:
  SheetCursor(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  /// The line on which a quote opens and never closes; 0 if there is none.
  [[nodiscard]] std::size_t open_quote_line() const { return open_quote_line_; }

  SheetRow row() {
    SheetRow row{.line = line_};
    for (bool more = true; more; more = skip({&separator_, 1})) {
      row.cells.push_back(cell());
    }
    skip("\r");
    skip("\n");
    ++line_;
    while (!row.cells.empty() && row.cells.back().empty()) {
      row.cells.pop_back();
    }
    return row;
  }

 private:
  bool skip(std::string_view text) {
    const bool found = rest_.starts_with(text);
    rest_.remove_prefix(found ? text.size() : 0);
    return found;
  }

  std::string_view take_until(std::string_view stops) {
    const auto taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string cell() {
    std::string text;
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(' ')));
    for (bool quoted = skip("\""); quoted;) {
      text += take_until("\"");
      open_quote_line_ = skip("\"") ? 0 : line_;
      quoted = skip("\"");
      text += quoted ? "\"" : "";
    }
    line_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
    const std::array stops{separator_, '\r', '\n'};
    text += take_until({stops.data(), stops.size()});
    return std::string(trim(text));
  }

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
  std::size_t open_quote_line_ = 0;
};

/// A comma comes last, since it is also a decimal mark.
char find_separator(std::string_view text) {
  constexpr std::size_t sampled_rows = 50;
  for (const char separator : {'\t', ';', '|'}) {
    std::size_t rows = 0;
    std::size_t divided = 0;
    for (SheetCursor cursor(text, separator); !cursor.at_end() && rows < sampled_rows;) {
      const std::size_t cells = cursor.row().cells.size();
      rows += cells > 0 ? 1 : 0;
      divided += cells > 1 ? 1 : 0;
    }
    if (2 * divided > rows) {
      return separator;
    }
  }
  return ',';
}

std::size_t filled_cells(const SheetRow& row) {
  return row.cells.size() - static_cast<std::size_t>(std::ranges::count_if(row.cells, is_missing_value));
}

/// The fullest row above the first figures, as titles and notes above it are shorter.
std::optional<std::size_t> find_headings(const std::vector<SheetRow>& rows) {
  std::optional<std::size_t> best;
  std::pair<std::size_t, bool> best_rank;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& cells = rows[i].cells;
    const bool has_label =
        std::ranges::any_of(cells, [](const auto& cell) { return !label_kind(cell).empty(); });
    if (has_label || std::ranges::none_of(cells, looks_numeric)) {
      const std::pair rank(filled_cells(rows[i]), has_label);
      best = rank >= best_rank ? i : best;
      best_rank = std::max(best_rank, rank);
    } else if (cells.size() >= rows[(i + rows.size()) / 2].cells.size()) {
      break;
    }
  }
  return best;
}

}  // namespace

std::string label_kind(std::string_view heading) {
  static constexpr std::array<std::string_view, 8> labels{"index",  "time", "date",    "timestamp",
                                                          "commit", "tag",  "machine", "compiler"};
  static constexpr std::array<std::string_view, 7> commits{"sha",      "revision", "commitsha", "commithash",
                                                           "commitid", "gitsha",   "gitcommit"};
  std::string lower = lower_case(heading);
  std::erase_if(lower, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  if (std::ranges::count(commits, lower) > 0) {
    return "commit";
  }
  return std::ranges::count(labels, lower) > 0 ? lower : "";
}

Sheet read_sheet(const Input& input) {
  constexpr std::string_view shape =
      "the first row names the columns, as in 'date,commit,parse_ms', and each further row is a run";
  if (contains(input.content(), {"\0", 1})) {
    throw Error({.file = input.name()}, "this is not a CSV file",
                "save a spreadsheet as CSV; for a history store, name its folder");
  }
  Sheet sheet{.file = input.name(), .separator = find_separator(input.content())};
  SheetCursor cursor(input.content(), sheet.separator);
  while (!cursor.at_end()) {
    if (SheetRow row = cursor.row(); !row.cells.empty() && !(row.cell(0).starts_with("# "))) {
      sheet.rows.push_back(std::move(row));
    }
  }
  if (cursor.open_quote_line() != 0) {
    throw Error({.file = sheet.file, .line = cursor.open_quote_line()}, "a quote is never closed",
                "was the file cut short?");
  }
  const auto headings = find_headings(sheet.rows);
  if (!headings || *headings + 1 == sheet.rows.size()) {
    throw Error({.file = sheet.file}, "found no headings with rows of figures below them", shape);
  }
  sheet.headings = std::move(sheet.rows[*headings]);
  sheet.rows.erase(sheet.rows.begin(), sheet.rows.begin() + static_cast<std::ptrdiff_t>(*headings + 1));
  std::erase_if(sheet.rows, [&](const SheetRow& row) { return row.cells == sheet.headings.cells; });
  for (const SheetRow& row : sheet.rows) {
    if (row.cells.size() > sheet.headings.cells.size()) {
      throw Error(sheet.position(row),
                  fmt::format("this row has {} cells, and line {} has headings for {}", row.cells.size(),
                              sheet.headings.line, sheet.headings.cells.size()),
                  "give every column a heading, and put quotes around a number with a comma in it");
    }
  }
  return sheet;
}

}  // namespace profgate::history
