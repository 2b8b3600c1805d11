// What every step of judging one workload shares.
#pragma once

#include "profgate/verdict/judge.hpp"

namespace profgate::judging {

struct Context {
  const Policy& policy;
  const JudgeOptions& options;
  const LimitTest& test;
  const Sides& sides;

  /// The waiver that does most for a total. `fall` asks for one that accepts a fall, not growth.
  [[nodiscard]] std::optional<WaiverUse> total_waiver(const MeasuredChange& figure, bool fall = false) const;
  /// Of the waivers with these indexes, the one that does most for the figure.
  [[nodiscard]] std::optional<WaiverUse> best_waiver(std::span<const std::size_t> waivers,
                                                     const MeasuredChange& figure) const;

  /// Completes a decision that has its rule, figure and what is accepted of it, by what the limits say and
  /// whether its waiver holds. `share` is the test's part of the error rate.
  [[nodiscard]] Decision decide(Decision decision, const std::optional<Breach>& breach,
                                double share = 1) const;
};

[[nodiscard]] inline bool holds(const std::optional<WaiverUse>& use) {
  return use && use->state == WaiverState::holds;
}

}  // namespace profgate::judging
