// Works out what a recording is filed under.
#pragma once

#include <span>
#include <vector>

#include "profgate/history/store.hpp"

namespace profgate {

/// One label for each workload. What `given` leaves empty comes from the recording, and then from git; the
/// commit may stay unknown. A given name goes before that of each workload of a suite.
[[nodiscard]] std::vector<RunLabel> complete_labels(std::span<const Evidence> workloads,
                                                    const RunLabel& given);

}  // namespace profgate
