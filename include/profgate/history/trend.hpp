// Finds steps and creep in a history, and judges them by the rules.
#pragma once

#include <string>

#include "profgate/history/trend_result.hpp"
#include "profgate/policy/policy.hpp"

namespace profgate {

struct TrendOptions {
  std::string workload;  ///< Empty for all.
  std::string today;     ///< YYYY-MM-DD, for waivers that expire.
};

/// `source` is a store's folder or a CSV file. Throws if it holds no run that can be read, or if
/// TrendPolicy::since names none.
[[nodiscard]] TrendResult analyse_trend(const std::string& source, const Policy& policy,
                                        const TrendOptions& options);

}  // namespace profgate
