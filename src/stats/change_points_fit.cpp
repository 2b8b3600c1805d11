// The model: each segment has its own mean, and the noise around it is AR(1) with one correlation and one
// variance for the whole series. For each correlation on a grid, cuts are found by seeded binary
// segmentation; the fit with the best penalised likelihood wins. A wandering series is then explained by a
// high correlation, and not by a staircase.
#include "stats/change_points_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "profgate/stats/change_points.hpp"
#include "profgate/stats/distributions.hpp"

namespace profgate::change_points {
namespace {

constexpr std::array correlations{0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.88, 0.96, 0.999};
/// The values on each side of a cut that show the noise there.
constexpr std::size_t local_reach = 15;

/// The squared error of any segment about its best mean, in constant time.
class SegmentCosts {
 public:
  SegmentCosts(std::span<const double> values, double correlation)
      : values_(values),
        rest_(1 - correlation),
        first_weight_(1 - correlation * correlation),
        sums_(values.size()),
        squares_(values.size()) {
    for (std::size_t i = 1; i < values.size(); ++i) {
      const double innovation = values[i] - correlation * values[i - 1];
      sums_[i] = sums_[i - 1] + innovation;
      squares_[i] = squares_[i - 1] + innovation * innovation;
    }
  }

  [[nodiscard]] double cost(std::size_t begin, std::size_t end) const {
    const double first = values_[begin];
    const double projection = first_weight_ * first + rest_ * (sums_[end - 1] - sums_[begin]);
    const double weight = first_weight_ + rest_ * rest_ * static_cast<double>(end - begin - 1);
    return first_weight_ * first * first + squares_[end - 1] - squares_[begin] -
           projection * projection / weight;
  }
  [[nodiscard]] double gain(std::size_t begin, std::size_t cut, std::size_t end) const {
    return cost(begin, end) - cost(begin, cut) - cost(cut, end);
  }
  /// The gain from one shift of the mean in the whole series, with the noise running on across it.
  [[nodiscard]] double shift_gain(std::size_t cut) const {
    const std::size_t last = values_.size() - 1;
    const auto later = static_cast<double>(last - cut);
    const double mean_weight = first_weight_ + rest_ * rest_ * static_cast<double>(last);
    const double overlap = rest_ + rest_ * rest_ * later;
    const double projection = sums_[cut] - sums_[cut - 1] + rest_ * (sums_[last] - sums_[cut]) -
                              overlap * (first_weight_ * values_[0] + rest_ * sums_[last]) / mean_weight;
    return projection * projection / (1 + rest_ * rest_ * later - overlap * overlap / mean_weight);
  }
  /// What a segment's first value costs in likelihood, as it has no predecessor to be predicted from.
  [[nodiscard]] double restart_cost() const { return -std::log(first_weight_); }

