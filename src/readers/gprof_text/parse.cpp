// Finds the reports in a text, whatever surrounds them, and collects their tables.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/line_cursor.hpp"
#include "readers/gprof_text/graph.hpp"
#include "readers/gprof_text/lines.hpp"
#include "readers/gprof_text/report.hpp"

namespace profgate::readers::gprof_text {
namespace {

/// Calls `visit` with each line and whether it is the last, until it returns false.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  LineCursor lines(text, {}, LineCursor::InnerCr::may_be_text);
  for (std::string_view line; lines.next(line) && visit(line, lines.rest().empty());) {
  }
}

std::optional<double> positive_amount(std::string_view word) {
  std::string text(word.substr(0, word.find('%')));
  std::ranges::replace(text, ',', '.');
  const auto value = parse_double(text);
  return value && *value > 1e-18 && *value < 1e18 ? value : std::nullopt;
}

/// The lines above a table, which come before it is known whether the table starts another report.
struct Preamble {
  std::optional<double> sample_period;
  std::optional<double> graph_total;
  std::optional<double> sample_percent;
  bool cumulative = false;  ///< The first line of a flat profile's header.

  void read(std::string_view line) {
    cumulative = cumulative || after_words(line, {"cumulative", "self"}).has_value();
    if (auto period = after_words(line, {"Each", "sample", "counts", "as"})) {
      sample_period = positive_amount(period->word());
    } else if (const auto granularity = after_words(line, {"granularity:"})) {
      if (auto share = after_words(granularity->rest(), {"for"})) {
        sample_percent = positive_amount(share->word());
        graph_total = share->word() == "of" ? positive_amount(share->word()) : std::nullopt;
      }
    }
  }
};

class Parser {
 public:
  Parser(std::string_view file, std::size_t wanted, std::size_t expected_names)
      : file_(file), wanted_(std::max<std::size_t>(wanted, 1)), expected_names_(expected_names) {}

  void read(std::string_view line, bool is_last) {
    ++line_;
    if (!read_line(line, is_last) && contains(line, "name") &&
        (contains(line, "/call") || contains(line, "called"))) {
      // It may be a header with its whole table run together.
      for_each_line(unfolded_.emplace_back(unfold(line)), [&](std::string_view row, bool is_last_row) {
        read_line(row, is_last && is_last_row);
        return true;
      });
    }
  }

  [[nodiscard]] bool has_rows() const { return !report_.rows.empty() || graph_.has_entries(); }
  /// The first line of each report.
  [[nodiscard]] const std::vector<std::size_t>& starts() const { return starts_; }

  Report finish() {
    end_report();
    return std::move(chosen_);
  }

 private:
  enum class Section { prose, flat, graph, index };

  /// False for a line that is no part of a table.
  bool read_line(std::string_view line, bool is_last) {
    const Fields fields = margin_.fields_of(line);
    if (section_ == Section::graph && graph_.read_line(fields)) {
      return true;
    }
    if (section_ == Section::flat && read_flat_line(fields, is_last)) {
      return true;
    }
    if (section_ == Section::index && fields.rest().find_first_of("[(") == 0) {
      graph_.read_index_line(fields.rest());
      return true;
    }
    const auto header = parse_header(line);
    preamble_.read(line);
    if (header) {
      start_table(*header);
    } else if (const auto rest = after_words(line, {"Index", "by", "function", "name"});
               rest && rest->at_end()) {
      section_ = Section::index;
    }
    return header.has_value();
  }

  void start_table(const Header& header) {
    margin_ = header.margin;
    section_ = header.is_flat ? Section::flat : Section::graph;
    text_after_row_ = 0;
    unit_ = header.unit;
    // The last line of a header alone may be a stray quotation, so its table starts at its first row.
    table_is_open_ = false;
    if (!header.is_flat || preamble_.cumulative) {
      open_table();
    }
  }

  void open_table() {
    const bool is_flat = section_ == Section::flat;
    if (starts_.empty() || (is_flat ? report_.has_flat : report_.has_graph)) {
      end_report();
      starts_.push_back(line_);
      report_.strings.reserve(starts_.size() == wanted_ ? expected_names_ : 0);
    }
    (is_flat ? report_.has_flat : report_.has_graph) = true;
    table_is_open_ = true;
    if (is_flat) {
      report_.unit = printable(unit_);
      report_.sample_period = preamble_.sample_period;
    }
    if (preamble_.graph_total) {
      report_.graph_total = preamble_.graph_total;
      report_.sample_percent = preamble_.sample_percent;
    }
    preamble_ = {};
  }

  void end_report() {
    graph_.finish();
    if (!starts_.empty() && starts_.size() == wanted_) {
      chosen_ = std::move(report_);
    }
    report_ = {};
  }

