#pragma once

#include <string>

#include "profgate/report/result.hpp"

namespace profgate::report {

/// The answer that follows the verdict's badge: "work +19.6% (limit +2%)".
[[nodiscard]] std::string headline(const Result& result);

}  // namespace profgate::report
