#include "profgate/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "profgate/stats/distributions.hpp"
#include "stats/change_points_fit.hpp"

namespace profgate {
namespace change_points {
namespace {

using Values = std::span<const double>;

/// How far, in standard deviations, a value must stand out from its neighbours to be a spike.
constexpr double spike_height = 3.5;
/// The values on each side that decide the level reported there.
constexpr std::size_t level_reach = 30;
/// Fewer differences than this say nothing about noise.
constexpr std::size_t least_differences = 7;
/// Smaller relative differences are rounding.
constexpr double rounding = 1e-9;

bool differ(double a, double b) { return std::abs(a - b) > rounding * std::max(std::abs(a), std::abs(b)); }

std::vector<double> differences(Values values) {
  std::vector<double> result;
  result.reserve(values.size());
  for (std::size_t i = 1; i < values.size(); ++i) {
    result.push_back(differ(values[i], values[i - 1]) ? values[i] - values[i - 1] : 0);
  }
  return result;
}

/// The series holds each level exactly: it mostly repeats itself, and never flickers.
bool is_noise_free(Values values) {
  const auto moves = differences(values);
  std::size_t count = 0;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    count += moves[i] != 0 ? 1 : 0;
    for (std::size_t next = i + 1; next < std::min(i + least_segment, moves.size()); ++next) {
      if (moves[i] * moves[next] < 0) {
        return false;
      }
    }
  }
  return 4 * count <= moves.size();
}

/// Values from a coarse clock or a rare count mostly repeat, which hides their noise from a median.
double rounding_noise(Values values) {
  double smallest = HUGE_VAL;
  double moves = 0;
  for (const double move : differences(values)) {
    if (move != 0) {
      smallest = std::min(smallest, std::abs(move));
      ++moves;
    }
  }
  return moves == 0 ? 0 : smallest * std::min(0.5, std::sqrt(moves / static_cast<double>(values.size())));
}

/// Pulls in each value that stands above every run of three that holds it, and above its surroundings.
void flatten_peaks(std::vector<double>& values, double height) {
  constexpr std::size_t reach = 5;
  const std::vector<double> given = values;
  for (std::size_t i = 0; i < given.size(); ++i) {
    double plateau = -HUGE_VAL;
    for (std::size_t first = i - std::min<std::size_t>(i, 2); first <= i && first + 2 < given.size();
         ++first) {
      plateau = std::max(plateau, std::min({given[first], given[first + 1], given[first + 2]}));
    }
    if (given[i] > plateau + height) {
      const std::size_t first = i - std::min(i, reach);
      const double around =
          median_level(Values(given).subspan(first, std::min(given.size(), i + reach + 1) - first));
      values[i] = given[i] > around + height ? std::max(plateau, around) : given[i];
    }
  }
}

/// Standardised and without spikes, so that the fit's sums stay small. Noise tends to grow with the level,
/// so positive values are taken as logarithms. Returns the least noise on that scale.
double prepare(std::vector<double>& values) {
  double least_noise = rounding_noise(values);
  const double middle = median_level(values);
  const bool positive = std::ranges::min(values) > 0;
  for (double& value : values) {
    value = positive ? std::log(value) - std::log(middle) : value - middle;
  }
  least_noise /= positive ? middle : 1;
  const double noise = std::max(noise_level(values), least_noise);
  for (int side = 0; side < 2; ++side) {
    flatten_peaks(values, spike_height * noise);
    std::ranges::transform(values, values.begin(), std::negate<>());
  }
  std::ranges::transform(values, values.begin(), [&](double value) { return value / noise; });
  return std::max(least_noise / noise, 0.1);
}

/// Appends the steps within values[begin, end).
void add_noisy_steps(Values all, std::size_t begin, std::size_t end, const ChangePointOptions& options,
                     std::vector<ChangePoint>& found) {
  const Values values = all.subspan(begin, end - begin);
  if (values.size() < 2 * least_segment || std::ranges::adjacent_find(values, differ) == values.end()) {
    return;
  }
  std::vector<double> prepared(values.begin(), values.end());
  const double least_noise = prepare(prepared);
  const auto cuts = fit_levels(prepared, options.significance, least_noise);
  const double noise = cuts.empty() ? 0 : noise_level(values);
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const std::size_t at = cuts[i].index;
    const std::size_t back = std::min(level_reach, at - (i == 0 ? 0 : cuts[i - 1].index));
    const std::size_t ahead =
        std::min(level_reach, (i + 1 < cuts.size() ? cuts[i + 1].index : values.size()) - at);
    const ChangePoint point{.index = begin + at,
                            .before = median_level(values.subspan(at - back, back)),
                            .after = median_level(values.subspan(at, ahead)),
                            .p_value = cuts[i].p_value};
    // Three spikes in a row look like a new level, until the old one is back.
    if (!found.empty() && found.back().index >= begin + least_segment &&
        found.back().index + least_segment == point.index &&
        std::abs(point.after - found.back().before) < noise) {
      found.pop_back();
    } else if (cuts[i].abrupt && differ(point.before, point.after)) {
      found.push_back(point);
    }
  }
}

/// Every difference is a step, unless the series jitters at most runs: then it is those that stand
/// out from the others, and the stretches between them are searched as noisy series.
std::vector<ChangePoint> exact_steps(Values values, const ChangePointOptions& options) {
  const auto moves = differences(values);
  double least_jump = 0;
  if (moves.size() >= least_differences) {
    least_jump = std::numbers::sqrt2 * noise_level(values) *
                 normal_quantile(options.significance / static_cast<double>(2 * moves.size()));
  }
  std::vector<ChangePoint> found;
  std::size_t begin = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (std::abs(moves[i - 1]) > least_jump) {
      add_noisy_steps(values, std::exchange(begin, i), i, options, found);
      found.push_back({.index = i, .before = values[i - 1], .after = values[i]});
    }
  }
  add_noisy_steps(values, begin, values.size(), options, found);
  return found;
}

}  // namespace
}  // namespace change_points

double median_level(std::span<const double> values) {
  if (values.empty()) {
    return 0;
  }
  std::vector<double> order(values.begin(), values.end());
  const auto middle = order.begin() + static_cast<std::ptrdiff_t>(order.size() / 2);
  std::ranges::nth_element(order, middle);
  return order.size() % 2 == 1 ? *middle : *middle / 2 + *std::max_element(order.begin(), middle) / 2;
}

double noise_level(std::span<const double> values) {
  constexpr double median_to_deviation = 1.4826;
  auto moves = change_points::differences(values);
  const double usual = median_level(moves);
  std::ranges::transform(moves, moves.begin(), [&](double move) { return std::abs(move - usual); });
  return median_to_deviation * median_level(moves) / std::numbers::sqrt2;
}

std::vector<ChangePoint> find_change_points(std::span<const double> values,
                                            const ChangePointOptions& options) {
  std::vector<double> present;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) {
      present.push_back(values[i]);
      places.push_back(i);
    }
  }
  std::vector<ChangePoint> found;
  if (options.repeatability == Repeatability::exact ||
      (options.repeatability == Repeatability::unknown && change_points::is_noise_free(present))) {
    found = change_points::exact_steps(present, options);
  } else {
    change_points::add_noisy_steps(present, 0, present.size(), options, found);
  }
  for (ChangePoint& point : found) {
    point.previous = places[point.index - 1];
    point.index = places[point.index];
  }
  return found;
}

}  // namespace profgate
