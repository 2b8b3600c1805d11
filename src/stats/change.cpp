#include "profgate/stats/change.hpp"

#include <algorithm>
#include <cmath>

#include "profgate/stats/distributions.hpp"

namespace profgate {
namespace {

double deviance_term(double seen, double expected) {
  return seen > 0 ? 2 * seen * std::log(seen / expected) : 0;
}

/// A figure that equals its limit does not break it, whatever the rounding.
double certain_p(double figure, double limit) { return figure > limit + 1e-12 * std::abs(limit) ? 0 : 1; }

}  // namespace

Change Change::reversed() const {
  Change other = *this;
  std::swap(other.base, other.candidate);
  std::swap(other.base_runs, other.candidate_runs);
  other.drift.factor = 1;
  other.unproven = {.layout = -unproven.layout, .libc = -unproven.libc};
  return other;
}

// The likelihood-ratio test of two Poisson rates, which stays accurate for a handful of samples.
double Change::p_growth_beyond(double ratio, double amount) const {
  if (is_exact()) {
    return certain_p(candidate, base * ratio + amount);
  }
  const double before = std::max(base, 0.0) * base_runs / grain;
  const double after = std::max(candidate - amount, 0.0) * candidate_runs / grain;
  if (after == 0 || ratio <= 0) {
    return after == 0 ? 1 : 0;
  }
  const double odds = ratio * drift.factor * candidate_runs / base_runs;
  const double expected_before = (before + after) / (1 + odds);
  const double expected_after = expected_before * odds;
  const double deviance = deviance_term(before, expected_before) + deviance_term(after, expected_after);
  const double sampling_variance = 1 / expected_before + 1 / expected_after;
  const double kept = sampling_variance / (sampling_variance + bias_variance + drift.variance);
  const double z = std::copysign(std::sqrt(std::max(deviance, 0.0) * kept), after - expected_after);
  return student_tail(z, degrees / (kept * kept));
}

double Change::p_above(double ceiling) const {
  if (is_exact() || ceiling <= 0) {
    return certain_p(candidate, ceiling);
  }
  // The square root makes a count's noise the same at every level.
  const double gap = std::sqrt(std::max(candidate, 0.0)) - std::sqrt(ceiling);
  return student_tail(2 * gap * std::sqrt(candidate_runs / grain), degrees);
}

double Change::least_base(double tail) const {
  const double root = std::sqrt(std::max(base, 0.0)) -
                      (is_exact() ? 0 : student_quantile(tail, degrees) * std::sqrt(grain / base_runs) / 2);
  return root > 0 ? root * root : 0;
}

double Change::margin(double tail) const {
  if (is_exact()) {
    return 0;
  }
  const double sampling = grain * (std::max(base, grain / base_runs) / base_runs +
                                   std::max(candidate, grain / candidate_runs) / candidate_runs);
  const double variance = sampling + bias_variance * std::abs(base * candidate);
  return student_quantile(tail, degrees * std::pow(variance / sampling, 2)) * std::sqrt(variance);
}

}  // namespace profgate
