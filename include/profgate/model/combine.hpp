// Puts profiles together. Functions are the same when symbol, file and object are.
#pragma once

#include <span>
#include <vector>

#include "profgate/model/evidence.hpp"
#include "profgate/model/profile.hpp"

namespace profgate {

/// Appends the runs of `more`, a repetition of the same workload under the same tool. Throws if their
/// metrics differ.
void add_runs(Profile& into, Profile more);

/// Adds the costs of `part`, another process of the same runs. Throws if their metrics differ. If their
/// numbers of runs differ, the runs cannot be paired, and everything becomes one run.
void add_part(Profile& into, Profile part);

/// Appends the runs and usage of `more`, tool by tool. The provenance of `into` stands, if it has any runs,
/// but for its pairing.
void add_runs(Evidence& into, Evidence more);
/// The same for each workload of several recordings, in the order of first appearance.
[[nodiscard]] std::vector<Evidence> add_runs_by_name(std::vector<std::vector<Evidence>> recordings);
/// Whether a harness named these workloads, so that only namesakes may be compared or combined.
[[nodiscard]] bool is_suite(std::span<const Evidence> workloads);

/// Makes the figures what they would be for that many iterations of the same cost.
void scale_to_iterations(Profile& profile, std::uint64_t iterations);

/// Merges each function into `target[function]`, which must be its own target; no_function drops it. The
/// survivors keep their order, and merged symbols become aliases.
void merge_functions(Profile& profile, std::span<const FunctionId> target);

}  // namespace profgate
