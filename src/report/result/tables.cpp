#include "report/result/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

std::string runs_cell(const Total& total) {
  if (total.base_runs <= 1 && total.candidate_runs <= 1) {
    return {};
  }
  return total.base_runs == total.candidate_runs
             ? std::to_string(total.base_runs)
             : fmt::format("{}, {}", total.base_runs, total.candidate_runs);
}

Phrase verdict_cell(const SuiteRow& row, const Total& total) {
  const bool has_warning = std::ranges::any_of(row.findings, [&](const Finding* finding) {
    return finding->status == Status::warn && is_total(*finding) && finding->event == total.event;
  });
  if (total.limit.empty() && total.verdict == Verdict::inconclusive &&
      row.workload->verdict != total.verdict) {
    return {"no limit", Tone::dim};
  }
  if (has_warning && total.verdict == Verdict::pass) {
    return {std::string(name_of(Status::warn)), tone_of(Status::warn)};
  }
  if (total.accepted && total.verdict == Verdict::pass) {
    return {std::string(name_of(Status::accepted)), tone_of(Status::accepted)};
  }
  if (total.unproven && total.verdict == Verdict::pass) {
    return {total.interval && total.interval->low > 0 ? "near the limit" : "within noise", Tone::dim};
  }
  return {std::string(name_of(total.verdict)), tone_of(total.verdict)};
}

/// Allocations and the like are shown when they change, or have a limit.
bool is_idle_side_event(const Total& total) {
  return total.base == total.candidate && total.limit.empty() &&
         (total.event == startup_event_name || std::ranges::count(side_event_names, total.event) > 0);
}

struct RankedChange {
  double impact;
  const WorkloadResult* workload;
  const Breakdown* breakdown;
  const FunctionRow* row;
};

double row_growth(const FunctionRow& row) { return row.candidate.value_or(0) - row.base.value_or(0); }

void add_clear_changes(std::vector<RankedChange>& changes, const WorkloadResult& workload,
                       const Breakdown& breakdown) {
  constexpr double least_impact = 0.0005;
  const auto total = std::ranges::find(workload.totals, breakdown.event, &Total::event);
  if (total == workload.totals.end() || total->base <= 0) {
    return;
  }
  for (const FunctionRow& row : first_items(breakdown.rows, Breakdown::summary_rows)) {
    const double impact = row_growth(row) / total->base;
    const bool may_be_noise = row.interval && row.interval->low <= 0 && row.interval->high >= 0;
    if (std::abs(impact) >= least_impact && !may_be_noise) {
      changes.push_back({impact, &workload, &breakdown, &row});
    }
  }
}

}  // namespace

Table totals_table(std::span<const SuiteRow> rows, std::string_view noun) {
  Table table{.headings = {{std::string(noun)},
                           {"total"},
                           {"baseline", true},
                           {"candidate", true},
                           {"change", true},
                           {"likely range", true},
                           {"runs", true},
                           {"limit", true},
                           {"verdict"}}};
  for (const SuiteRow& row : rows) {
    for (const Total& total : row.workload->totals) {
      if (!is_idle_side_event(total)) {
        table.rows.push_back({{noun.empty() ? "" : workload_code(row.name, 60)},
                              {total_name(*row.workload, total)},
                              {format_amount(total.base, total.unit)},
                              {format_amount(total.candidate, total.unit)},
                              {format_change(total.base, total.candidate)},
                              {likely_range(total)},
                              {runs_cell(total)},
                              {clip(total.limit, 40)},
                              verdict_cell(row, total)});
      }
    }
  }
  table.drop_empty_columns();
  return table;
}

Table totals_table(const Result& result, std::size_t most) {
  const Suite suite(result);
  return is_suite(result) ? totals_table(suite.detailed(most), workload_noun(result))
                          : totals_table(suite.rows());
}

Table lines_table(const Finding& finding, std::size_t most, std::string_view source_url) {
  Table table{.headings = {
                  {"line"}, {"baseline", true}, {"candidate", true}, {"growth", true}, {"diff"}, {"source"}}};
  const std::string_view unit = line_unit(finding);
  for (const LineChange& line : first_items(finding.lines, most)) {
    table.rows.push_back({line.location.file.empty() ? Phrase{fmt::format("line {}", line.location.line)}
                                                     : place_phrase(line.location, source_url),
                          {format_amount(line.base, unit)},
                          {format_amount(line.candidate, unit)},
                          {signed_amount(line.candidate - line.base, unit)},
                          {line.edited ? "edited" : "", Tone::doubt},
                          {line.text.empty() ? "" : as_code(line.text)}});
  }
  table.drop_empty_columns();
  return table;
}

Table largest_changes(const Result& result, std::size_t most, std::string_view source_url) {
  std::vector<RankedChange> changes;
  for (const WorkloadResult& workload : result.workloads) {
    for (const Breakdown& breakdown : workload.breakdowns) {
      add_clear_changes(changes, workload, breakdown);
    }
  }
  std::ranges::stable_sort(changes, std::greater(), [](const RankedChange& c) { return std::abs(c.impact); });
  Table table{.headings = {{std::string(workload_noun(result))},
                           {"function"},
                           {"self"},
                           {"baseline", true},
                           {"candidate", true},
                           {"change", true},
                           {"of program", true},
                           {"source"}}};
  for (const auto& [impact, workload, breakdown, row] : first_items(changes, most)) {
    const std::string_view unit = breakdown->unit;
    table.rows.push_back({{is_suite(result) ? workload_code(workload->name, 60) : ""},
                          {function_code(row->function, 50)},
                          {event_words(breakdown->event)},
                          {row->base ? format_amount(*row->base, unit) : ""},
                          {row->candidate ? format_amount(*row->candidate, unit) : ""},
                          {row->candidate ? format_change(row->base.value_or(0), *row->candidate) : "gone"},
                          {format_change(impact)},
                          place_phrase(row->location, source_url)});
  }
  table.drop_empty_columns();
  return table;
}

}  // namespace profgate::report
