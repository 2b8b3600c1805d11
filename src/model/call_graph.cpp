#include "profgate/model/call_graph.hpp"

#include <algorithm>

namespace profgate {
namespace {

/// Tarjan's algorithm, with its own stack in place of recursion.
class ComponentFinder {
 public:
  explicit ComponentFinder(const CallGraph& graph)
      : graph_(graph), order_(graph.profile().functions.size(), unset), lowest_(order_.size()) {
    found_.of.assign(order_.size(), unset);
  }

  Components run() && {
    for (FunctionId start = 0; start < order_.size(); ++start) {
      if (order_[start] == unset) {
        enter(start);
      }
      while (!path_.empty()) {
        step();
      }
    }
    return std::move(found_);
  }

 private:
  static constexpr std::uint32_t unset = no_function;
  struct Frame {
    FunctionId function;
    std::span<const std::uint32_t> edges_left;
  };

  void enter(FunctionId function) {
    order_[function] = lowest_[function] = visited_++;
    open_.push_back(function);
    path_.push_back({function, graph_.edges_from(function)});
  }

  void step() {
    const auto [function, edges] = path_.back();
    if (edges.empty()) {
      leave(function);
      return;
    }
    path_.back().edges_left = edges.subspan(1);
    const FunctionId callee = graph_.profile().edges[edges.front()].callee;
    if (order_[callee] == unset) {
      enter(callee);
    } else if (found_.of[callee] == unset) {
      lowest_[function] = std::min(lowest_[function], order_[callee]);
    }
  }

  void leave(FunctionId function) {
    path_.pop_back();
    if (lowest_[function] != order_[function]) {
      auto& callers_lowest = lowest_[path_.back().function];
      callers_lowest = std::min(callers_lowest, lowest_[function]);
      return;
    }
    const auto component = static_cast<std::uint32_t>(found_.sizes.size());
    found_.sizes.push_back(0);
    while (found_.of[function] == unset) {
      found_.of[open_.back()] = component;
      found_.callees_first.push_back(open_.back());
      ++found_.sizes.back();
      open_.pop_back();
    }
  }

  const CallGraph& graph_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> lowest_;
  std::vector<FunctionId> open_;
  std::vector<Frame> path_;
  std::uint32_t visited_ = 0;
  Components found_;
};

double edge_weight(const Edge& edge) { return static_cast<double>(std::max<std::int64_t>(edge.calls, 0)); }

/// A cycle is one node: outside callers share its cost by their calls into it.
InclusiveCosts estimate_inclusive(const CallGraph& graph, std::size_t metric) {
  const Profile& profile = graph.profile();
  const Components components = find_components(graph);
  Column calls_in(components.sizes.size());
  for (const Edge& edge : profile.edges) {
    if (components.of[edge.caller] != components.of[edge.callee]) {
      calls_in[components.of[edge.callee]] += edge_weight(edge);
    }
  }
  InclusiveCosts costs{
      .functions = profile.summed_self(metric), .edges = Column(profile.edges.size()), .estimated = true};
  Column component_cost(components.sizes.size());
  for (const FunctionId function : components.callees_first) {
    for (const std::uint32_t index : graph.edges_from(function)) {
      const std::uint32_t target = components.of[profile.edges[index].callee];
      if (target != components.of[function] && calls_in[target] > 0) {
        costs.edges[index] = component_cost[target] * edge_weight(profile.edges[index]) / calls_in[target];
        costs.functions[function] += costs.edges[index];
      }
    }
    component_cost[components.of[function]] += costs.functions[function];
  }
  return costs;
}

}  // namespace

CallGraph::CallGraph(const Profile& profile)
    : profile_(&profile),
      from_(profile, profile.edges, &Edge::caller),
      to_(profile, profile.edges, &Edge::callee) {}

Components find_components(const CallGraph& graph) { return ComponentFinder(graph).run(); }

InclusiveCosts inclusive_costs(const CallGraph& graph, std::size_t metric) {
  const Profile& profile = graph.profile();
  InclusiveCosts costs;
  if (!profile.edge_costs.empty()) {
    costs.edges = profile.edge_costs[metric];
  }
  if (!profile.inclusive.empty()) {
    costs.functions = profile.inclusive[metric];
  } else if (!costs.edges.empty()) {
    costs.functions = profile.summed_self(metric);
    for (std::size_t i = 0; i < costs.edges.size(); ++i) {
      const Edge& edge = profile.edges[i];
      costs.functions[edge.caller] += edge.caller == edge.callee ? 0 : costs.edges[i];
    }
  } else if (!profile.edges.empty()) {
    return estimate_inclusive(graph, metric);
  }
  return costs;
}

}  // namespace profgate
