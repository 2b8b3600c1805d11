// The tables that the text, Markdown and HTML reports share.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "profgate/report/result.hpp"
#include "report/common/phrase.hpp"
#include "report/result/suite.hpp"

namespace profgate::report {

/// Every whole-program figure of these compared workloads. `noun` heads their names; without it, they have
/// none.
[[nodiscard]] Table totals_table(std::span<const SuiteRow> rows, std::string_view noun = {});
/// The same for the only workload, or for the `most` worst of a suite that have something to show.
[[nodiscard]] Table totals_table(const Result& result, std::size_t most);
/// The `most` lines of a finding that grew most.
[[nodiscard]] Table lines_table(const Finding& finding, std::size_t most, std::string_view source_url);
/// The functions that changed by the largest share of their program, leaving out what may be noise.
[[nodiscard]] Table largest_changes(const Result& result, std::size_t most, std::string_view source_url);

}  // namespace profgate::report
