// The steps of analysing one gauge, and what they share.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "history/trend/environments.hpp"
#include "history/trend/limits.hpp"

namespace profgate::history {

struct Analysis {
  const Gauge* gauge;
  std::span<const RunLabel> labels;
  Environments environments;
  GaugeRules rules;
  double significance;  ///< The accepted chance of a false alarm among series that are tested together.
  std::size_t totals;   ///< How many totals, and so how many sets of functions, are tested together.
  std::size_t pinned;   ///< The run that creep is measured from.
  bool pinned_by_user;

  [[nodiscard]] bool is_exact() const { return gauge->kind == GaugeKind::exact; }
};

/// A change, with the runs that show the level on each side of it.
struct Step {
  LevelChange change;
  Window before;
  Window after;

  [[nodiscard]] double growth_of(std::span<const double> values) const {
    return level_in(values, after) - level_in(values, before);
  }
};

/// Judged, and in order. A change that several environments show is there once for each.
[[nodiscard]] std::vector<Step> total_steps(const Analysis& analysis);
/// As total_steps, for one of `tested` functions.
[[nodiscard]] std::vector<Step> function_steps(const Analysis& analysis, const Track& track,
                                               std::size_t tested);
/// Where the machine or the compiler changed.
[[nodiscard]] std::vector<LevelChange> environment_changes(const Analysis& analysis);

/// The runs that show the pinned level and the newest one; `change` is not filled in.
[[nodiscard]] Step since_pinned(const Analysis& analysis);
/// Nothing if there are too few runs since the pinned one.
[[nodiscard]] std::optional<LevelChange> total_creep(const Analysis& analysis, std::span<const Step> steps);

/// The few functions that did most to move the total over `step`, given each one's growth.
[[nodiscard]] std::vector<Contributor> find_contributors(
    const Gauge& gauge, const Step& step, const std::function<double(const Track&)>& growth_of);

}  // namespace profgate::history