 private:
  std::span<const double> values_;
  double rest_;
  double first_weight_;
  std::vector<double> sums_;
  std::vector<double> squares_;
};

struct Split {
  std::size_t begin;
  std::size_t cut;
  std::size_t end;
  double gain;
};

Split best_split(const SegmentCosts& costs, std::size_t begin, std::size_t end) {
  const double whole = costs.cost(begin, end);
  Split best{begin, begin + least_segment, end, 0};
  for (std::size_t cut = begin + least_segment; cut + least_segment <= end; ++cut) {
    if (const double gain = whole - costs.cost(begin, cut) - costs.cost(cut, end); gain > best.gain) {
      best = {begin, cut, end, gain};
    }
  }
  return best;
}

/// 0, the cuts, and the size.
using Bounds = std::vector<std::size_t>;

/// Splits overlapping intervals of every scale, so that a short excursion is found as well as a small step.
Bounds propose(const SegmentCosts& costs, std::size_t size, double least_gain) {
  std::vector<Split> splits;
  for (std::size_t length = size; length >= 2 * least_segment; length /= 2) {
    for (std::size_t reach = length; reach < size + length / 2; reach += length / 2) {
      const std::size_t end = std::min(reach, size);
      if (const Split split = best_split(costs, end - length, end); split.gain > least_gain) {
        splits.push_back(split);
      }
    }
  }
  std::ranges::stable_sort(splits, std::greater{}, &Split::gain);
  std::set<std::size_t> bounds{0, size};
  for (const Split& split : splits) {
    if (*bounds.upper_bound(split.begin) >= split.end) {
      bounds.insert(split.cut);
    }
  }
  return {bounds.begin(), bounds.end()};
}

/// Moves each cut to its best place between its neighbours, and drops those that gain too little there.
void prune(const SegmentCosts& costs, Bounds& bounds, double least_gain) {
  for (std::size_t count = 0; count != bounds.size();) {
    count = bounds.size();
    Bounds kept{0};
    for (std::size_t i = 1; i + 1 < count; ++i) {
      if (const Split split = best_split(costs, kept.back(), bounds[i + 1]); split.gain > least_gain) {
        kept.push_back(split.cut);
      }
    }
    kept.push_back(bounds.back());
    bounds = std::move(kept);
  }
}

struct LevelFit {
  Bounds bounds;
  double correlation;
  double variance;
  double score;  ///< Penalised deviance; lower is better.
};

LevelFit rate(const SegmentCosts& costs, double correlation, Bounds bounds, double penalty,
              double least_variance) {
  const auto size = static_cast<double>(bounds.back());
  double error = 0;
  for (std::size_t i = 1; i < bounds.size(); ++i) {
    error += costs.cost(bounds[i - 1], bounds[i]);
  }
  const double variance = std::max(error / size, least_variance);
  const double score = size * std::log(variance) + error / variance +
                       static_cast<double>(bounds.size() - 1) * (penalty + costs.restart_cost());
  return {std::move(bounds), correlation, variance, score};
}

/// `penalty` is the deviance that a cut must save.
LevelFit best_fit(std::span<const double> values, double penalty, double least_variance) {
  const auto size = static_cast<double>(values.size());
  const double noise = noise_level(values);
  LevelFit best{.score = HUGE_VAL};
  for (const double correlation : correlations) {
    const SegmentCosts costs(values, correlation);
    const auto fit_of = [&](Bounds bounds) {
      return rate(costs, correlation, std::move(bounds), penalty, least_variance);
    };
    // Half of what is needed at the end: a cut shows less gain before its neighbours are in place.
    Bounds bounds = propose(costs, values.size(),
                            penalty / 2 * std::max(noise * noise * (1 + correlation), least_variance));
    for (std::size_t count = 0; count != bounds.size();) {
      count = bounds.size();
      prune(costs, bounds,
            fit_of(bounds).variance * size * std::expm1((penalty + costs.restart_cost()) / size));
    }
    for (LevelFit fit : {fit_of({0, values.size()}), fit_of(bounds)}) {
      if (fit.score < best.score) {
        best = std::move(fit);
      }
    }
    if (correlation == 0 && bounds.size() == 2) {
      break;  // Correlation only makes a step harder to prove.
    }
  }
  return best;
}

/// The sums behind a least-squares slope.
struct Tilt {
  double moment = 0;
  double spread = 0;

