// Cost often shows up away from its cause. This finds the edits that could explain a culprit's growth.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/diff/comparison.hpp"
#include "profgate/diff/patch.hpp"
#include "profgate/diff/settings.hpp"

namespace profgate {

/// The file is relative to the source root where it lies within it. Empty or 0 means unknown.
struct Location {
  std::string file;
  std::uint32_t line = 0;
};

/// A line that the diff changes.
struct Suspect {
  std::string function;  ///< The function, macro or file that holds the line.
  Location location;     ///< For a deleted line, the one after it.
  std::string change;    ///< As in the diff, with its "+" or "-".
};

/// One suspect for each place that a small patch changes, in source and build files. None for a large one.
/// `units` are the source files that ran, if they are known; edits to others are left out.
[[nodiscard]] std::vector<Suspect> few_edits(std::span<const PatchedFile> patch,
                                             std::span<const BuildUnit> units);

/// The line of a build file that names a changed flag, or else that could have changed one.
[[nodiscard]] std::optional<Suspect> settings_edit(std::span<const PatchedFile> patch,
                                                   const SettingsChange& change);

/// The changed lines within one function that ran.
struct FunctionEdits {
  const PatchedFile* file = nullptr;
  std::vector<const ChangedLine*> lines;
  std::string inlined_name;  ///< Of the edited function, where the profile counts it as part of this one.
};

class Suspects {
 public:
  /// Both arguments must outlive this.
  Suspects(const Comparison& comparison, std::span<const PatchedFile> patch);

  [[nodiscard]] bool is_edited(PairId id) const { return edits_.contains(id); }
  /// The edited functions that could explain the culprit's growth, likeliest first.
  [[nodiscard]] std::vector<PairId> likeliest(PairId culprit, std::span<const PairId> members) const;
  /// Of an edited function's changed lines, the nearest to `line`.
  [[nodiscard]] Suspect edit_in(PairId id, std::uint32_t line) const;
  [[nodiscard]] std::span<const PatchedFile> patch() const { return patch_; }

 private:
  const Comparison* comparison_;
  std::span<const PatchedFile> patch_;
  std::map<PairId, FunctionEdits> edits_;
};

}  // namespace profgate
