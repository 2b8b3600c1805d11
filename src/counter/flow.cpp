#include "counter/flow.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <numeric>

namespace profgate::counter {
namespace {

using JunctionSets = boost::disjoint_sets_with_storage<>;

// Element 0 of the sets is the outside.
std::size_t start_of_node(std::size_t node) { return 2 * node + 1; }
std::size_t end_of_node(std::size_t node) { return 2 * node + 2; }

JunctionSets join_nodes(std::span<const FlowNode> nodes) {
  JunctionSets sets(2 * nodes.size() + 1);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].entered_from_outside) {
      sets.union_set(start_of_node(i), std::size_t{0});
    }
    for (const int next : nodes[i].successors) {
      if (next != FlowNode::none) {
        sets.union_set(end_of_node(i), next < 0 ? 0 : start_of_node(static_cast<std::size_t>(next)));
      }
    }
  }
  return sets;
}

/// Marks the nodes off a spanning tree as counted.
void choose_counted(std::span<const FlowNode> nodes, JunctionSets connected, std::span<Flow> flows) {
  std::vector<std::size_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(-nodes[i].counter_cost, i); });
  for (const std::size_t i : order) {
    const auto from = connected.find_set(start_of_node(i));
    const auto to = connected.find_set(end_of_node(i));
    flows[i].counted = nodes[i].always_counted || from == to;
    if (!flows[i].counted) {
      connected.link(from, to);
    }
  }
}

}  // namespace

std::vector<Flow> plan_flow(std::span<const FlowNode> nodes) {
  JunctionSets sets = join_nodes(nodes);
  std::vector<Flow> flows(nodes.size());
  choose_counted(nodes, sets, flows);

  struct Junction {
    std::size_t first_end = 0;  ///< Of the tree's blocks that start or end here; `next_end` has the rest.
    std::uint32_t number = 0;
    std::int32_t owed = 0;
  };
  std::vector<Junction> junctions(2 * nodes.size() + 1);
  std::vector<std::size_t> next_end(junctions.size());
  for (std::size_t end = 1; end < junctions.size(); ++end) {
    if (!flows[(end - 1) / 2].counted) {
      next_end[end] = std::exchange(junctions[sets.find_set(end)].first_end, end);
    }
  }
  std::vector<std::size_t> visited{sets.find_set(std::size_t{0})};
  for (std::size_t i = 0; i < visited.size(); ++i) {
    const Junction& near = junctions[visited[i]];
    for (std::size_t end = near.first_end; end != 0; end = next_end[end]) {
      const std::size_t node = (end - 1) / 2;
      const bool forward = end == start_of_node(node);
      const std::size_t far = sets.find_set(forward ? end_of_node(node) : start_of_node(node));
      if (far != visited.front() && junctions[far].number == 0) {
        junctions[far].number = static_cast<std::uint32_t>(visited.size());
        junctions[far].owed = near.owed + (forward ? 1 : -1) * nodes[node].instructions;
        visited.push_back(far);
      }
    }
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Junction& from = junctions[sets.find_set(start_of_node(i))];
    const Junction& to = junctions[sets.find_set(end_of_node(i))];
    flows[i] = {.from = from.number,
                .to = to.number,
                .owed = from.owed,
                .adds = from.owed + nodes[i].instructions - to.owed,
                .counted = flows[i].counted};
  }
  return flows;
}

void solve_flow(std::span<FlowCount> blocks) {
  std::vector<std::int64_t> surplus(blocks.size() + 1);
  std::vector<FlowCount*> towards_root(surplus.size());
  const auto settle = [&](const FlowCount& block) {
    surplus[block.flow.from] -= block.passes;
    surplus[block.flow.to] += block.passes;
  };
  for (FlowCount& block : blocks) {
    surplus[block.flow.from] += block.entries;
    if (block.flow.counted) {
      settle(block);
    } else {
      towards_root[std::max(block.flow.from, block.flow.to)] = &block;
    }
  }
  for (std::size_t junction = blocks.size(); junction != outside_junction; --junction) {
    if (FlowCount* block = towards_root[junction]) {
      block->passes = block->flow.from == junction ? surplus[junction] : -surplus[junction];
      settle(*block);
    }
  }
}

}  // namespace profgate::counter
