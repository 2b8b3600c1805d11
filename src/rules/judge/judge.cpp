#include "profgate/rules/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "profgate/match/normalise.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"
#include "rules/judge/breakdown.hpp"
#include "rules/judge/cause_findings.hpp"
#include "rules/judge/harmless.hpp"
#include "rules/judge/inspection.hpp"
#include "rules/judge/totals.hpp"
#include "rules/judge/trust.hpp"

namespace profgate {
namespace judging {
namespace {

bool has_status(std::span<const Finding> findings, Status status) {
  return std::ranges::find(findings, status, &Finding::status) != findings.end();
}

bool blames_a_function(std::span<const Finding> findings) {
  return std::ranges::any_of(
      findings, [](const Finding& f) { return f.status == Status::fail && !f.function.empty(); });
}

/// A function that one profiler has already reported needs no second, weaker finding from the next.
void add_new_findings(std::vector<Finding>& findings, std::vector<Finding> more) {
  std::set<std::tuple<std::string, std::string, Status>> known;
  for (const Finding& finding : findings) {
    known.emplace(qualified_name(finding.function), finding.rule, finding.status);
  }
  for (Finding& finding : more) {
    const auto seen_as = [&](Status status) {
      return known.contains({qualified_name(finding.function), finding.rule, status});
    };
    if (!seen_as(finding.status) && !seen_as(Status::fail)) {
      findings.push_back(std::move(finding));
    }
  }
}

void normalise_all(std::span<Workload> workloads) {
  parallel_for(2 * workloads.size(), [&](std::size_t side) {
    Workload& workload = workloads[side / 2];
    std::ranges::for_each((side % 2 == 0 ? workload.base : workload.candidate).profiles, normalise);
  });
}

class WorkloadJudge {
 public:
  WorkloadJudge(const Scope& scope, std::vector<RuleFate>& fates)
      : scope_(scope), waivers_(scope), studies_(open_studies(scope, result_.warnings)) {
    for (const auto& study : studies_) {
      judge_study(*study, fates);
    }
    std::ranges::move(judge_process_totals(scope, waivers_), std::back_inserter(totals_));
  }

  Result finish(const Inspector& inspect) && {
    std::vector<Finding>& findings = result_.findings;
    for (JudgedTotal& judged : totals_) {
      explain(judged);
    }
    // Noisy totals say the same as the process's time, less well; and doubts add nothing to a failure.
    const bool failed =
        has_status(findings, Status::fail) ||
        std::ranges::any_of(totals_, [](const JudgedTotal& t) { return t.total.verdict == Verdict::fail; });
    for (JudgedTotal& judged : totals_) {
      if (judged.finding &&
          (judged.finding->status == Status::fail || judged.study == nullptr || !is_outranked(judged))) {
        findings.push_back(*judged.finding);
      }
    }
    if (failed && blames_a_function(findings)) {
      std::erase_if(findings, [](const Finding& f) {
        return f.status == Status::inconclusive && (f.rule == "functions" || f.rule.starts_with("total"));
      });
    }
    settle_suspects();
    const JudgedTotal& deciding = deciding_total();
    if (!failed && !has_status(findings, Status::inconclusive) && deciding.too_thin) {
      findings.push_back(*deciding.too_thin);
    }
    result_.verdict = has_status(findings, Status::inconclusive) ? Verdict::inconclusive : Verdict::pass;
    result_.verdict = failed ? Verdict::fail : result_.verdict;
    result_.workloads.push_back(summary(deciding));
    result_.warnings.insert(result_.warnings.end(), waivers_.warnings().begin(), waivers_.warnings().end());
    for (std::size_t i = 0; inspect && i < studies_.size(); ++i) {
      inspect(scope_, *studies_[i], uses_[i], result_);
    }
    return std::move(result_);
  }

 private:
  void judge_study(const Study& study, std::vector<RuleFate>& fates) {
    std::vector<Finding> findings;
    waivers_.open(study);
    const auto& uses = uses_.emplace_back(rules_in_force(scope_, study, fates));
    add_rule_findings(scope_, studies_, study, uses, waivers_, findings);
    add_cause_findings(scope_, studies_, study, uses, waivers_, findings);
    totals_.push_back(judge_study_total(scope_, study, waivers_));
    waivers_.close(findings);
    add_new_findings(result_.findings, std::move(findings));
    for (std::string& doubt : doubts_about(study)) {
      result_.findings.push_back(
          {.status = Status::inconclusive,
           .workload = scope_.workload.name,
           .rule = "data",
           .cause = std::move(doubt),
           .advice = "check that both sides ran the whole workload, and that their profiles are complete"});
    }
  }

