// Applies the `functions` limits to a study's causes, and names those that explain a failing total.
#pragma once

#include <optional>
#include <vector>

#include "rules/judge/rule_findings.hpp"

namespace profgate::judging {

/// Skips the cost of a function whose self cost one of the `uses` has the last word on.
void add_cause_findings(const Scope& scope, const Studies& studies, const Study& study,
                        std::span<const RuleUse> uses, WaiverBook& waivers, std::vector<Finding>& findings);

/// The cause that accounts for much of `total`'s growth, as a finding under the same rule; none if the growth
/// is spread out, or the samples cannot tell.
[[nodiscard]] std::optional<Finding> explain_total(const Scope& scope, const Studies& studies,
                                                   const Study& study, const Finding& total,
                                                   std::span<const Finding> findings);

/// A sentence on where growth lies that no one cause explains.
[[nodiscard]] std::string describe_spread(const Study& study);

}  // namespace profgate::judging