  void add(std::span<const double> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double offset = static_cast<double>(i) - static_cast<double>(values.size() - 1) / 2;
      moment += offset * values[i];
      spread += offset * offset;
    }
  }
};

/// `values` less the slope that their segments have in common.
std::vector<double> without_drift(std::span<const double> values, const Bounds& bounds) {
  Tilt tilt;
  for (std::size_t i = 1; i < bounds.size(); ++i) {
    tilt.add(values.subspan(bounds[i - 1], bounds[i] - bounds[i - 1]));
  }
  std::vector<double> level(values.begin(), values.end());
  for (std::size_t i = 0; i < level.size(); ++i) {
    level[i] -= tilt.moment / tilt.spread * static_cast<double>(i);
  }
  return level;
}

/// The median of the cut's posterior, which is nearer the truth than its mode when the step is small.
std::size_t expected_place(const SegmentCosts& costs, Split split, double variance) {
  std::vector<double> cumulative;
  double total = 0;
  for (std::size_t place = split.begin + least_segment; place + least_segment <= split.end; ++place) {
    total += std::exp(std::min(0.0, costs.gain(split.begin, place, split.end) - split.gain) / (2 * variance));
    cumulative.push_back(total);
  }
  return split.begin + least_segment +
         static_cast<std::size_t>(std::ranges::lower_bound(cumulative, total / 2) - cumulative.begin());
}

/// A cut can also improve the fit at a bend, on a ramp, or in a burst of noise. A step explains its two
/// segments better than a line does, and stands out from the noise next to it.
bool is_abrupt(std::span<const double> values, const LevelFit& fit, Split split, double penalty) {
  const auto both = values.subspan(split.begin, split.end - split.begin);
  Tilt tilt;
  tilt.add(both);
  const double step_gain = SegmentCosts(both, 0).gain(0, split.cut - split.begin, both.size());
  if (tilt.moment * tilt.moment / tilt.spread > step_gain) {
    return false;
  }
  const std::size_t left = split.cut - split.begin;
  std::vector<double> errors;
  for (const auto side : {both.first(left).last(std::min(left, local_reach)),
                          both.subspan(left).first(std::min(both.size() - left, local_reach))}) {
    const double level = median_level(side);
    for (std::size_t i = 1; i < side.size(); ++i) {
      errors.push_back(std::abs(side[i] - level - fit.correlation * (side[i - 1] - level)));
    }
  }
  // 1.48 would estimate the deviation; from so few values, a lower bound on it is fairer.
  const double local = 1.25 * median_level(errors);
  const double shift = SegmentCosts(both, fit.correlation).shift_gain(split.cut - split.begin);
  return shift > penalty * std::max(fit.variance, local * local);
}

}  // namespace

std::vector<Cut> fit_levels(std::span<const double> values, double significance, double least_noise) {
  const auto size = static_cast<double>(values.size());
  const double freedom = size - 2;
  const double tests = 2 * (size - 2 * least_segment + 1);  // Up or down, at each position.
  const double t = student_quantile(significance / tests, freedom);
  const double penalty = size * std::log1p(t * t / freedom);

  LevelFit fit = best_fit(values, penalty, least_noise * least_noise);
  if (fit.bounds.size() == 2) {
    return {};
  }
  std::vector<double> fitted(values.begin(), values.end());
  for (const Bounds& bounds : {Bounds{0, values.size()}, Bounds(fit.bounds)}) {
    auto level = without_drift(values, bounds);
    LevelFit drifting = best_fit(level, penalty, least_noise * least_noise);
    drifting.score += penalty;
    if (drifting.score < fit.score) {
      fit = std::move(drifting);
      fitted = std::move(level);
    }
  }

  const SegmentCosts costs(fitted, fit.correlation);
  std::vector<Cut> cuts;
  for (std::size_t i = 1; i + 1 < fit.bounds.size(); ++i) {
    Split split{fit.bounds[i - 1], fit.bounds[i], fit.bounds[i + 1], 0};
    split.gain = std::max(0.0, costs.gain(split.begin, split.cut, split.end));
    const double tail = student_tail(std::sqrt(split.gain / fit.variance * freedom / size), freedom);
    fit.bounds[i] = expected_place(costs, split, fit.variance);
    cuts.push_back({.index = fit.bounds[i],
                    .p_value = std::min(1.0, tests * tail),
                    .abrupt = is_abrupt(fitted, fit, split, penalty)});
  }
  return cuts;
}

}  // namespace profgate::change_points
