// What the trend reports say about a step or creep. Each sentence is made here once, so formats differ only
// in markup.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/report/result.hpp"
#include "report/common/phrase.hpp"
#include "report/trend/notices.hpp"

namespace profgate::report::trend {

/// As spelled in JSON.
[[nodiscard]] std::string_view status_word(TrendStatus status);
[[nodiscard]] Phrase status_phrase(TrendStatus status);

/// "+12.0%", or "crept +6.1%".
[[nodiscard]] std::string change_words(const Notice& notice);
/// "+12.0% (1,000 -> 1,120), limit +2%"
[[nodiscard]] std::string figures(const Notice& notice);
/// Its note, confidence and contributors, a sentence each.
[[nodiscard]] std::vector<std::string> details(const Notice& notice);

/// What a comparison says about a function's step; nothing for a total.
[[nodiscard]] std::optional<Finding> function_finding(const LevelChange& change);
/// A sentence, or empty.
[[nodiscard]] std::string note_of(const Notice& notice);
/// The limit that it breaks, as written; or empty.
[[nodiscard]] std::string limit_of(const LevelChange& change);

}  // namespace profgate::report::trend