  [[nodiscard]] const JudgedTotal* cpu_time() const {
    const auto found = std::ranges::find(totals_, nullptr, &JudgedTotal::study);
    return found == totals_.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool is_outranked(const JudgedTotal& judged) const {
    return judged.total.kind == MetricKind::sampled && cpu_time() != nullptr &&
           judged.finding->status != Status::accepted;
  }

  void explain(JudgedTotal& judged) {
    if (!judged.finding || judged.finding->status == Status::accepted ||
        judged.finding->rule == "peak_memory" || blames_a_function(result_.findings)) {
      return;
    }
    // Time is best explained by samples, which come last; a count can only explain it as a last resort.
    for (auto study = studies_.rbegin(); study != studies_.rend() && judged.finding->status == Status::fail;
         ++study) {
      if (judged.study == nullptr || judged.study == study->get()) {
        if (auto culprit = explain_total(scope_, studies_, **study, *judged.finding, result_.findings)) {
          std::erase_if(result_.findings, [&](const Finding& f) {
            return f.function == culprit->function && f.rule == "functions" &&
                   f.status == Status::inconclusive;
          });
          result_.findings.push_back(std::move(*culprit));
          return;
        }
      }
    }
    const bool sampled = !studies_.empty() && studies_.back()->comparison().is_sampled();
    const Study* study = judged.study == nullptr && sampled ? studies_.back().get() : judged.study;
    std::string& cause = judged.finding->cause;
    cause += (cause.empty() ? "" : "; ") +
             (study ? describe_spread(*study)
                    : "no counts explain it, and no sampled profile shows where the time went");
    if (study == nullptr && judged.finding->advice.empty()) {
      judged.finding->advice =
          "to find the function, record with `--tool perf` or `--tool callgrind`; `profgate run` brings in "
          "perf by itself if its `--budget` leaves room";
    }
  }

  /// A change that edits one place has its suspect, wherever the cost shows; and a suspect is no improvement.
  void settle_suspects() {
    const auto edit = only_edit(scope_.options.patch);
    std::set<std::string> suspects;
    for (Finding& finding : result_.findings) {
      const bool needs_one = !finding.function.empty() || !blames_a_function(result_.findings);
      if (finding.status == Status::fail && edit && !finding.suspect && needs_one) {
        finding.suspect = {edit->name, {edit->file, edit->line}};
      }
      if (finding.status == Status::fail && finding.suspect) {
        suspects.insert(finding.suspect->function);
      }
    }
    std::erase_if(result_.findings, [&](const Finding& finding) {
      return finding.status == Status::improved && suspects.contains(finding.function);
    });
  }

  /// The total that a pass would rest on, or the one that fails.
  [[nodiscard]] const JudgedTotal& deciding_total() const {
    const auto rank = [&](const JudgedTotal& judged) {
      const bool needed = scope_.options.time_must_pass && judged.can_decide &&
                          (cpu_time() ? &judged == cpu_time() : judged.total.kind == MetricKind::sampled);
      const bool passes = judged.total.verdict == Verdict::pass;
      const bool counts_in_doubt = judged.total.kind == MetricKind::exact && judged.finding && !passes;
      return std::tuple(judged.total.verdict == Verdict::fail, judged.can_decide, needed && !passes,
                        counts_in_doubt, passes,
                        judged.study == nullptr && judged.total.verdict == Verdict::inconclusive);
    };
    return *std::ranges::max_element(totals_, {}, rank);
  }

  [[nodiscard]] WorkloadResult summary(const JudgedTotal& deciding) const {
    const auto& [name, base, candidate] = scope_.workload;
    WorkloadResult summary{.name = name,
                           .verdict = result_.verdict,
                           .base = {base.source, base.provenance.commit},
                           .candidate = {candidate.source, candidate.provenance.commit},
                           .totals = {deciding.total}};
    for (const JudgedTotal& judged : totals_) {
      if (&judged != &deciding) {
        summary.totals.push_back(judged.total);
      }
    }
    for (const auto& study : studies_) {
      if (summary.harmless.empty()) {
        summary.harmless = harmless_changes(*study, result_.findings);
      }
      summary.breakdowns.push_back(break_down(scope_, *study));
    }
    return summary;
  }

  const Scope& scope_;
  Result result_;
  WaiverBook waivers_;
  Studies studies_;
  std::vector<std::vector<RuleUse>> uses_;  ///< [study]
  std::vector<JudgedTotal> totals_;
};

}  // namespace
}  // namespace judging

Result judge(std::span<Workload> workloads, const Policy& policy, const JudgeOptions& options) {
  return judging::judge_and_inspect(workloads, policy, options, {});
}

Result judging::judge_and_inspect(std::span<Workload> workloads, const Policy& policy,
                                  const JudgeOptions& options, const Inspector& inspect) {
  if (workloads.empty()) {
    throw Error("there is no workload to compare");
  }
  std::vector fates(policy.rules.size(), RuleFate::matched_nothing);
  std::vector<Result> parts;
  normalise_all(workloads);
  for (const Workload& workload : workloads) {
    const Scope scope{policy, options, workload, compare_machines(workload)};
    Result& part = parts.emplace_back(WorkloadJudge(scope, fates).finish(inspect));
    for (std::string& warning : part.warnings) {
      warning = workloads.size() > 1 ? fmt::format("{}: {}", as_code(workload.name), warning) : warning;
    }
  }
  Result& about_rules = parts.emplace_back(Result{.findings = idle_rule_findings(policy, fates)});
  about_rules.verdict = has_status(about_rules.findings, Status::fail) ? Verdict::fail : Verdict::pass;
  Result result = merge_results(std::move(parts));
  result.rules = policy.name;
  result.fails_build = result.verdict == Verdict::fail ||
                       (result.verdict == Verdict::inconclusive && policy.inconclusive == Reaction::fail);
  return result;
}

}  // namespace profgate
