// Whether two sides can be compared at all, and whether their figures can be believed.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "profgate/util/error.hpp"
#include "verdict/context.hpp"

namespace profgate::judging {

/// One for each profiler that both sides have, exact ones first. Throws if the data cannot be trusted, or if
/// there is nothing to compare.
[[nodiscard]] std::vector<std::unique_ptr<ComparedProfile>> compare_profiles(const Context& context);

/// For workloads that are each on one side only.
[[nodiscard]] Error nothing_in_common(std::span<const Sides> unpaired);

/// What stands in the way of a pass, whatever the limits. The workload has its profiles and totals.
[[nodiscard]] std::vector<Decision> doubts_about_data(const Context& context,
                                                      const WorkloadJudgement& workload);

}  // namespace profgate::judging
