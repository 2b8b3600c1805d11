// What is said about whole-program figures.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/model/capabilities.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/describe/change_words.hpp"
#include "report/describe/describers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

/// "79 samples", "5 runs a side". `comparison` is null for a figure of the process.
std::string amount_of_evidence(const Change& change, const Comparison* comparison) {
  const double sample_cost =
      comparison ? comparison->candidate().per_iteration(comparison->metric().sample_cost) : 0;
  return sample_cost > 0
             ? count_of(std::round(change.candidate * change.candidate_runs / sample_cost), "sample")
             : count_of(std::min(change.base_runs, change.candidate_runs), "run") + " a side";
}

std::string what_it_could_hide(const JudgedTotal& total, const Comparison* comparison) {
  const Change& change = total.figure.change;
  const std::string evidence = amount_of_evidence(change, comparison);
  const std::string_view beyond = total.accepted > 0 ? ", beyond what is accepted" : "";
  if (total.hidden < 0) {
    return fmt::format("{} rule out any rise overall{}", evidence, beyond);
  }
  if (!is_telling(total.interval, change.base) && total.verdict != Verdict::pass) {
    return fmt::format("{} cannot tell a change from noise", evidence);
  }
  const bool seems_faster = total.verdict != Verdict::pass && total.interval && total.interval->high < 0;
  return fmt::format("{}{} could hide a rise of up to {}{}",
                     total.figure.kind == MetricKind::exact ? "the counts vary between runs: " : "", evidence,
                     format_share(total.hidden / change.base),
                     seems_faster ? ", if the baseline was slowed by its machine" : beyond);
}

std::string blind_spots(const Comparison& comparison) {
  return fmt::format("counts cannot see slower instructions, cache misses or {}",
                     capabilities_of(comparison.candidate().profile()).counts_source_lines
                         ? "uninstrumented libraries"
                         : "time in the kernel");
}

std::string assurance_note(const JudgedTotal& total, const Comparison* comparison) {
  switch (total.assurance) {
    case Assurance::not_needed:
      break;
    case Assurance::exact:
      return total.rule == RuleKind::total && total.verdict == Verdict::pass ? blind_spots(*comparison) : "";
    case Assurance::bounded:
      return what_it_could_hide(total, comparison);
    case Assurance::too_few_runs:
      return amount_of_evidence(total.figure.change, nullptr) + " cannot show how noisy the time is";
    case Assurance::other_cpu:
      return "the sides ran on different CPUs, so their times are not alike";
    case Assurance::unmeasured:
      return "the baseline ran too briefly to be measured";
  }
  return {};
}

/// What changed in the exact profiles, where their main count does not explain the time.
std::vector<std::string> counts_that_grew(const WorkloadJudgement& workload) {
  std::vector<std::string> grown;
  for (const auto& profile : workload.profiles) {
    const Comparison& comparison = profile->comparison();
    for (const auto& [event, seconds] : constants::dearest_events) {
      const Attribution* of = profile->attribution(std::string(event));
      if (of != nullptr && of->comparison().total().growth() > 0 && !of->causes().empty()) {
        grown.push_back(fmt::format("{} ({}, most in {})", event_words(event),
                                    from_to(of->comparison().total(), "count"),
                                    name_in_sentence(comparison.symbol(of->causes().front().culprit))));
      }
    }
    PairId most_called = no_pair;
    for (PairId id = 0; id < comparison.size(); ++id) {
      if (!comparison.calls_are_estimated(id) &&
          comparison.extra_calls(id) > (most_called == no_pair ? 0 : comparison.extra_calls(most_called))) {
        most_called = id;
      }
    }
    if (most_called != no_pair) {
      grown.push_back(fmt::format("calls of {} ({})", name_in_sentence(comparison.symbol(most_called)),
                                  from_to(*comparison.calls(most_called), "count")));
    }
  }
  return grown;
}

std::string total_note(const JudgedTotal& total, const Comparison* comparison) {
  constexpr double briefest_timed_seconds = 0.02;
  if (total.verdict == Verdict::fail || total.reason != Reason::none) {
    return {};
  }
  std::string note = assurance_note(total, comparison);
  if (const double base = total.figure.change.base; total.rule == RuleKind::total_time &&
                                                    comparison == nullptr && total.layout_spread == 0 &&
                                                    base < briefest_timed_seconds) {
    note += fmt::format("{}a run of {} is mostly start-up, so give it a few tenths of a second of work",
                        note.empty() ? "" : "; ", format_amount(base, "seconds"));
  }
  return note;
}

