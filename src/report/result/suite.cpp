#include "report/result/suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/result/headline.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

/// Failures rank by the growth that is proven, as for the headline, whose workload thus comes first.
double ranked_growth(const SuiteRow& row) {
  const Total& total = *row.total;
  const double growth =
      row.standing == Standing::fail && total.interval ? total.interval->low : total.candidate - total.base;
  if (total.base > 0) {
    return growth / total.base;
  }
  return growth > 0 ? HUGE_VAL : 0;
}

const Total& deciding_total(const WorkloadResult& workload, std::span<const Finding* const> findings) {
  const Finding* finding = deciding_finding(findings, workload.verdict);
  const auto found = std::ranges::find_if(workload.totals, [&](const Total& total) {
    return finding != nullptr && total.event == finding->event &&
           (!is_total(*finding) || total.base == finding->base);
  });
  return found == workload.totals.end() ? workload.totals.front() : *found;
}

Standing standing_of(const WorkloadResult& workload, const std::vector<const Finding*>& findings) {
  const auto has = [&](Status status) { return std::ranges::count(findings, status, &Finding::status) > 0; };
  const Total& total = workload.totals.front();
  if (workload.verdict != Verdict::pass) {
    return workload.verdict == Verdict::fail ? Standing::fail : Standing::inconclusive;
  }
  if (has(Status::warn) || has(Status::accepted)) {
    return has(Status::warn) ? Standing::warn : Standing::accepted;
  }
  const bool has_moved = moved_clearly({total.base, total.candidate}, total.interval);
  if (has(Status::improved) && has_moved && total.candidate < total.base) {
    return Standing::improved;
  }
  return has_moved || workload.edited ? Standing::changed : Standing::unchanged;
}

/// Beside a count, the time that it stands for.
std::string time_beside(const SuiteRow& row) {
  const auto time = std::ranges::find(row.workload->totals, "cpu_time", &Total::event);
  return time == row.workload->totals.end() || row.total->unit == "seconds"
             ? ""
             : fmt::format("{} ({})", format_amount(time->candidate, time->unit),
                           format_change(time->base, time->candidate));
}

/// The culprit, and the first total with a finding that the row does not show.
std::string remark_on(const SuiteRow& row) {
  std::vector<std::string> remarks;
  if (!row.findings.empty() && !row.findings.front()->function.empty()) {
    remarks.push_back(function_code(row.findings.front()->function, 40));
  }
  const auto unshown = std::ranges::find_if(row.findings, [&](const Finding* one) {
    return is_total(*one) && one->event != row.total->event &&
           (one->event != "cpu_time" || time_beside(row).empty());
  });
  if (unshown != row.findings.end()) {
    const Finding& total = **unshown;
    remarks.push_back(
        fmt::format("{} {}", event_words(total.event), format_change(total.base, total.candidate)));
  }
  if (row.workload->edited) {
    remarks.emplace_back("its own code is edited");
  }
  return join(remarks, "; ");
}

std::vector<Phrase> suite_cells(const SuiteRow& row) {
  const Phrase name{workload_code(row.name, 60)};
  if (row.lone != nullptr) {
    const std::string amount = format_amount(row.lone->value, row.lone->unit);
    const bool is_new = row.standing == Standing::added;
    return {name,
            standing_word(row.standing),
            {},
            {event_words(row.lone->event)},
            {is_new ? "" : amount},
            {is_new ? amount : ""},
            {},
            {},
            {}};
  }
  const Total& total = *row.total;
  return {name,
          standing_word(row.standing),
          {format_change(total.base, total.candidate)},
          {total_name(*row.workload, total)},
          {format_amount(total.base, total.unit)},
          {format_amount(total.candidate, total.unit)},
          {likely_range(total)},
          {time_beside(row)},
          {remark_on(row)}};
}

}  // namespace

Suite::Suite(const Result& result) : result_(&result) {
  constexpr std::size_t most_unchanged_alone = 10;
  std::map<std::string_view, std::vector<const Finding*>> findings;
  for (const Finding* finding : every_finding(result)) {
    findings[finding->workload].push_back(finding);
  }
  for (const WorkloadResult& workload : result.workloads) {
    const auto& own = findings[workload.name];
    rows_.push_back(
        {workload.name, standing_of(workload, own), &workload, nullptr, &deciding_total(workload, own), own});
  }
  for (const auto& [list, standing] :
       {std::pair(&result.new_workloads, Standing::added), {&result.removed_workloads, Standing::removed}}) {
    for (const LoneWorkload& lone : *list) {
      rows_.push_back({.name = lone.name, .standing = standing, .lone = &lone});
    }
  }
  std::ranges::stable_sort(rows_, {}, [](const SuiteRow& row) {
    const bool by_growth = row.workload != nullptr && row.standing != Standing::unchanged;
    return std::pair(row.standing, by_growth ? -ranked_growth(row) : 0);
  });
  shown_ = static_cast<std::size_t>(std::ranges::find(rows_, Standing::unchanged, &SuiteRow::standing) -
                                    rows_.begin());
  shown_ = shown_ == 0 && rows_.size() <= most_unchanged_alone ? rows_.size() : shown_;
}

std::vector<SuiteRow> Suite::detailed(std::size_t most) const {
  std::vector<SuiteRow> worst;
  std::ranges::copy_if(shown(), std::back_inserter(worst), [&](const SuiteRow& row) {
    return row.workload != nullptr && row.standing <= Standing::accepted && worst.size() < most;
  });
  return worst;
}

std::string Suite::title() const {
  const std::string_view noun = workload_noun(*result_);
  const auto per_iteration = std::ranges::count(result_->workloads, true, &WorkloadResult::per_iteration);
  std::string text = count_of(static_cast<double>(rows_.size()), noun);
  if (per_iteration > 0) {
    text += noun == "benchmark" ? "; figures are for one iteration"
                                : "; a benchmark's figures are for one iteration";
  }
  return text;
}

std::string Suite::folded_title() const {
  return fmt::format("{} unchanged (within {:g}% or their noise)",
                     format_count(static_cast<double>(folded().size())), 100 * least_shown_change);
}

Table Suite::table(std::span<const SuiteRow> rows) const {
  Table table{.headings = {{std::string(workload_noun(*result_))},
                           {"verdict"},
                           {"change", true},
                           {"in"},
                           {"baseline", true},
                           {"candidate", true},
                           {"likely range", true},
                           {"CPU time", true},
                           {"cause"}}};
  std::ranges::transform(rows, std::back_inserter(table.rows), suite_cells);
  table.drop_empty_columns();
  return table;
}

Phrase standing_word(Standing standing) {
  static const std::array<Phrase, 9> words{{{"fail", Tone::bad},
                                            {"inconclusive", Tone::doubt},
                                            {"removed", Tone::doubt},
                                            {"warn", Tone::doubt},
                                            {"accepted", Tone::dim},
                                            {"pass", Tone::good},
                                            {"improved", Tone::good},
                                            {"new", Tone::plain},
                                            {"pass", Tone::good}}};
  return words.at(static_cast<std::size_t>(standing));
}

}  // namespace profgate::report
