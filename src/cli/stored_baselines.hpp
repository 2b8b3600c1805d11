// --store: takes the baseline of each workload from a history store.
#pragma once

#include <string>
#include <vector>

#include "profgate/diff/workload.hpp"

namespace profgate::cli {

/// In a suite, or with `each`, a workload that the commit lacks is new, and those that only the commit has
/// are appended as removed. Throws if the commit has none of them.
void add_stored_baselines(std::vector<Workload>& workloads, const std::string& store, const std::string& base,
                          bool each);

}  // namespace profgate::cli
