#include "profgate/stats/noise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "profgate/stats/constants.hpp"

namespace profgate {
namespace {

double mean_of(std::span<const double> values) {
  // Summing differences keeps the mean of equal values exact.
  const double first = values.front();
  return first + std::accumulate(values.begin(), values.end(), 0.0, [&](double sum, double v) {
                   return sum + (v - first);
                 }) / static_cast<double>(values.size());
}

double squares_about_mean(std::span<const double> values) {
  const double mean = mean_of(values);
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [&](double sum, double v) { return sum + (v - mean) * (v - mean); });
}

}  // namespace

NoiseModel::NoiseModel(double sample_cost, double run_spread)
    : sample_cost_(sample_cost), run_spread_(run_spread), scale_(1), prior_degrees_(constants::prior_runs) {}

double NoiseModel::expected_grain(double mean) const {
  return constants::sample_dispersion * sample_cost_ + run_spread_ * run_spread_ * mean;
}

NoiseModel::Scatter NoiseModel::scatter(const RunValues& values) const {
  Scatter seen;
  for (const auto* side : {&values.base, &values.candidate}) {
    if (const double mean = mean_of(*side); mean > 0 && expected_grain(mean) * mean > 0) {
      seen.squares += squares_about_mean(*side) / (expected_grain(mean) * mean);
      seen.degrees += static_cast<double>(side->size() - 1);
    }
  }
  return seen;
}

void NoiseModel::calibrate(std::span<const RunValues> figures) {
  if (prior_degrees_ == 0) {
    return;
  }
  Scatter all{constants::prior_runs, constants::prior_runs};
  for (const RunValues& figure : figures) {
    const Scatter seen = scatter(figure);
    all.squares += seen.squares;
    all.degrees += seen.degrees;
  }
  scale_ = all.squares / all.degrees;
}

void NoiseModel::set_grain(Change& change, Scatter seen) const {
  const double degrees = prior_degrees_ + seen.degrees;
  const double level = (std::abs(change.base) + std::abs(change.candidate)) / 2;
  const double estimate =
      degrees > 0 ? (prior_degrees_ * scale_ + seen.squares) / degrees * expected_grain(level) : 0;
  constexpr double finest_grain = 1e-40;  // Keeps products with it from underflowing.
  change.grain = std::max({estimate, sample_cost_, estimate > 0 ? finest_grain : 0});
  // Sampling noise is known, so only the excess over it is uncertain (Satterthwaite's rule).
  if (const double excess = change.grain - sample_cost_; excess > 0 && seen.degrees > 0) {
    change.degrees = degrees * std::pow(change.grain / excess, 2);
  }
}

Change NoiseModel::change(const RunValues& values) const {
  Change result{.base = mean_of(values.base),
                .candidate = mean_of(values.candidate),
                .base_runs = static_cast<double>(values.base.size()),
                .candidate_runs = static_cast<double>(values.candidate.size())};
  set_grain(result, scatter(values));
  return result;
}

Change NoiseModel::change(double base, std::size_t base_runs, double candidate,
                          std::size_t candidate_runs) const {
  Change result{.base = unless_negligible(base),
                .candidate = unless_negligible(candidate),
                .base_runs = static_cast<double>(base_runs),
                .candidate_runs = static_cast<double>(candidate_runs)};
  set_grain(result, {});
  return result;
}

// Yuen's trimmed t-test on the logarithms of the ratios.
Change paired_change(const RunValues& values) {
  std::vector<double> ratios(values.base.size());
  std::ranges::transform(values.base, values.candidate, ratios.begin(),
                         [](double a, double b) { return std::log(b / a); });
  std::ranges::sort(ratios);
  const std::size_t cut = ratios.size() / constants::trimmed_one_in;
  const auto middle = std::span(ratios).subspan(cut, ratios.size() - 2 * cut);
  const double ratio = std::exp(mean_of(middle));
  std::fill_n(ratios.begin(), cut, middle.front());
  std::fill_n(ratios.rbegin(), cut, middle.back());

  const auto pairs = static_cast<double>(ratios.size());
  const auto kept = static_cast<double>(middle.size());
  const double variance = std::max(squares_about_mean(ratios) / (kept * (kept - 1)),
                                   std::pow(constants::least_pair_spread, 2) / pairs);
  const double base = mean_of(values.base);
  return {.base = base,
          .candidate = base * ratio,
          .base_runs = pairs,
          .candidate_runs = pairs,
          .grain = variance * pairs * base * ratio / (1 + ratio),
          .degrees = kept - 1};
}

// The posterior under a mixture of two normal priors on the logarithm of the speed.
Drift estimate_drift(double ratio, double variance, double other_machine) {
  struct Prior {
    double chance;
    double spread;
  };
  const std::array<Prior, 2> priors{{{1 - other_machine, constants::same_machine_spread},
                                     {other_machine, constants::other_machine_spread}}};
  const double seen = std::clamp(std::log(ratio), -3.0, 3.0);
  double weights = 0;
  double mean = 0;
  double second_moment = 0;
  for (const auto [chance, spread] : priors) {
    const double both = spread * spread + variance;
    const double weight = chance * std::exp(-seen * seen / (2 * both)) / std::sqrt(both);
    const double trust = spread * spread / both;
    weights += weight;
    mean += weight * trust * seen;
    second_moment += weight * (std::pow(trust * seen, 2) + trust * variance);
  }
  mean /= weights;
  // Doubt about how much faster the machine was cannot excuse a slowdown, so only what reaches above 1
  // counts.
  const double spread = std::sqrt(std::max(0.0, second_moment / weights - mean * mean));
  const double reach = std::max(0.0, spread + std::min(mean, 0.0) / 2);
  return {.factor = std::exp(std::max(mean, 0.0)), .variance = reach * reach};
}

}  // namespace profgate
