// The stages of analysing one quantity, and what they share.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "history/trend/workload_judge.hpp"

namespace profgate::history {

struct QuantityContext {
  const Quantity& quantity;
  WorkloadJudge& judge;
  Environments environments;
  double significance;  ///< The accepted chance of a false alarm among series that are tested together.
  std::size_t totals;   ///< How many totals, and so how many sets of functions, are tested together.
  std::optional<Pin> pin;

  /// How many runs show a level.
  [[nodiscard]] std::size_t level_width() const;
  [[nodiscard]] bool is_recent(std::size_t run) const { return run >= environments.first_recent; }
};

/// Where a series went from one level to another, before anything is judged.
struct Shift {
  Window before;  ///< The nearest few runs on each level.
  Window after;
  BeforeAfter levels;
  double confidence = 1;
};

/// In order. A shift that several environments show is there once for each.
[[nodiscard]] std::vector<Shift> total_shifts(const QuantityContext& context);
/// The same for each hot function, by its index in Quantity::functions.
[[nodiscard]] std::map<std::size_t, std::vector<Shift>> function_shifts(const QuantityContext& context);

struct JudgedSteps {
  std::vector<LevelChange> total;
  /// The steps of the total that are judged on their own, and so are no part of creep.
  std::vector<Shift> large;
  /// The hot functions, and any other that a comparison blames.
  std::map<std::size_t, std::vector<LevelChange>> functions;
};

[[nodiscard]] JudgedSteps judge_steps(const QuantityContext& context);
/// Of causes, those that have a telling part in a total's growth by this share.
[[nodiscard]] std::vector<Contributor> main_causes(std::vector<Contributor> causes, double growth);

/// The runs that show the pinned level and the newest one.
[[nodiscard]] Shift since_pinned(const QuantityContext& context);
/// `levels` are the total's, at the pinned run and now. Nothing if there are too few runs since.
[[nodiscard]] std::optional<LevelChange> judge_creep(const QuantityContext& context,
                                                     std::span<const Shift> large_steps, BeforeAfter levels);

/// The quantity's total, then its functions, the most notable first.
[[nodiscard]] std::vector<TrendSeries> analyse_quantity(const QuantityContext& context);

/// Finds the runs that broke, and takes their values out of the timeline; and the newest runs' missing
/// values.
[[nodiscard]] std::vector<Gap> take_out_gaps(Timeline& timeline, WorkloadJudge& judge);

}  // namespace profgate::history
