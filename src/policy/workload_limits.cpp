// Lays the entries under `workloads` over the limits for all.
#include <algorithm>

#include "profgate/policy/policy.hpp"

namespace profgate {

std::unique_ptr<const Policy> policy_for_workload(const Policy& policy, std::string_view workload) {
  std::unique_ptr<Policy> own;
  for (const WorkloadLimits& entry : policy.workloads) {
    if (!entry.match.matches(workload)) {
      continue;
    }
    own = own ? std::move(own) : std::make_unique<Policy>(policy);
    own->min_impact = entry.min_impact.value_or(own->min_impact);
    const auto sections = limit_sections(*own);
    for (const WorkloadLimits::Edit& edit : entry.edits) {
      sections.at(edit.section).second->*limit_keys.at(edit.key).second = edit.limit;
    }
  }
  return own;
}

}  // namespace profgate
