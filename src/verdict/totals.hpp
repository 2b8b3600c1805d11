// Judges whole-program figures.
#pragma once

#include <optional>
#include <vector>

#include "verdict/accepted_growth.hpp"

namespace profgate::judging {

struct TotalOutcome {
  JudgedTotal total;
  std::optional<Decision> decision;  ///< If it breaks a limit, or seems to.
};

/// Its main metric, then its side events.
[[nodiscard]] std::vector<TotalOutcome> judge_profile_totals(const Context& context,
                                                             const ComparedProfile& profile,
                                                             std::size_t index,
                                                             const AcceptedGrowth& accepted);

/// Those of CPU time, elapsed time and peak memory that both sides recorded. Time may grow by
/// `accepted_share`.
[[nodiscard]] std::vector<TotalOutcome> judge_process_totals(const Context& context, double accepted_share);

/// Whether interleaved runs prove that the program takes less time.
[[nodiscard]] bool is_proven_faster(const Context& context);

/// The decision that a total whose verdict is inconclusive cannot carry a pass.
[[nodiscard]] Decision too_thin(const Context& context, const JudgedTotal& total);

}  // namespace profgate::judging
