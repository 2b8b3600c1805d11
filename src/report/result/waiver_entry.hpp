// The waivers that a report offers to paste.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/rules/result.hpp"

namespace profgate::report {

/// A sentence to put above the entries.
inline constexpr std::string_view accept_advice =
    "If the cost is intended, run `profgate accept BASE NEW --reason TEXT`, or add this to the rules file "
    "with "
    "your reason. A waiver is tied to this baseline, so it is spent once merged.";

/// A YAML mapping on one line for each figure that fails.
[[nodiscard]] std::vector<std::string> waiver_entries(const Result& result);

}  // namespace profgate::report
