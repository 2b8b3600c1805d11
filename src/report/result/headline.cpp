#include "report/result/headline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/util/figures.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

/// The growth that is proven, as a fraction.
double least_growth(const Finding& finding) {
  return finding.base > 0
             ? (finding.interval ? finding.interval->low : finding.candidate - finding.base) / finding.base
             : HUGE_VAL;
}

std::string finding_headline(const Finding& finding) {
  if (finding.metric.empty()) {
    return clip(finding_cause(finding), 200);
  }
  std::string change = format_change(finding.base, finding.candidate);
  if (finding.status == Status::inconclusive && finding.interval) {
    const std::string range = likely_range(finding);
    const std::string_view otherwise = finding.few_runs ? "too few runs to tell" : "too noisy to tell";
    change += ", " + (range.empty() ? std::string(otherwise) : "likely " + range);
  }
  if (is_total(finding)) {
    return fmt::format("{} {}{}{}{}", event_words(finding.event), change, limit_aside(finding.limit),
                       finding.build_settings.empty() ? "" : ": ", finding.build_settings);
  }
  // A limit such as "16ms" bounds the figure itself, so the figure must stand beside it.
  const bool shows_amount = finding.base == 0 || (!finding.limit.empty() && !finding.limit.starts_with('+'));
  return fmt::format("{} {} {}{}", function_code(finding.function), figure_name(finding),
                     shows_amount ? format_amount(finding.candidate, finding.unit) + ", " + change : change,
                     limit_aside(finding.limit));
}

/// Of the workloads with the worst verdict, the one whose main total grew most.
std::string totals_headline(const Result& result) {
  if (result.workloads.empty()) {
    return "nothing to compare";
  }
  const auto& worst = *std::ranges::max_element(result.workloads, {}, [](const WorkloadResult& workload) {
    const Total& total = workload.totals.front();
    return std::pair(workload.verdict, total.base > 0 ? total.candidate / total.base : 1);
  });
  return workload_prefix(result, worst.name) + total_summary(worst.totals.front());
}

std::string suite_aside(const Result& result) {
  std::string text;
  for (const auto& [count, word] :
       {std::pair(std::ssize(result.new_workloads), "new"),
        {std::ssize(result.removed_workloads), "removed"},
        {std::ranges::count(result.workloads, true, &WorkloadResult::edited), "edited"}}) {
    text += count == 0 ? "" : fmt::format("; {} {}", count, word);
  }
  if (const auto& shards = result.shards; shards.size() == 1) {
    text += fmt::format("; shard {}/{} only", shards.front().index, shards.front().count);
  } else if (!shards.empty()) {
    text += fmt::format("; only {} of the shards", shards.size());
  }
  return text;
}

std::string tally_aside(const Result& result) {
  std::string text;
  if (const std::size_t all = result.workloads.size(); all > 1) {
    const auto alike = std::ranges::count(result.workloads, result.verdict, &WorkloadResult::verdict);
    const std::string_view noun = workload_noun(result);
    text = result.verdict == Verdict::pass
               ? fmt::format(", the worst of {} {}s", all, noun)
               : fmt::format("; {} of {} {}s {}", alike, all, noun,
                             result.verdict == Verdict::fail ? "failed" : "inconclusive");
  }
  const auto add_count = [&](Status status, std::string_view lead, std::string_view noun) {
    if (const auto count = std::ranges::count(result.findings, status, &Finding::status);
        count > 0 && result.verdict == Verdict::pass) {
      text += fmt::format("; {}{}", lead, count_of(static_cast<double>(count), noun));
    }
  };
  add_count(Status::accepted, "growth accepted by ", "waiver");
  add_count(Status::warn, "", "warning");
  text += suite_aside(result);
  return result.verdict == Verdict::inconclusive && result.fails_build ? text + "; the policy fails the build"
                                                                       : text;
}

}  // namespace

const Finding* deciding_finding(std::span<const Finding* const> findings, Verdict verdict) {
  const Status status = verdict == Verdict::fail ? Status::fail : Status::inconclusive;
  const auto displaces = [&](const Finding& total, const Finding& best) {
    return status == Status::fail
               ? !is_total(best) || least_growth(total) > least_growth(best)
               : !is_total(best) && total.workload == best.workload && total.event == best.event;
  };
  const Finding* best = nullptr;
  for (const Finding* finding : findings) {
    if (verdict == Verdict::pass || finding->status != status) {
      continue;
    }
    if (!finding->build_settings.empty()) {
      return finding;
    }
    if (best == nullptr || (is_total(*finding) && displaces(*finding, *best))) {
      best = finding;
    }
  }
  return best;
}

std::string headline(const Result& result) {
  const Finding* finding = deciding_finding(every_finding(result), result.verdict);
  return (finding ? workload_prefix(result, finding->workload) + finding_headline(*finding)
                  : totals_headline(result)) +
         tally_aside(result);
}

}  // namespace profgate::report
