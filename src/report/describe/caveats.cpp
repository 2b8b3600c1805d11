// Warnings about the data and the waivers. None of them changes a verdict.
#include <fmt/core.h>

#include <algorithm>

#include "profgate/model/capabilities.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/describe/change_words.hpp"
#include "report/describe/describers.hpp"

namespace profgate::report {
namespace {

using Warnings = std::vector<std::string>;

void note_difference(std::string_view what, const std::string& base, const std::string& candidate,
                     Warnings& warnings) {
  if (!base.empty() && !candidate.empty() && base != candidate) {
    warnings.push_back(fmt::format("the {} differs: {} for the baseline, {} for the candidate", what,
                                   as_code(base), as_code(candidate)));
  }
}

void note_provenance(const Sides& sides, Warnings& warnings) {
  const Provenance& base = sides.base().provenance;
  const Provenance& candidate = sides.candidate().provenance;
  note_difference("CPU", base.cpu, candidate.cpu, warnings);
  if (const auto& libc = sides.libc_difference()) {
    note_difference("machine or its C library", libc->base, libc->candidate, warnings);
  }
  note_difference("compiler", base.compiler, candidate.compiler, warnings);
  note_difference("workload", base.workload, candidate.workload, warnings);
  if (sides.machines() != Machines::interleaved) {
    note_difference("command", join(base.command, " "), join(candidate.command, " "), warnings);
  }
  if (sides.output() == Output::different) {
    warnings.emplace_back("the two sides print different output, so check that they do the same job");
  }
}

void note_side(const WorkloadJudgement& workload, const Evidence& side, Warnings& warnings) {
  const bool is_base = &side == &workload.sides.base();
  warnings.insert(warnings.end(), side.warnings.begin(), side.warnings.end());
  for (const Profile& profile : side.profiles) {
    warnings.insert(warnings.end(), profile.warnings.begin(), profile.warnings.end());
    if (std::ranges::none_of(workload.profiles, [&](const auto& compared) {
          return compared->comparison().base().profile().tool == profile.tool;
        })) {
      warnings.push_back(fmt::format("the {}'s {} data was not judged: the {} has none like it",
                                     is_base ? "baseline" : "candidate", profile.format,
                                     is_base ? "candidate" : "baseline"));
    }
  }
}

/// gcov's files do not show a race, unless it breaks a flow graph's sums. All that is left of one is the same
/// code with other counts.
bool may_have_raced(const WorkloadJudgement& workload, const Profile& base, const Profile& candidate) {
  return workload.verdict == Verdict::fail && capabilities_of(candidate).counts_source_lines &&
         !workload.sides.candidate().provenance.recorded && !candidate.flow_graphs.empty() &&
         std::ranges::equal(base.flow_graphs, candidate.flow_graphs, {}, &FlowGraph::shape,
                            &FlowGraph::shape) &&
         std::ranges::equal(base.blocks, candidate.blocks, {}, &Block::weight, &Block::weight);
}

/// No preset limits a side event, so a limit on one is the user's own.
void note_unmeasured_limits(const Policy& policy, const WorkloadJudgement& workload, Warnings& warnings) {
  for (std::size_t i = 0; i < side_event_names.size(); ++i) {
    const Limits& limits = (workload.own_policy ? *workload.own_policy : policy).side_events.at(i);
    const auto is_it = [&](const JudgedTotal& total) { return total.figure.event == side_event_names.at(i); };
    if ((limits.warn || limits.fail || limits.max) && std::ranges::none_of(workload.totals, is_it)) {
      warnings.push_back(fmt::format(
          "the limit on {} judged nothing: record both sides with `--tool count`, which measures that",
          as_code(side_event_names.at(i))));
    }
  }
}

std::string why_lapsed(const Waiver& waiver, const WaiverUse& use) {
  if (use.state == WaiverState::expired) {
    return "expired on " + waiver.expires;
  }
  if (use.state == WaiverState::lacks_reason) {
    return "still has the placeholder for its reason, so it accepts nothing";
  }
  const auto amount = [&](double value) { return format_amount(value, use.figure.unit); };
  return fmt::format("allows {} to {} from {}, but the figure is {} from {}",
                     waiver.accepts_fall ? "down" : "up", amount(waiver.up_to), amount(waiver.from),
                     amount(use.figure.value().candidate), amount(use.figure.value().base));
}

}  // namespace

std::vector<std::string> describe_caveats(const Policy& policy, const WorkloadJudgement& workload) {
  const Sides& sides = workload.sides;
  Warnings warnings;
  note_side(workload, sides.base(), warnings);
  note_side(workload, sides.candidate(), warnings);
  note_provenance(sides, warnings);
  note_unmeasured_limits(policy, workload, warnings);
  if (workload.settings() != nullptr && std::ranges::none_of(workload.decisions, &Decision::by_settings)) {
    warnings.push_back("the sides were built differently: " + settings_words(*workload.settings()));
  }
  for (const auto& compared : workload.profiles) {
    const Profile& base = compared->comparison().base().profile();
    const Profile& candidate = compared->comparison().candidate().profile();
    if (sides.base().provenance.compiler.empty() || sides.candidate().provenance.compiler.empty()) {
      note_difference("compiler", base.compiler, candidate.compiler, warnings);
    }
    if (may_have_raced(workload, base, candidate)) {
      warnings.emplace_back(
          "both sides have the same branches and lines, and only their counts differ; if the program has "
          "threads, compile it with `-fprofile-update=atomic`, or they lose counts at random");
    }
    if (policy.different_run_counts == Reaction::warn && may_hold_stale_counts(sides, base, candidate)) {
      warnings.push_back(fmt::format(
          "the baseline's .gcda files hold {} and the candidate's {}, so stale counts may be mixed in",
          count_of(static_cast<double>(base.merged_processes), "run"),
          count_of(static_cast<double>(candidate.merged_processes), "run")));
    }
  }
  for (const WaiverUse& use : workload.lapsed) {
    const Waiver& waiver = policy.waivers[use.waiver];
    warnings.push_back(fmt::format(
        "the waiver for {} ({}:{}) {}", as_code(waiver.function.empty() ? waiver.event : waiver.function),
        as_code(waiver.position.file), waiver.position.line, why_lapsed(waiver, use)));
  }
  return warnings;
}

}  // namespace profgate::report
