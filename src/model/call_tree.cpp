#include "profgate/model/call_tree.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

#include "profgate/model/call_graph.hpp"
#include "profgate/model/working_set.hpp"
#include "profgate/util/lists.hpp"

namespace profgate {
namespace {

constexpr std::size_t most_tree_nodes = 5000;

CallTree tree_from_stacks(const Profile& profile, std::size_t metric) {
  const Column costs = subtree_sums(profile.stacks, profile.stack_costs[metric]);
  auto kept = working_set(costs, 1);
  keep_first(kept, most_tree_nodes);
  CallTree tree;
  std::vector<std::uint32_t> new_index(costs.size(), StackNode::root);
  for (const std::uint32_t index : kept) {
    const auto [parent, function] = profile.stacks[index];
    new_index[index] = static_cast<std::uint32_t>(tree.nodes.size());
    tree.nodes.push_back({parent == StackNode::root ? parent : new_index[parent], function, costs[index]});
  }
  return tree;
}

/// Unfolds the graph costliest frame first. Recursion is flattened: a cycle's members hang below the one
/// that it was entered by.
class GraphUnfolder {
 public:
  GraphUnfolder(const Profile& profile, std::size_t metric)
      : graph_(profile),
        components_(find_components(graph_)),
        own_(profile.summed_self(metric)),
        edge_costs_(inclusive_costs(graph_, metric).edges),
        whole_(components_.sizes.size()),
        members_(components_.sizes.size()) {
    edge_costs_.resize(profile.edges.size());
    Column unclaimed(whole_.size());
    for (std::size_t i = 0; i < edge_costs_.size(); ++i) {
      if (const Edge& edge = profile.edges[i]; leaves_component(edge)) {
        own_[edge.caller] += edge_costs_[i];
        unclaimed[components_.of[edge.callee]] -= edge_costs_[i];
      }
    }
    for (const FunctionId function : working_set(own_, 1)) {
      whole_[components_.of[function]] += own_[function];
      members_[components_.of[function]].push_back(function);
    }
    std::ranges::transform(unclaimed, whole_, unclaimed.begin(), std::plus());
    // Code that is jumped into has no caller, though its cost is within some call. So the costliest roots
    // come first, and the rest get only what is left of the program.
    double left = profile.metrics[metric].has_self ? sum(profile.summed_self(metric)) : HUGE_VAL;
    for (double& cost : unclaimed) {
      cost = std::max(cost, 0.0);
    }
    for (const std::uint32_t i : working_set(unclaimed, 1)) {
      if (const double cost = std::min(unclaimed[i], left); cost > 1e-9 * whole_[i] && !members_[i].empty()) {
        waiting_.emplace(cost, StackNode::root, members_[i].front());
        left -= cost;
      }
    }
  }

  CallTree run() && {
    CallTree tree{.estimated = !graph_.profile().edges.empty()};
    while (!waiting_.empty() && tree.nodes.size() < most_tree_nodes) {
      const auto [cost, parent, function] = waiting_.top();
      waiting_.pop();
      const auto node = static_cast<std::uint32_t>(tree.nodes.size());
      const std::uint32_t component = components_.of[function];
      const bool enters =
          parent == StackNode::root || components_.of[tree.nodes[parent].function] != component;
      tree.nodes.push_back({parent, function, cost});
      const double share = cost / std::max(cost, enters ? whole_[component] : own_[function]);
      for (const std::uint32_t index : graph_.edges_from(function)) {
        if (const Edge& edge = graph_.profile().edges[index]; leaves_component(edge)) {
          offer(share * edge_costs_[index], node, edge.callee);
        }
      }
      for (const FunctionId member :
           std::span(members_[component]).first(enters ? members_[component].size() : 0)) {
        offer(member == function ? 0 : share * own_[member], node, member);
      }
    }
    return tree;
  }

 private:
  [[nodiscard]] bool leaves_component(const Edge& edge) const {
    return components_.of[edge.caller] != components_.of[edge.callee];
  }
  void offer(double cost, std::uint32_t parent, FunctionId function) {
    if (cost > 0) {
      waiting_.emplace(cost, parent, function);
    }
  }

  CallGraph graph_;
  Components components_;
  Column own_;  ///< [function]: self cost plus callees outside its cycle.
  Column edge_costs_;
  Column whole_;  ///< [component]
  std::vector<std::vector<FunctionId>> members_;
  std::priority_queue<std::tuple<double, std::uint32_t, FunctionId>> waiting_;
};

}  // namespace

CallTree build_call_tree(const Profile& profile, std::size_t metric) {
  return profile.stacks.empty() ? GraphUnfolder(profile, metric).run() : tree_from_stacks(profile, metric);
}

}  // namespace profgate
