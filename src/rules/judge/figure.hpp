// The figures that limits apply to, and the test of a figure against its limits.
#pragma once

#include <optional>
#include <string>

#include "rules/judge/study.hpp"

namespace profgate::judging {

/// A quotient, such as cost per call, whose noise is all in the dividend.
struct Figure {
  Measure measure = Measure::self;
  std::string event;
  std::string unit;
  Change change;
  BeforeAfter divisor{1, 1};
  BeforeAfter program;  ///< The whole program's cost.
  /// The cost that the growth in this figure stands for.
  double extra_cost = 0;

  [[nodiscard]] BeforeAfter value() const {
    return {change.base / divisor.base, change.candidate / divisor.candidate};
  }
  /// What is left to judge once waivers have accepted some of the growth.
  [[nodiscard]] Figure without(double accepted) const;
};

/// A cost in the analysis's metric.
[[nodiscard]] Figure cost_figure(const Analysis& analysis, const Change& change, Measure measure);

/// One function's figure; with `callers`, only the part that is due to them. None if the profiles lack it.
[[nodiscard]] std::optional<Figure> function_figure(const Study& study, const Analysis& analysis, PairId id,
                                                    Measure measure, const NamePattern& callers = {});

/// Whether a limit is in a unit that the figure can be held against.
[[nodiscard]] bool fits(const std::optional<Limit>& limit, std::string_view unit);

struct Breach {
  Status status;
  Limit limit;
  bool is_ceiling = false;

  /// For Finding::limit.
  [[nodiscard]] std::string text() const { return (is_ceiling ? "max " : "") + limit.text; }
};

class LimitTest {
 public:
  explicit LimitTest(const Scope& scope);

  /// The worst that can be said of a figure: `fail` or `warn` if that limit is broken beyond the noise, or
  /// `inconclusive` if it has grown and seems to be past a failing limit. `error_share` is this test's part
  /// of the allowed error rate. Growth that costs less than `min_impact` of the program breaks only `max`.
  [[nodiscard]] std::optional<Breach> assess(const Figure& figure, const Limits& limits, double min_impact,
                                             double error_share) const;
  /// Whether the growth is beyond the noise, whatever its size.
  [[nodiscard]] bool has_grown(const Change& change, double error_share) const;
  [[nodiscard]] double error_rate() const { return error_rate_; }
  [[nodiscard]] std::optional<Interval> interval(const Figure& figure) const;
  /// How far the true growth may be above the measured one; 0 where figures stand as they are.
  [[nodiscard]] double margin(const Change& change) const;
  /// A sentence: how much more to record for the margin to shrink to `gap`.
  [[nodiscard]] std::string advice(const Change& change, double gap, double error_share) const;
  /// The candidate's value, in the dividend, at which a breach begins.
  [[nodiscard]] static double threshold(const Figure& figure, const Breach& breach);

 private:
  [[nodiscard]] std::optional<Breach> assess_growth(const Figure& figure, const Limits& limits,
                                                    double min_impact, double error_share) const;
  [[nodiscard]] Change as_tested(Change change) const;
  [[nodiscard]] double p_value(const Figure& figure, const Breach& breach) const;

  bool allow_for_noise_;
  bool interleaved_;
  bool has_counts_;
  double error_rate_;
};

}  // namespace profgate::judging
