// All that is known against a culprit: what changed, where, and by which edit. Plain data, with no sentence.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/attribute/attribution.hpp"
#include "profgate/attribute/suspects.hpp"

namespace profgate {

/// The file's path is tidied, and made relative if it lies within `root`.
[[nodiscard]] Location location_under(std::string_view root, std::string_view file, std::uint32_t line);

/// The folders that held each side's source.
struct SourceRoots {
  std::string base;
  std::string candidate;
};
/// Where a function starts: in the candidate, unless it was removed.
[[nodiscard]] Location locate(const Comparison& comparison, PairId id, const SourceRoots& roots);

struct LineChange {
  Location location;  ///< In the candidate.
  double base = 0;
  double candidate = 0;
  bool edited = false;  ///< The diff adds or changes it.
  std::string text;     ///< Left to `report`, which may read the source.
};

struct FunctionChange {
  std::string symbol;
  Change cost;
  std::optional<BeforeAfter> calls;
  bool calls_changed = false;
  bool calls_estimated = false;
  bool started = false;  ///< It ran only in the candidate.
  bool stopped = false;
  std::string library;  ///< The symbol of the library function that most of its growth is owed to, if any.
};

/// The calls from one function to another.
struct CallsChange {
  std::string caller;
  std::string callee;
  std::optional<BeforeAfter> calls;
  bool estimated = false;
};

struct Blame {
  FunctionChange culprit;
  std::string base_symbol;
  bool culprit_leads = true;  ///< Its own cost changed most.
  /// Another function in which the change shows.
  std::optional<FunctionChange> affected;
  bool calls_affected = false;        ///< A call graph shows that the culprit calls it.
  bool affected_is_misnamed = false;  ///< It stands for a clone that the profiler lists under its name.
  std::string offset_by;  ///< The symbol of a function whose cost moved the other way, within the figures.
  std::string includes;   ///< For a new culprit, the symbol of the old function whose cost the figures hold.
  /// Calls of a copy constructor or assignment that hold much of the growth.
  std::optional<CallsChange> copies;
  std::optional<CallsChange> not_inlined;  ///< Calls that the baseline had inlined.
  /// For a cause, the symbols of all that its figures add up, largest change first.
  std::vector<std::string> summed;

  Location location;                ///< The line whose cost grew most, or else the function's first.
  bool located_at_suspect = false;  ///< It is not edited and only now runs, so `location` is the suspect's.
  std::vector<std::string> path;    ///< The symbols on the hot path from the root; empty if unknown.
  std::vector<LineChange> lines;    ///< The few that grew most, worst first.
  std::optional<Suspect> suspect;
  std::vector<Suspect> other_edits;  ///< If the culprit is not edited, the rest of a small diff.
};

/// What changed in a function, or with a `cause`, in all that it affects. Only its first line is located.
[[nodiscard]] Blame blame_for(const Attribution& attribution, PairId culprit, const Cause* cause,
                              const SourceRoots& roots);

/// Adds the hot path, the guilty lines and the suspect. `suspects` are those of the patch.
void trace(Blame& blame, const Comparison& comparison, PairId culprit, const Cause* cause,
           const Suspects& suspects, const SourceRoots& roots);

/// Takes a hot path or a place that the blame lacks from another profiler's view of the culprit.
void trace_in_other(Blame& blame, const Comparison& comparison, PairId culprit, const SourceRoots& roots);

/// For growth whose own code is not edited, in the file `near`. If there is no suspect, a small diff's only
/// edit becomes it; or else its only change to a preprocessor line of that file, which runs no code of its
/// own.
void add_distant_edits(std::vector<Suspect> edits, std::string_view near, std::optional<Suspect>& suspect,
                       std::vector<Suspect>& others);

}  // namespace profgate
