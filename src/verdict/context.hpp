// What every step of judging one workload shares.
#pragma once

#include "profgate/verdict/judge.hpp"

namespace profgate::judging {

struct Context {
  const Policy& policy;
  const JudgeOptions& options;
  const LimitTest& test;
  const Sides& sides;
  WaiverTest waivers{policy, sides.name(), options.today};

  /// Completes a decision that has its rule, figure and what is accepted of it, by what the limits say and
  /// whether its waiver holds. `share` is the test's part of the error rate.
  [[nodiscard]] Decision decide(Decision decision, const std::optional<Breach>& breach,
                                double share = 1) const;
};

}  // namespace profgate::judging
