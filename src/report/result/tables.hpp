// The tables that the text, Markdown and HTML reports share.
#pragma once

#include <cstddef>
#include <string_view>

#include "profgate/report/result.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {

/// Every whole-program figure, the workloads with the worst verdict first.
[[nodiscard]] Table totals_table(const Result& result);
/// The `most` lines of a finding that grew most.
[[nodiscard]] Table lines_table(const Finding& finding, std::size_t most, std::string_view source_url);
/// The functions that changed by the largest share of their program, leaving out what may be noise.
[[nodiscard]] Table largest_changes(const Result& result, std::size_t most, std::string_view source_url);

}  // namespace profgate::report
