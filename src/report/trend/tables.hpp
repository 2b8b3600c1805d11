// The tables that the text, Markdown and HTML trend reports share.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "report/common/phrase.hpp"
#include "report/trend/notices.hpp"

namespace profgate::report::trend {

/// The first `most` totals, each with a sparkline, its newest level and its change since the pinned run.
[[nodiscard]] Table totals(const TrendResult& result, std::size_t most);
/// The same for the functions whose change is the largest share of their program.
[[nodiscard]] Table movers(const TrendResult& result, std::size_t most);
/// The first `most` notices that are not new.
[[nodiscard]] Table earlier_changes(const TrendResult& result, std::span<const Notice> notices,
                                    std::size_t most, std::string_view commit_url);

}  // namespace profgate::report::trend
