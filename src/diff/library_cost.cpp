#include "diff/library_cost.hpp"

#include <algorithm>
#include <span>

namespace profgate {
namespace {

struct CostTransfer {
  FunctionId from;
  FunctionId to;
  double share;
};

/// Cycles among library functions alone: one that passes through a user's callback is no cycle here.
Components library_components(const Profile& profile, const std::vector<bool>& library) {
  Profile inner{.functions = profile.functions};
  std::ranges::copy_if(profile.edges, std::back_inserter(inner.edges),
                       [&](const Edge& edge) { return library[edge.caller] && library[edge.callee]; });
  return find_components(CallGraph(inner));
}

/// In an order such that a function has received all its cost before it passes any on.
std::vector<CostTransfer> plan_transfers(const CallGraph& graph, const Column& edge_costs,
                                         const std::vector<bool>& library) {
  const Components components = library_components(graph.profile(), library);
  std::vector<CostTransfer> transfers;
  for (std::span rest(components.callees_first); !rest.empty();) {
    const auto members = rest.first(components.sizes[components.of[rest.front()]]);
    rest = rest.subspan(members.size());
    if (!library[members.front()]) {
      continue;
    }
    for (const FunctionId member : members.subspan(1)) {
      transfers.push_back({member, members.front(), 1});
    }
    const std::size_t first = transfers.size();
    double whole = 0;
    for (const FunctionId member : members) {
      for (const std::uint32_t index : graph.edges_to(member)) {
        const FunctionId caller = graph.profile().edges[index].caller;
        if (components.of[caller] != components.of[member] && edge_costs[index] > 0) {
          transfers.push_back({members.front(), caller, edge_costs[index]});
          whole += edge_costs[index];
        }
      }
    }
    for (CostTransfer& transfer : std::span(transfers).subspan(first)) {
      transfer.share /= whole;
    }
  }
  return transfers;
}

}  // namespace

std::vector<Column> charge_library_cost(const CallGraph& graph, std::size_t metric,
                                        const std::vector<bool>& library, std::vector<Column> runs) {
  if (std::ranges::find(library, true) == library.end()) {
    return runs;
  }
  const auto transfers = plan_transfers(graph, graph.profile().edge_costs[metric], library);
  for (Column& costs : runs) {
    for (const auto& [from, to, share] : transfers) {
      costs[to] += costs[from] * share;
    }
    for (const CostTransfer& transfer : transfers) {
      costs[transfer.from] = 0;
    }
  }
  return runs;
}

}  // namespace profgate
