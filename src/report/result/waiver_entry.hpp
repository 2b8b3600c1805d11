// The waivers that a report offers to paste.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/report/result.hpp"

namespace profgate::report {

/// A sentence to put above the entries.
inline constexpr std::string_view accept_advice =
    "If the cost is intended, add this to the rules file with your reason. A waiver is tied to this "
    "baseline, so it is spent once merged.";

/// The lines of YAML that accept each figure that fails: "accept:", then one for each. None if nothing fails.
[[nodiscard]] std::vector<std::string> accept_lines(const Result& result);

}  // namespace profgate::report
