// A workload's flame graphs and tables of functions.
#pragma once

#include <span>
#include <string>

#include "profgate/report/result.hpp"

namespace profgate::report {

/// `findings` are the workload's own. The page needs the assets "table.js" and "flame.js".
[[nodiscard]] std::string html_breakdowns(const WorkloadResult& workload,
                                          std::span<const Finding* const> findings,
                                          const std::string& source_url);

}  // namespace profgate::report
