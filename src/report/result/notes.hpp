// The notes below the totals. In a suite, what holds for many workloads is said once.
#pragma once

#include <string>
#include <vector>

#include "profgate/report/result.hpp"

namespace profgate::report {

/// What the totals could have missed, unless a finding says it.
[[nodiscard]] std::vector<std::string> total_notes(const Result& result);
/// Renames and moved cost.
[[nodiscard]] std::vector<std::string> harmless_changes(const Result& result);

}  // namespace profgate::report
