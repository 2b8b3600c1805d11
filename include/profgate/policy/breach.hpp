// The only test of a figure against its limits.
#pragma once

#include <optional>
#include <string>

#include "profgate/policy/policy.hpp"
#include "profgate/stats/change.hpp"

namespace profgate {

/// In falling order of importance.
enum class Status { fail, inconclusive, warn, accepted, improved };

/// Where the true growth (candidate less base, in the figure's unit) lies, at the rules' confidence.
struct Interval {
  double low = 0;
  double high = 0;
};

/// A figure on both sides. It may be a quotient, such as cost per call, whose noise is all in the dividend.
struct MeasuredChange {
  Measure measure = Measure::self;
  std::string event;
  bool is_main_event = false;  ///< Of its profile.
  std::string unit;
  MetricKind kind = MetricKind::sampled;  ///< An exact kind may still vary between runs.
  Change change;
  BeforeAfter divisor{1, 1};
  BeforeAfter program;    ///< The whole program's cost.
  double extra_cost = 0;  ///< The cost that the growth in this figure stands for.

  [[nodiscard]] BeforeAfter value() const {
    return {change.base / divisor.base, change.candidate / divisor.candidate};
  }
  /// The growth as a fraction of the whole baseline.
  [[nodiscard]] double impact() const { return program.base > 0 ? extra_cost / program.base : 0; }
  /// What is left to judge once waivers have accepted some of the growth.
  [[nodiscard]] MeasuredChange without(double accepted) const;
};

/// A figure of the whole program.
[[nodiscard]] MeasuredChange whole_figure(std::string event, std::string unit, const Change& change);

/// Why a figure that seems past a failing limit does not fail.
enum class Doubt { none, noise, machine_speed, source_layout, new_branches, other_libc };

struct Breach {
  Status status;  ///< `fail`, `inconclusive` or `warn`.
  Limit limit;
  bool is_ceiling = false;
  Doubt doubt = Doubt::none;

  /// The limit as written.
  [[nodiscard]] std::string text() const { return (is_ceiling ? "max " : "") + limit.text; }
  /// The candidate's value, in the dividend, at which the breach begins.
  [[nodiscard]] double threshold(const MeasuredChange& figure) const;
};

/// Whether there is a limit, in a unit that the figure can be held against.
[[nodiscard]] bool fits(const std::optional<Limit>& limit, std::string_view unit);

class LimitTest {
 public:
  /// Without a confidence, figures are taken as they stand. `error_share` is the part of the error rate that
  /// all tests together may spend; each call's `share` is its part of that. A false alarm in any one of
  /// `workloads` fails them all, so they share the chance of one. Intervals and passes are each workload's
  /// own.
  explicit LimitTest(std::optional<double> confidence = {}, double error_share = 1,
                     std::size_t workloads = 1);

  /// The worst that can be said of a figure: `fail` or `warn` if that limit is broken beyond doubt, or
  /// `inconclusive` if a failing limit may be. Growth that costs less than `min_impact` of the program breaks
  /// only `max`.
  [[nodiscard]] std::optional<Breach> assess(const MeasuredChange& figure, const Limits& limits,
                                             double min_impact = 0, double share = 1) const;
  /// Whether the candidate is more than `ratio` times the base, beyond the noise.
  [[nodiscard]] bool exceeds(const Change& change, double ratio, double share = 1) const;
  /// The chance of a false alarm that one workload may spend.
  [[nodiscard]] double alarm_rate() const { return alarm_rate_; }
  /// How far the true growth may be from the measured one; 0 where figures stand as they are.
  [[nodiscard]] double margin(const Change& change) const;
  [[nodiscard]] std::optional<Interval> interval(const MeasuredChange& figure) const;
  /// The runs a side that would shrink the margin to `gap`; 0 if no number would.
  [[nodiscard]] int runs_needed(const Change& change, double gap, double share = 1) const;

 private:
  [[nodiscard]] std::optional<Breach> assess_as_counted(const MeasuredChange& figure, const Limits& limits,
                                                        double min_impact, double share) const;
  [[nodiscard]] Doubt doubt_about(const MeasuredChange& figure, const Breach& breach, double share) const;
  [[nodiscard]] bool is_proven(const MeasuredChange& figure, const Breach& breach, double share) const;
  [[nodiscard]] Change as_tested(Change change) const;

  bool allows_for_noise_;
  double error_rate_;
  double alarm_rate_;
};

}  // namespace profgate
