// Evidence and a policy in, a verdict out.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "profgate/diff/patch.hpp"
#include "profgate/model/evidence.hpp"
#include "profgate/rules/policy.hpp"
#include "profgate/rules/result.hpp"

namespace profgate {

struct Workload {
  std::string name;
  Evidence base;
  Evidence candidate;
};

struct JudgeOptions {
  std::vector<PatchedFile> patch;  ///< From baseline to candidate; may be empty.
  std::string today;               ///< YYYY-MM-DD, for waivers that expire.
  /// The folder that reported paths are relative to, unless the evidence names its own.
  std::string source_root;
  /// The part of the allowed error rate that this call may spend; below 1 for one look of a sequential test.
  double error_share = 1;
  /// Noisy totals must rule out their failing limit for a pass, whatever the exact ones say.
  bool time_must_pass = false;
  bool full_detail = false;  ///< Every function's row, and the flame graph.
};

/// Normalises the profiles in place. Throws if the sides have nothing in common or cannot be trusted.
[[nodiscard]] Result judge(std::span<Workload> workloads, const Policy& policy, const JudgeOptions& options);

}  // namespace profgate
