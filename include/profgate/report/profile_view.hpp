// What `profgate show` displays: worked out once, then rendered by each format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/call_graph.hpp"
#include "profgate/model/evidence.hpp"
#include "profgate/report/result_formats.hpp"

namespace profgate {

struct ViewOptions {
  bool raw = false;   ///< Symbols as recorded and runs summed, in place of source functions and means.
  std::string event;  ///< The metric to rank by; empty for the main one.
  /// The most functions and lines to list. 0: a screenful in text and Markdown, and all in other formats.
  std::size_t top = 0;
  /// The folder that paths are shown relative to, unless the evidence names its own. JSON keeps them whole.
  std::string source_root;
};

/// How few functions and blocks make up a share of the cost.
struct WorkingSetSize {
  double share = 0;
  std::size_t functions = 0;
  std::optional<std::size_t> blocks;
};

/// One profiler's figures. Those held here are as shown; those in `profile` need dividing by `divisor`.
struct ProfileView {
  const Profile* profile;
  CallGraph graph;
  std::size_t metric = 0;  ///< The one that ranks the functions.
  double divisor = 1;      ///< The number of runs, or 1 for a raw view.

  std::string source_root{};

  std::vector<Column> self;         ///< [metric][function]; a column is empty where it is unknown.
  std::vector<InclusiveCosts> all;  ///< [metric]
  std::vector<double> whole;        ///< [metric]: the program's cost.
  std::vector<std::int64_t> calls;  ///< [function], summed over the runs.

  std::vector<FunctionId> ranked;  ///< Every function, costliest first; those that never ran come last.
  std::size_t ran = 0;             ///< How many have a cost or a call.
  std::vector<std::vector<FunctionId>> cycles;  ///< Cycles and their members are in order of rank.
  std::vector<WorkingSetSize> working_set;
  std::vector<std::uint32_t> hot_lines;  ///< Indexes into Profile::lines, costliest first.

  [[nodiscard]] const Metric& ranking_metric() const { return profile->metrics[metric]; }
  /// What the functions are ranked by: self cost, or inclusive cost where there is no other.
  [[nodiscard]] const Column& costs() const {
    return self[metric].empty() ? all[metric].functions : self[metric];
  }
  /// The file is relative to the source root if it lies within it.
  [[nodiscard]] Location locate(StringId file, std::uint32_t line) const;
  [[nodiscard]] Location locate(FunctionId id) const {
    return locate(profile->functions[id].file, profile->functions[id].line);
  }
  /// A summed call count as shown.
  [[nodiscard]] std::optional<double> shown_calls(std::int64_t summed) const {
    return summed == unknown_calls ? std::nullopt : std::optional(static_cast<double>(summed) / divisor);
  }
};

struct EvidenceView {
  const Evidence* evidence;
  ViewOptions options;
  std::vector<ProfileView> profiles;  ///< The one with the chosen event first, then exact before sampled.
  std::vector<std::string> warnings;  ///< Sentences, defects included.
};

/// Normalises the profiles in place unless the view is raw. The evidence must outlive the view. Throws if no
/// profile has the event.
[[nodiscard]] EvidenceView view_evidence(Evidence& evidence, const ViewOptions& options);

/// The default first.
[[nodiscard]] std::vector<std::string_view> profile_format_names();

/// One workload in full, or a list of several.
[[nodiscard]] std::string render_profile(std::span<const EvidenceView> views, std::string_view format,
                                         const RenderOptions& options);

}  // namespace profgate