  bool read_flat_line(Fields fields, bool is_last) {
    const auto line = parse_flat_line(fields);
    if (!line) {
      return read_other_flat_line(fields, is_last);
    }
    if (!table_is_open_) {
      open_table();
    }
    if (text_after_row_ != 0 && !report_.rows.empty()) {
      // Rows quoted in the text below a table do not carry its running total on.
      const double gained = line->cumulative.value() - report_.rows.back().cumulative;
      const bool continues = line->self.value() == 0
                                 ? gained >= 0
                                 : gained > 0 && line->cumulative.value() != line->self.value();
      if (report_.first_stray_line == 0) {
        report_.first_stray_line = continues ? text_after_row_ : line_;
      }
      if (!continues) {
        return true;
      }
    }
    text_after_row_ = 0;
    const bool was_called = line->count && line->count->calls != 0;
    report_.percent_step = std::max(report_.percent_step, 1 / line->percent.scale);
    report_.rows.push_back({.label = report_.intern(line->name.label),
                            .index = line->name.index,
                            .percent = line->percent.value(),
                            .cumulative = line->cumulative.value(),
                            .self = line->self.value(),
                            .calls = was_called ? report_.checked(line->count->calls) : unknown_calls});
    return true;
  }

  bool read_other_flat_line(Fields fields, bool is_last) {
    const auto text = fields.text();
    const auto first = fields.figure();
    if (first && first->has_decimals() && table_is_open_ && text_after_row_ == 0) {
      if (!is_last && fields.figure()) {
        throw Error({.file = file_, .line = line_},
                    fmt::format("expected a row of the flat profile, found {}", excerpt(text)),
                    "a row is three figures, then the calls and two more figures or none of these, then the "
                    "name; mend it, or run gprof again");
      }
      report_.ends_mid_row = is_last;
    }
    // Embedded gprof prints a multiplier under the unit: "(K)  (K)".
    if (table_is_open_ && report_.rows.empty() && text.size() > 2 && text[0] == '(' && text[2] == ')') {
      report_.unit = printable(text.substr(1, 1)) + printable(unit_);
    }
    const bool is_filler = text.empty() || text.starts_with("---") || (first && fields.at_end());
    text_after_row_ = is_filler || text_after_row_ != 0 ? text_after_row_ : line_;
    return is_filler;
  }

  std::string_view file_;
  std::size_t wanted_;
  std::size_t expected_names_;
  std::size_t line_ = 0;
  std::vector<std::size_t> starts_;
  Report chosen_;
  Report report_;
  GraphReader graph_{report_};
  std::deque<std::string> unfolded_;

  Section section_ = Section::prose;
  Margin margin_;
  Preamble preamble_;
  std::string unit_;
  bool table_is_open_ = false;
  std::size_t text_after_row_ = 0;  ///< The first line of text since the flat profile's last row, or 0.
};

}  // namespace

bool holds_report(std::string_view text) {
  if (Fields start(text.substr(0, 200)); start.word() == "Flat" && start.word() == "profile:") {
    return true;
  }
  constexpr std::size_t longest_preface = std::size_t{4} << 20U;
  text = text.substr(0, longest_preface);
  if (text.empty() || text.substr(0, 256).find('\0') != std::string_view::npos ||
      !(has_text(text, "/call") || has_text(text, "called"))) {
    return false;
  }
  Parser parser({}, 1, 0);
  try {
    for_each_line(text, [&](std::string_view line, bool is_last) {
      parser.read(line, is_last);
      return !parser.has_rows();
    });
  } catch (const Error&) {
    return true;  // A damaged row: reading the file will say so.
  }
  return parser.has_rows() || (!parser.starts().empty() && has_text(text, "\n no time accumulated"));
}

Report parse_report(const Input& file, std::size_t wanted) {
  constexpr std::ptrdiff_t release_step = std::ptrdiff_t{4} << 20U;
  constexpr std::size_t usual_bytes_per_name = 1000;
  Parser parser(file.name(), wanted, file.content().size() / usual_bytes_per_name);
  const char* released = file.content().begin();
  for_each_line(file.content(), [&](std::string_view line, bool is_last) {
    if (line.begin() - released > release_step) {
      file.release({std::exchange(released, line.begin()), line.begin()});
    }
    parser.read(line, is_last);
    return true;
  });
  Report report = parser.finish();
  const auto& starts = parser.starts();
  if (starts.empty()) {
    throw Error({.file = file.name()}, "starts like a gprof report, but has no table header in English",
                "was it cut short? Write it again with `LC_ALL=C gprof PROGRAM gmon.out`");
  }
  if (wanted > starts.size() || (wanted == 0 && starts.size() > 1)) {
    const auto holds = "holds " + count_of(static_cast<double>(starts.size()), "gprof report");
    throw Error(
        {.file = file.name()},
        wanted == 0 ? fmt::format("{}; the second starts at line {}", holds, starts[1])
                    : fmt::format("{}, so there is no #{}", holds, wanted),
        fmt::format("choose one by its number, as in {}; for repeated runs, give each a file of its own",
                    as_code(fmt::format("{}#{}", file.name(), std::min<std::size_t>(starts.size(), 2)))));
  }
  return report;
}

}  // namespace profgate::readers::gprof_text
