// One figure on both sides, with its noise, and the tests on it.
#pragma once

#include <limits>

namespace profgate {

/// A figure on both sides.
struct BeforeAfter {
  double base = 0;
  double candidate = 0;

  [[nodiscard]] double growth() const { return candidate - base; }
  BeforeAfter& operator+=(const BeforeAfter& more) {
    base += more.base;
    candidate += more.candidate;
    return *this;
  }
};

/// The parts of a counted growth that may cost nothing at run time. No test here uses them.
struct Unproven {
  double layout = 0;    ///< More or fewer source lines along the same branches.
  double branches = 0;  ///< New branches, which the optimiser may merge.
  double libc = 0;      ///< The same calls to other variants of the C library's routines.

  [[nodiscard]] double sum() const { return layout + branches + libc; }
  Unproven& operator+=(const Unproven& more) {
    layout += more.layout;
    branches += more.branches;
    libc += more.libc;
    return *this;
  }
};

/// How much slower the candidate's machine ran.
struct Drift {
  double factor = 1;
  double variance = 0;    ///< Of the factor's logarithm.
  bool is_bound = false;  ///< The factor is the most that it can have been, not an estimate.
};

/// The noise of a run is taken to grow with the figure, as a count's does: its variance is `grain` times the
/// figure. For pure sampling noise, the grain is the cost of one sample.
struct Change {
  double base = 0;  ///< The mean of its runs.
  double candidate = 0;
  double base_runs = 1;
  double candidate_runs = 1;
  double grain = 0;
  double degrees = std::numeric_limits<double>::infinity();  ///< Of freedom, in the grain.
  double bias_variance = 0;  ///< Of the logarithm of the ratio: noise that more runs do not remove.
  Drift drift;
  Unproven unproven;

  [[nodiscard]] double growth() const { return candidate - base; }
  [[nodiscard]] bool is_exact() const { return grain == 0; }
  /// The sides swapped, to test for an improvement.
  [[nodiscard]] Change reversed() const;

  /// The one-sided p-value against "the candidate is at most `ratio` times the base, plus `amount`".
  /// For an exact figure it is 0 or 1.
  [[nodiscard]] double p_growth_beyond(double ratio, double amount = 0) const;
  /// The same against "the candidate is at most `ceiling`".
  [[nodiscard]] double p_above(double ceiling) const;
  /// The lowest that the true base may be, but for a chance of `tail`.
  [[nodiscard]] double least_base(double tail) const;
  /// How far the true growth may be from the measured one, in one direction, but for a chance of `tail`.
  [[nodiscard]] double margin(double tail) const;
};

}  // namespace profgate
