// Who calls whom, the cycles among them, and what a call costs with its callees.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/model/rows_by_function.hpp"

namespace profgate {

/// An index over a profile's edges; the profile must outlive it. Nothing here recurses, so depth is no limit.
class CallGraph {
 public:
  explicit CallGraph(const Profile& profile);

  [[nodiscard]] const Profile& profile() const { return *profile_; }
  /// Indexes into Profile::edges.
  [[nodiscard]] std::span<const std::uint32_t> edges_from(FunctionId caller) const {
    return from_.of(caller);
  }
  [[nodiscard]] std::span<const std::uint32_t> edges_to(FunctionId callee) const { return to_.of(callee); }

 private:
  const Profile* profile_;
  RowsByFunction from_;
  RowsByFunction to_;
};

/// The strongly connected groups of functions. One with several members is a cycle.
struct Components {
  std::vector<std::uint32_t> of;          ///< [function]; a callee's number is never above its caller's.
  std::vector<FunctionId> callees_first;  ///< Every function, in order of component.
  std::vector<std::uint32_t> sizes;       ///< [component]
};
[[nodiscard]] Components find_components(const CallGraph& graph);

/// Summed over the runs. Both columns are empty if the profile has neither a call graph nor such figures.
struct InclusiveCosts {
  Column functions;  ///< Self cost plus callees. When estimated, a cycle's member counts only callees outside
                     ///< it.
  Column edges;      ///< The part of the callee's inclusive cost that is due to each edge.
  bool estimated = false;  ///< Shared out by call counts, which assumes that all calls cost the same.
};
[[nodiscard]] InclusiveCosts inclusive_costs(const CallGraph& graph, std::size_t metric);

}  // namespace profgate
