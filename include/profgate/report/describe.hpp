// Puts a judgement into words.
#pragma once

#include <span>
#include <string>

#include "profgate/report/result.hpp"
#include "profgate/verdict/judge.hpp"

namespace profgate {

struct DescribeOptions {
  std::span<const PatchedFile> patch;  ///< From baseline to candidate; may be empty.
  /// The folder that reported paths are relative to, unless the evidence names its own.
  std::string source_root;
  bool full_detail = false;  ///< Every function's row, and the flame graph.
  Shard shard;               ///< Needed only where there may be no workload to say so.
};

/// Throws if a workload is broken, since then there is no result to report.
[[nodiscard]] Result describe(const Judgement& judgement, const DescribeOptions& options);

/// A sentence.
[[nodiscard]] std::string out_of_budget_warning(double budget_seconds, std::size_t runs_a_side);

}  // namespace profgate
