// Judges the figures of a history, which are known by their levels over many runs.
#pragma once

#include <optional>
#include <string>

#include "profgate/verdict/judgement.hpp"

namespace profgate {

/// Levels are taken as they stand: telling a change from noise is for whoever found it. A figure without a
/// unit can be held against any limit. The policy must outlive this.
class LevelJudge {
 public:
  LevelJudge(const Policy& policy, std::string workload, std::string today);

  /// A sudden change of a total, or under RuleKind::functions of a function's own cost. Nothing if it is
  /// within the limits. `accepted` is the growth that waivers for functions cover.
  [[nodiscard]] std::optional<Decision> step(RuleKind rule, const MeasuredChange& figure,
                                             double accepted = 0) const;
  /// The limit is on the `slow` part of a total's growth. A waiver is for all of it, up to the `newest`
  /// level.
  [[nodiscard]] std::optional<Decision> creep(RuleKind rule, const MeasuredChange& slow, double newest) const;
  /// A fall too large to believe, in a total whose program's output is not known.
  [[nodiscard]] std::optional<Decision> lost_work(const MeasuredChange& figure) const;

 private:
  [[nodiscard]] std::optional<Breach> assess(RuleKind rule, const MeasuredChange& figure,
                                             const Limits& of_totals) const;

  const Policy* policy_;
  WaiverTest waivers_;
};

}  // namespace profgate
