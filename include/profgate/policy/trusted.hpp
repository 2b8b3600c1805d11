// Gates a change by the baseline's rules, so that it cannot loosen its own gate unseen.
#pragma once

#include <string>
#include <vector>

#include "profgate/policy/policy.hpp"

namespace profgate {

struct TrustedRules {
  Policy policy;
  /// The baseline's own waivers, which the policy lacks: their cost is in the baseline already.
  std::vector<Waiver> merged_waivers;
  std::vector<std::string> changes;  ///< Sentences: each new waiver, and each other edit that did not count.
};

/// The rules of `base_choice`, with only the waivers that `candidate_choice` adds, if those are allowed. Both
/// are as for load_policy. Throws if either side's rules are missing or broken.
[[nodiscard]] TrustedRules load_trusted_policy(const std::string& base_choice,
                                               const std::string& candidate_choice, bool allow_new_waivers);

}  // namespace profgate
