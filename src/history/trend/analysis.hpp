// The steps of analysing one gauge, and what they share.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "history/trend/environments.hpp"
#include "history/trend/limits.hpp"
#include "history/trend/referee.hpp"

namespace profgate::history {

/// Smaller steps are not listed, as exact counts move a little with almost every commit.
inline constexpr double least_listed_share = 0.0005;
inline constexpr std::size_t most_contributors = 5;

struct Analysis {
  const Gauge* gauge;
  std::span<const RunLabel> labels;
  Environments environments;
  GaugeRules rules;
  Referee* referee;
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
  double from_weights = 0;  ///< Growth that is due to gcov's line weights alone; `change` is without it.
  bool unproven = false;    ///< Beyond its limit, but only by growth that a comparison finds inconclusive.
  std::optional<std::size_t> undone_at;  ///< A later run that is back within the limit.

  [[nodiscard]] double growth_of(std::span<const double> values) const {
    return level_in(values, after) - level_in(values, before);
  }
};

/// A change that several environments show is there once for each.
struct GaugeSteps {
  std::vector<Step> total;
  std::map<const Track*, std::vector<Step>> functions;
  std::deque<Track> costless;  ///< Functions that are to blame, but have no cost of their own.
};

/// Judged, and in order. `functions` has the `hot` ones, and any other that a comparison blames.
[[nodiscard]] GaugeSteps gauge_steps(const Analysis& analysis, std::span<const Track* const> hot);
/// Sets the status and the limit by the levels alone.
void hold_total_to_limits(const Analysis& analysis, LevelChange& change);
/// Turns a failure into a warning if it could be chance.
void doubt_if_unproven(const Analysis& analysis, LevelChange& change);
/// Takes steps that were held to the limits by their levels alone.
void apply_rulings(const Analysis& analysis, GaugeSteps& steps);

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
