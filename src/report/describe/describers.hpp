// The parts of a Result, each made from a judgement.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "profgate/report/describe.hpp"

namespace profgate::report {

/// All that needs no more than the decision, and its blame if it is about a function.
[[nodiscard]] Finding describe_decision(const Policy& policy, const Decision& decision, const Blame* blame);
/// What to do about a decision that is inconclusive; may be empty. `workload` is null where it is not at
/// hand.
[[nodiscard]] std::string advice_on_doubt(const Decision& decision, const WorkloadJudgement* workload);
/// One for each rule that judged nothing, as the policy asks.
[[nodiscard]] std::vector<Finding> describe_idle_rules(const Judgement& judgement);

[[nodiscard]] Total describe_total(const WorkloadJudgement& workload, const JudgedTotal& total);
/// A sentence for a total that broke its limit with no culprit: where the growth is, as far as is known.
[[nodiscard]] std::string describe_spread(const WorkloadJudgement& workload, const Decision& total);

/// For time that says too little: the functions whose exact calls grew most. Empty if none did by much.
[[nodiscard]] std::string describe_call_growth(const WorkloadJudgement& workload);

/// Sentences: what the reader should know about the data and the waivers.
[[nodiscard]] std::vector<std::string> describe_caveats(const Policy& policy,
                                                        const WorkloadJudgement& workload);

/// Only its new and removed workloads, and the warning about the latter.
[[nodiscard]] Result describe_lone_workloads(std::span<const Sides> unpaired);

[[nodiscard]] Breakdown break_down(const ComparedProfile& profile, const LimitTest& test,
                                   const SourceRoots& roots, bool full_detail);
/// Sentences. Functions that the findings accuse are left out.
[[nodiscard]] std::vector<std::string> renames_and_moves(const ComparedProfile& profile,
                                                         std::span<const Finding> findings);

}  // namespace profgate::report