/// Whether the figure, or the upper end of its interval, is over its limit.
bool reaches_past_limit(const JudgedTotal& total) {
  const Change& change = total.figure.change;
  const double highest = total.interval ? change.base + total.interval->high : change.candidate;
  return total.limit && highest > Breach{Status::fail, *total.limit}.threshold(total.figure);
}

}  // namespace

Total describe_total(const WorkloadJudgement& workload, const JudgedTotal& total) {
  const Comparison* comparison = total.profile ? &workload.profiles[*total.profile]->comparison() : nullptr;
  const Change& change = total.figure.change;
  const bool passes_beyond_limit = total.verdict == Verdict::pass && reaches_past_limit(total);
  return {.tool = comparison ? comparison->candidate().profile().tool : "",
          .event = total.figure.event,
          .unit = total.figure.unit,
          .kind = total.figure.kind,
          .base = change.base,
          .candidate = change.candidate,
          .interval = total.interval,
          .limit = total.limit ? total.limit->text : "",
          .verdict = total.verdict,
          .base_runs = static_cast<std::uint32_t>(change.base_runs),
          .candidate_runs = static_cast<std::uint32_t>(change.candidate_runs),
          .note = total_note(total, comparison),
          .accepted = passes_beyond_limit && total.accepted > 0,
          .unproven =
              passes_beyond_limit && total.accepted <= 0 && total.interval && total.reason == Reason::none};
}

std::string describe_call_growth(const WorkloadJudgement& workload) {
  constexpr std::size_t most_named = 3;
  constexpr double least_named_growth = 0.25;
  if (workload.profiles.empty() || !workload.profiles.front()->comparison().is_sampled()) {
    return {};
  }
  const Comparison& comparison = workload.profiles.front()->comparison();
  std::vector<std::pair<PairId, BeforeAfter>> grown;
  for (PairId id = 0; id < comparison.size(); ++id) {
    const auto calls = comparison.calls(id);
    if (calls && comparison.extra_calls(id) > least_named_growth * calls->base &&
        !comparison.is_ignored(id)) {
      grown.emplace_back(id, *calls);
    }
  }
  std::ranges::stable_sort(grown, std::greater<>(), [](const auto& one) { return one.second.growth(); });
  std::vector<std::string> named;
  for (const auto& [id, calls] : first_items(grown, most_named)) {
    named.push_back(fmt::format("{} {} ({})", name_in_sentence(comparison.symbol(id)),
                                from_to(calls, "count"), format_change(calls.base, calls.candidate)));
  }
  return named.empty() ? "" : "calls are counted, and they grew: " + join(named, ", ");
}

std::string describe_spread(const WorkloadJudgement& workload, const Decision& total) {
  constexpr std::size_t most_named = 3;
  if (!total.profile && (workload.profiles.empty() || !workload.profiles.back()->comparison().is_sampled())) {
    if (workload.profiles.empty() && workload.sides.is_benchmark()) {
      return "only time was recorded";
    }
    const auto grown = counts_that_grew(workload);
    return grown.empty() ? "no counts explain it, and no sampled profile shows where the time went"
                         : "no sampled profile shows where the time went; the counts that grew are " +
                               join(grown, ", ");
  }
  const Attribution& attribution = total.profile
                                       ? *workload.profiles[*total.profile]->attribution(total.figure->event)
                                       : workload.profiles.back()->main();
  const Comparison& comparison = attribution.comparison();
  const auto grown = attribution.causes_behind(0);
  std::vector<std::string> largest;
  for (const Cause& cause :
       grown.first(comparison.total().base > 0 ? std::min(most_named, grown.size()) : 0)) {
    largest.push_back(fmt::format("{} ({})", name_in_sentence(comparison.symbol(cause.culprit)),
                                  format_change(cause.change.growth() / comparison.total().base)));
  }
  if (largest.size() < 2) {
    return largest.empty() ? "no one function stands out"
                           : fmt::format("the rise, as a share of the program, is in {}", largest.front());
  }
  return comparison.is_sampled()
             ? "no one function is proven to blame; the largest rises, as shares of the program, are in " +
                   join(largest, ", ")
             : fmt::format("spread over {}; the largest, as shares of the program, are {}",
                           count_of(static_cast<double>(grown.size()), "function"), join(largest, ", "));
}

}  // namespace profgate::report
