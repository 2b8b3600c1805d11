#include "profgate/report/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "profgate/attribute/own_edit.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/common/workload_names.hpp"
#include "report/describe/change_words.hpp"
#include "report/describe/describers.hpp"
#include "report/describe/quotes.hpp"
#include "report/result/wording.hpp"

namespace profgate {
namespace report {
namespace {

void refuse_if_broken(const Policy& policy, const WorkloadJudgement& workload) {
  const auto broken = std::ranges::find(workload.decisions, Reason::broken_workload, &Decision::reason);
  if (broken == workload.decisions.end()) {
    return;
  }
  const Finding finding = describe_decision(policy, *broken, nullptr);
  Waiver waiver = waiver_for(*broken, "", default_waiver_margin);
  waiver.reason = placeholder_reason;
  const std::string& name = workload.sides.name();
  waiver.workload = name;
  throw Error(fmt::format("{}{}{}{}", name.empty() ? "" : excerpt(name) + ": ", finding.cause,
                          finding.advice.empty() ? "" : "; ", finding.advice),
              "run both commands and compare their output; if the change is intended, add this to the rules "
              "file with your reason: accept: [" +
                  waiver_text(waiver) + "]");
}

void list_edits(Finding& finding, const WorkloadJudgement& workload, const DescribeOptions& options) {
  std::vector<BuildUnit> units;
  for (const Profile& profile : workload.sides.candidate().profiles) {
    add_units(units, profile.units);
  }
  add_distant_edits(few_edits(options.patch, units), "", finding.suspect, finding.other_edits);
}

void blame_settings(Finding& finding, const WorkloadJudgement& workload, const Decision& decision,
                    const DescribeOptions& options) {
  finding.build_settings = settings_words(*workload.settings());
  finding.cause = fmt::format("{}; {}", finding.build_settings, describe_spread(workload, decision));
  finding.suspect = settings_edit(options.patch, *workload.settings());
  if (finding.suspect) {
    finding.location = finding.suspect->location;
  } else {
    list_edits(finding, workload, options);
  }
}

/// A total with no culprit says what is known in its place.
void explain_total(Finding& finding, const WorkloadJudgement& workload, const Decision& decision,
                   const DescribeOptions& options) {
  if (decision.status == Status::fail) {
    list_edits(finding, workload, options);
  }
  if (decision.rule == RuleKind::peak_memory || decision.reason != Reason::none) {
    return;
  }
  finding.cause += (finding.cause.empty() ? "" : "; ") + describe_spread(workload, decision);
  const bool has_samples = !workload.profiles.empty() && workload.profiles.back()->comparison().is_sampled();
  if (decision.profile || has_samples || !finding.advice.empty()) {
    return;
  }
  if (!workload.sides.is_benchmark()) {
    finding.advice =
        "to find the function, record with `--tool perf`; `profgate run` brings in perf by itself if it is "
        "installed and the `--budget` leaves room";
  } else if (workload.profiles.empty()) {
    finding.advice = "to find the function, give the benchmark's command to `profgate run`";
  }
}

std::vector<Finding> describe_decisions(const Policy& policy, const WorkloadJudgement& workload,
                                        BlameIndex& blames, const DescribeOptions& options) {
  constexpr std::size_t most_traced = 200;
  const bool has_culprit = std::ranges::any_of(workload.decisions, [](const Decision& decision) {
    return decision.by_settings || (decision.status == Status::fail && decision.function != no_pair);
  });
  std::vector<Finding> findings;
  std::set<std::string> suspects;
  const auto names = waiver_names(workload);
  for (const Decision& decision : workload.decisions) {
    const bool is_accused = decision.status < Status::accepted;
    std::optional<Blame> blame;
    if (decision.function != no_pair) {
      blame = blames.of(decision, is_accused && findings.size() < most_traced);
    }
    Finding& finding = findings.emplace_back(describe_decision(policy, decision, blame ? &*blame : nullptr));
    finding.workload = workload.sides.name();
    const std::string& name = names[static_cast<std::size_t>(&decision - workload.decisions.data())];
    finding.waiver_name = name == finding.function ? "" : name;
    if (decision.status == Status::inconclusive && !decision.waiver) {
      finding.advice = advice_on_doubt(decision, &workload);
    }
    if (decision.reason == Reason::too_thin) {
      finding.cause =
          "too little evidence for a pass: " + describe_total(workload, workload.totals.front()).note;
    } else if (decision.by_settings) {
      blame_settings(finding, workload, decision, options);
    } else if (!blame && is_accused && !has_culprit && decision.rule != RuleKind::data) {
      explain_total(finding, workload, decision, options);
    }
    if (decision.status == Status::inconclusive && decision.rule == RuleKind::total_time && !blame) {
      const std::string calls = describe_call_growth(workload);
      finding.cause += calls.empty() ? "" : "; " + calls;
    }
    if (finding.status == Status::fail && finding.suspect) {
      suspects.insert(finding.suspect->function);
    }
  }
  // A cheaper hash that makes the table slower is no improvement.
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.status == Status::improved && suspects.contains(finding.function);
  });
  return findings;
}

Result describe_workload(const Judgement& judgement, const WorkloadJudgement& workload,
                         const DescribeOptions& options, LineQuoter& quoter) {
  const Sides& sides = workload.sides;
  refuse_if_broken(*judgement.policy, workload);
  BlameIndex blames(workload, options.patch, options.source_root);
  Result result{.findings = describe_decisions(*judgement.policy, workload, blames, options),
                .warnings = describe_caveats(*judgement.policy, workload)};
  quoter.quote(result.findings,
               {options.source_root, blames.roots().candidate, sides.candidate().provenance.commit});
  const auto edit = own_edit(sides.candidate(), options.patch);
  if (edit) {
    result.warnings.push_back(fmt::format(
        "the change edits the {} itself, at {}, so the two sides may not do the same job",
        sides.is_benchmark() ? "benchmark" : "test", as_code(fmt::format("{}:{}", edit->file, edit->line))));
  }
  WorkloadResult& summary = result.workloads.emplace_back(
      WorkloadResult{.name = sides.name(),
                     .verdict = workload.verdict,
                     .base = {sides.base().source, sides.base().provenance.commit},
                     .candidate = {sides.candidate().source, sides.candidate().provenance.commit},
                     .harness = sides.candidate().provenance.harness,
                     .per_iteration = sides.is_benchmark(),
                     .edited = edit.has_value()});
  for (const JudgedTotal& total : workload.totals) {
    summary.totals.push_back(describe_total(workload, total));
  }
  for (const auto& profile : workload.profiles) {
    if (summary.harmless.empty()) {
      summary.harmless = renames_and_moves(*profile, result.findings);
    }
    summary.breakdowns.push_back(break_down(*profile, judgement.test, blames.roots(), options.full_detail));
  }
  return result;
}

std::vector<Shard> shards_of(const Judgement& judgement, const Shard& given) {
  std::set<Shard> shards{given};
  for (const WorkloadJudgement& workload : judgement.workloads) {
    shards.insert(workload.sides.candidate().provenance.shard);
  }
  for (const Sides& sides : judgement.unpaired) {
    shards.insert(sides.candidate().provenance.shard);
  }
  std::erase_if(shards, [](const Shard& shard) { return shard.count == 0; });
  return {shards.begin(), shards.end()};
}

}  // namespace
}  // namespace report

