// Judges whole-program figures.
#pragma once

#include <optional>
#include <vector>

#include "rules/judge/waiver_book.hpp"

namespace profgate::judging {

struct JudgedTotal {
  Total total;
  std::optional<Finding> finding;  ///< If it breaks a limit, or seems to.
  /// For a total that neither fails nor passes: the finding to show if nothing else can give a verdict.
  std::optional<Finding> too_thin;
  bool can_decide = true;        ///< A pass may rest on it.
  const Study* study = nullptr;  ///< Null for a figure of the whole process.
};

[[nodiscard]] JudgedTotal judge_study_total(const Scope& scope, const Study& study, WaiverBook& waivers);

/// CPU time, then peak memory; none unless both sides recorded them.
[[nodiscard]] std::vector<JudgedTotal> judge_process_totals(const Scope& scope, WaiverBook& waivers);

}  // namespace profgate::judging
