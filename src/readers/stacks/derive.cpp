// Works out per-function and per-edge costs from the tree of stacks, in time linear in its size.
#include <boost/unordered/unordered_flat_map.hpp>

#include "profgate/model/call_tree.hpp"
#include "readers/stacks/stack_builder.hpp"

namespace profgate::readers::stacks {
namespace {

constexpr std::uint32_t no_node = StackNode::root;

/// Fills Profile::edges, and gives the edge that leads to each node.
std::vector<std::uint32_t> add_stack_edges(Profile& profile) {
  // Most functions have one caller, and so need no entry in the map.
  std::vector first_edge_to(profile.functions.size(), no_node);
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> later_edges;
  profile.edges.reserve(profile.functions.size());
  std::vector edge_of(profile.stacks.size(), no_node);
  for (std::size_t node = 0; node < edge_of.size(); ++node) {
    if (const auto [parent, callee] = profile.stacks[node]; parent != no_node) {
      const FunctionId caller = profile.stacks[parent].function;
      const auto next = static_cast<std::uint32_t>(profile.edges.size());
      std::uint32_t& first = first_edge_to[callee];
      first = first == no_node ? next : first;
      edge_of[node] =
          first == next || profile.edges[first].caller == caller
              ? first
              : later_edges.try_emplace(std::uint64_t{caller} << 32U | callee, next).first->second;
      if (edge_of[node] == next) {
        profile.edges.push_back({caller, callee, unknown_calls});
      }
    }
  }
  return edge_of;
}

/// The nodes, ordered so that each one's subtree follows it without a gap.
std::vector<std::uint32_t> depth_first_order(std::span<const StackNode> nodes,
                                             std::span<const std::uint32_t> sizes) {
  std::vector<std::uint32_t> order(nodes.size());
  std::vector<std::uint32_t> next_child(nodes.size());
  std::uint32_t next_root = 0;
  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    std::uint32_t& place = nodes[node].parent == no_node ? next_root : next_child[nodes[node].parent];
    order[place] = node;
    next_child[node] = place + 1;
    place += sizes[node];
  }
  return order;
}

}  // namespace

void derive_from_stacks(Profile& profile) {
  const std::span<const StackNode> nodes = profile.stacks;
  const auto edge_of = add_stack_edges(profile);
  const auto sizes = subtree_sums(nodes, std::vector<std::uint32_t>(nodes.size(), 1));
  const auto order = depth_first_order(nodes, sizes);
  Run& run = profile.add_run();
  for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    const Column totals = subtree_sums(nodes, profile.stack_costs[metric]);
    Column& inclusive = profile.inclusive.emplace_back(profile.functions.size());
    Column& edge_costs = profile.edge_costs.emplace_back(profile.edges.size());
    // In recursion a function or an edge is on a stack several times, and only the outermost counts.
    std::vector<std::uint32_t> function_counted_until(inclusive.size());
    std::vector<std::uint32_t> edge_counted_until(edge_costs.size());
    for (std::uint32_t place = 0; place < order.size(); ++place) {
      const std::uint32_t node = order[place];
      const auto count_once = [&](double& cost, std::uint32_t& counted_until) {
        if (place >= counted_until) {
          cost += totals[node];
          counted_until = place + sizes[node];
        }
      };
      const FunctionId function = nodes[node].function;
      run.self[metric][function] += profile.stack_costs[metric][node];
      count_once(inclusive[function], function_counted_until[function]);
      if (const std::uint32_t edge = edge_of[node]; edge != no_node) {
        count_once(edge_costs[edge], edge_counted_until[edge]);
      }
    }
  }
}

}  // namespace profgate::readers::stacks
