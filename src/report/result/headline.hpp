// The first line of a report.
#pragma once

#include <span>
#include <string>

#include "profgate/report/result.hpp"

namespace profgate::report {

/// The one that best says why the verdict is not a pass: the total that is proven to have grown most, if
/// there is one. Of doubts, only the total of the first is telling. Null if there is none, as for a pass.
[[nodiscard]] const Finding* deciding_finding(std::span<const Finding* const> findings, Verdict verdict);

/// The answer that follows the verdict's badge: "work +19.6% (limit +2%)".
[[nodiscard]] std::string headline(const Result& result);

}  // namespace profgate::report
