// Applies the `rules` list to a study.
#pragma once

#include <vector>

#include "rules/judge/waiver_book.hpp"

namespace profgate::judging {

/// A rule that has the last word on one figure of one function.
struct RuleUse {
  const FunctionRule* rule;
  const Analysis* analysis;
  PairId id;
  Figure figure;
  double error_share;
};

/// What became of a rule, over all studies and workloads.
enum class RuleFate { matched_nothing, lacked_figures, wrong_unit, applied };

/// Also raises each rule's entry in `fates`.
[[nodiscard]] std::vector<RuleUse> rules_in_force(const Scope& scope, const Study& study,
                                                  std::vector<RuleFate>& fates);

/// A rule on a function's own cost replaces `functions` for it, unless it only adds a ceiling.
[[nodiscard]] bool replaces_default_limit(const Study& study, const RuleUse& use);

void add_rule_findings(const Scope& scope, const Studies& studies, const Study& study,
                       std::span<const RuleUse> uses, WaiverBook& waivers, std::vector<Finding>& findings);

/// One finding for each rule that judged nothing, as the policy asks.
[[nodiscard]] std::vector<Finding> idle_rule_findings(const Policy& policy, std::span<const RuleFate> fates);

}  // namespace profgate::judging
