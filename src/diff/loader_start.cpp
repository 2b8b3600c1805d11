#include "profgate/diff/loader_start.hpp"

#include <algorithm>
#include <vector>

#include "profgate/diff/comparison.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// The loader's functions that no other code leads to, as it does to dlopen or to a thread's variables.
std::vector<bool> start_up_functions(const Side& side) {
  const Profile& profile = side.profile();
  std::vector<bool> is_start_up(profile.functions.size());
  for (FunctionId id = 0; id < is_start_up.size(); ++id) {
    const std::string_view file = base_name(profile.object(id));
    is_start_up[id] = file.starts_with("ld-linux") || file.starts_with("ld-2.");
  }
  std::vector<FunctionId> reached;
  const auto reach = [&](FunctionId id) {
    if (is_start_up[id]) {
      is_start_up[id] = false;
      reached.push_back(id);
    }
  };
  for (const Edge& edge : profile.edges) {
    if (!is_start_up[edge.caller]) {
      reach(edge.callee);
    }
  }
  while (!reached.empty()) {
    const FunctionId caller = reached.back();
    reached.pop_back();
    std::ranges::for_each(side.graph().edges_from(caller),
                          [&](auto edge) { reach(profile.edges[edge].callee); });
  }
  return is_start_up;
}

}  // namespace

Column growth_in_loader_start(const Comparison& comparison) {
  if (comparison.machines() == Machines::interleaved || comparison.metric().kind != MetricKind::exact ||
      comparison.candidate().profile().edge_costs.empty()) {
    return {};
  }
  const std::vector<bool> is_start_up = start_up_functions(comparison.candidate());
  Column growth(comparison.size());
  for (PairId id = 0; id < growth.size(); ++id) {
    const FunctionId function = comparison.pair(id).candidate;
    if (function != no_function && is_start_up[function] && !comparison.is_ignored(id)) {
      growth[id] = comparison.cost(id).growth();
    }
  }
  return growth;
}

}  // namespace profgate
