#pragma once

#include <vector>

#include "history/trend/analysis.hpp"

namespace profgate::history {

/// The gauge's total, then its hot functions, the most notable first.
[[nodiscard]] std::vector<TrendSeries> analyse_gauge(const Analysis& analysis);

}  // namespace profgate::history
