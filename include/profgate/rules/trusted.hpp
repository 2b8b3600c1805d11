// Gates a change by the baseline's rules, so that it cannot loosen its own gate unseen.
#pragma once

#include <string>
#include <vector>

#include "profgate/rules/policy.hpp"

namespace profgate {

struct TrustedRules {
  Policy policy;
  std::vector<std::string> changes;  ///< Sentences: each new waiver, and each other edit that did not count.
};

/// The rules in `base_file`, plus the waivers that `candidate_choice` (as for load_policy) adds, if those
/// are allowed. Where the baseline's file is missing or broken, the change is not blocked by that, and
/// `changes` says so. Broken candidate rules throw.
[[nodiscard]] TrustedRules load_trusted_policy(const std::string& base_file,
                                               const std::string& candidate_choice, bool allow_new_waivers);

}  // namespace profgate