std::string out_of_budget_warning(double budget_seconds, std::size_t runs_a_side) {
  return fmt::format("The budget of {} ran out after {} a side; raise `--budget`.",
                     format_amount(budget_seconds, "seconds"),
                     count_of(static_cast<double>(runs_a_side), "run"));
}

Result describe(const Judgement& judgement, const DescribeOptions& options) {
  std::vector<Result> parts;
  report::WorkloadSentences warnings;
  report::LineQuoter quoter;
  for (const WorkloadJudgement& workload : judgement.workloads) {
    parts.push_back(report::describe_workload(judgement, workload, options, quoter));
    for (std::string& warning : std::exchange(parts.back().warnings, {})) {
      warnings.add(workload.sides.name(), std::move(warning));
    }
  }
  parts.push_back(report::describe_lone_workloads(judgement.unpaired));
  Result& shared = parts.emplace_back(Result{.verdict = judgement.verdict,
                                             .fails_build = judgement.fails_build,
                                             .rules = judgement.policy->name,
                                             .shards = report::shards_of(judgement, options.shard)});
  (judgement.is_part ? shared.idle_rules : shared.findings) = report::describe_idle_rules(judgement);
  Result whole = merge_results(std::move(parts));
  const std::size_t compared = whole.workloads.size();
  std::ranges::move(
      warnings.once_each(compared + judgement.unpaired.size() > 1, compared, report::workload_noun(whole)),
      std::back_inserter(whole.warnings));
  return whole;
}

}  // namespace profgate
