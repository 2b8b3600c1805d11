// Asks git about the repository around the working folder.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/history/store.hpp"

namespace profgate {

struct Commit {
  std::string hash;
  std::int64_t date = 0;  ///< When it was committed, in seconds since 1970.
};

/// Nothing if git, the repository or the commit is missing.
[[nodiscard]] std::optional<Commit> find_commit(const std::string& reference);

/// Fills in what git knows of each label's commit.
void place_in_commit_graph(std::span<RunLabel> labels);

/// Puts each workload's runs, which are as in StoreListing, in the order of their commits; a run whose commit
/// git has never known keeps its place. Marks the runs that are off the line of commits through HEAD that has
/// the most runs, since the difference between two branches is no commit's doing.
void follow_commit_graph(std::vector<StoredRun>& runs);

/// Resolves a run's tag or commit, a date, or whatever git can resolve.
class PinFinder {
 public:
  /// `since` may be empty, and then finds nothing.
  explicit PinFinder(std::string since);

  [[nodiscard]] bool names(const RunLabel& run) const;
  /// `runs` are one workload's, oldest first. For a date or a commit without a run of its own, it is the
  /// first run after it, or else the newest.
  [[nodiscard]] std::optional<Pin> find(std::span<const RunLabel> runs) const;

 private:
  std::string since_;
  std::optional<std::int64_t> date_;
  std::optional<Commit> commit_;
};

/// A release may be on a branch of its own, and stays.
[[nodiscard]] inline bool is_in_trend(const StoredRun& run, const PinFinder& pins) {
  return !run.is_on_side_branch || !run.label.tags.empty() || pins.names(run.label);
}

}  // namespace profgate
