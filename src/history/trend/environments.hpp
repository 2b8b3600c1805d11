// Sorts a quantity's runs by the machine and compiler behind them. Only runs of one environment are compared.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "history/timeline.hpp"

namespace profgate::history {

/// Run indexes, in rising order.
using Window = std::vector<std::size_t>;
using Runs = std::span<const std::size_t>;

[[nodiscard]] inline Runs from_run(Runs runs, std::size_t run) {
  return {std::ranges::lower_bound(runs, run), runs.end()};
}
[[nodiscard]] inline Runs before_run(Runs runs, std::size_t run) {
  return {runs.begin(), std::ranges::lower_bound(runs, run)};
}

/// The values of those runs that have one.
[[nodiscard]] std::vector<double> values_in(std::span<const double> values, Runs runs);
/// Their median; 0 if there are none.
[[nodiscard]] double level_in(std::span<const double> values, Runs runs);

struct Environments {
  Environments(const Quantity& quantity, std::span<const RunLabel> labels, std::size_t recent_runs);

  Window runs;                  ///< Those in which the quantity has a total.
  std::vector<Window> groups;   ///< The runs of each environment.
  std::vector<std::size_t> of;  ///< [run], an index into `groups`.
  /// Places in `runs` where an environment comes in that is new, or was not in use lately.
  std::vector<std::size_t> arrivals;
  /// A change at this run or later is new: no environment has more than `recent_runs` runs from here on.
  std::size_t first_recent = 0;
  /// The figures are exact counts, and no commit gave different ones twice in one environment.
  bool counts_repeat = false;
};

}  // namespace profgate::history
