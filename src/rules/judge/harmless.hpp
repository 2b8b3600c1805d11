#pragma once

#include <string>
#include <vector>

#include "rules/judge/study.hpp"

namespace profgate::judging {

/// Sentences: the renames and moves that a plain diff would have shown as regressions.
[[nodiscard]] std::vector<std::string> harmless_changes(const Study& study,
                                                        std::span<const Finding> findings);

}  // namespace profgate::judging
