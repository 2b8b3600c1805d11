// Holds one profile's functions against `rules`, and its causes against `functions`.
#pragma once

#include <vector>

#include "verdict/accepted_growth.hpp"

namespace profgate::judging {

/// Also raises each rule's entry in `fates`.
[[nodiscard]] std::vector<RuleUse> rules_in_force(const Context& context, const ComparedProfile& profile,
                                                  std::vector<RuleFate>& fates);

/// Their `profile` is not filled in.
[[nodiscard]] std::vector<Decision> judge_functions(const Context& context, const ComparedProfile& profile,
                                                    std::span<const RuleUse> uses,
                                                    const AcceptedGrowth& accepted);

/// The cause that answers for a total that has failed, if one stands out in this profile.
[[nodiscard]] std::optional<Decision> culprit_of_total(const Context& context, const ComparedProfile& profile,
                                                       const AcceptedGrowth& accepted, const Decision& total);

/// For time that no instructions explain: the function with more of some dear event, enough to account for
/// it.
[[nodiscard]] std::optional<Decision> culprit_by_events(const Context& context,
                                                        const ComparedProfile& profile, const Decision& time);

}  // namespace profgate::judging
