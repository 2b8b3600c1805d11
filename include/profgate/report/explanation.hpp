// How one function was matched, measured and judged.
#pragma once

#include <string>

#include "profgate/report/describe.hpp"

namespace profgate {

/// `name` is a pattern as in a rule, and may be the function's old name. Throws if it matches nothing.
[[nodiscard]] std::string explain_function(const Judgement& judgement, const DescribeOptions& options,
                                           const std::string& name, bool colour);

}  // namespace profgate
