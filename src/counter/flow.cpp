#include "counter/flow.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <functional>
#include <utility>

namespace profgate::counter {
namespace {

using JunctionSets = boost::disjoint_sets_with_storage<>;

// Element 0 of the sets is the outside.
std::size_t start_of_node(std::size_t node) { return 2 * node + 1; }
std::size_t end_of_node(std::size_t node) { return 2 * node + 2; }

std::size_t start_of_successor(int next) {
  return next < 0 ? 0 : start_of_node(static_cast<std::size_t>(next));
}

/// Joins the ends that no counter could come between.
JunctionSets join_nodes(std::span<const FlowNode> nodes) {
  JunctionSets sets(2 * nodes.size() + 1);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].entered_from_outside) {
      sets.union_set(start_of_node(i), std::size_t{0});
    }
    for (const std::size_t way : {0U, 1U}) {
      if (nodes[i].successors[way] != FlowNode::none && nodes[i].way_costs[way] == 0) {
        sets.union_set(end_of_node(i), start_of_successor(nodes[i].successors[way]));
      }
    }
  }
  return sets;
}

/// Counts the nodes and ways that are off a spanning tree, and joins the ends of the other ways.
FlowPlan choose_counted(std::span<const FlowNode> nodes, JunctionSets& junctions) {
  constexpr std::uint32_t itself = 2;
  struct Place {
    float cost;
    std::uint32_t node;
    std::uint32_t way;
  };
  std::vector<Place> places;
  places.reserve(3 * nodes.size());
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].always_counted) {
      places.push_back({nodes[i].counter_cost, i, itself});
    }
    for (const std::uint32_t way : {0U, 1U}) {
      if (nodes[i].way_costs[way] != 0) {
        places.push_back({nodes[i].way_costs[way], i, way});
      }
    }
  }
  std::ranges::sort(places, std::greater(), &Place::cost);
  FlowPlan plan{.nodes = std::vector<Flow>(nodes.size(), {.counted = true})};
  JunctionSets connected = junctions;
  for (const auto& [cost, node, way] : places) {
    const std::size_t other =
        way == itself ? start_of_node(node) : start_of_successor(nodes[node].successors[way]);
    if (connected.find_set(end_of_node(node)) != connected.find_set(other)) {
      connected.union_set(end_of_node(node), other);
      if (way == itself) {
        plan.nodes[node].counted = false;
      } else {
        junctions.union_set(end_of_node(node), other);
      }
    } else if (way != itself) {
      plan.counted_ways.push_back({.node = node, .successor = way});
    }
  }
  return plan;
}

}  // namespace

FlowPlan plan_flow(std::span<const FlowNode> nodes) {
  JunctionSets sets = join_nodes(nodes);
  FlowPlan plan = choose_counted(nodes, sets);

  struct Junction {
    std::size_t first_end = 0;  ///< Of the tree's blocks that start or end here; `next_end` has the rest.
    std::uint32_t number = 0;
    std::int32_t owed = 0;
    bool is_reached = false;
  };
  std::vector<Junction> junctions(2 * nodes.size() + 1);
  std::vector<std::size_t> next_end(junctions.size());
  for (std::size_t end = 1; end < junctions.size(); ++end) {
    if (!plan.nodes[(end - 1) / 2].counted) {
      next_end[end] = std::exchange(junctions[sets.find_set(end)].first_end, end);
    }
  }
  std::uint32_t numbers = 0;
  std::vector<std::size_t> waiting;
  const auto reach = [&](std::size_t set, std::uint32_t number, std::int32_t owed) {
    junctions[set] = {junctions[set].first_end, number, owed, true};
    waiting.push_back(set);
  };
  // Nodes that are always counted may cut the tree into several.
  for (std::size_t element = 0; element < junctions.size(); ++element) {
    if (const std::size_t root = sets.find_set(element); !junctions[root].is_reached) {
      reach(root, outside_junction, 0);
    }
    while (!waiting.empty()) {
      const Junction near = junctions[waiting.back()];
      waiting.pop_back();
      for (std::size_t end = near.first_end; end != 0; end = next_end[end]) {
        const std::size_t node = (end - 1) / 2;
        const bool forward = end == start_of_node(node);
        const std::size_t far = sets.find_set(forward ? end_of_node(node) : start_of_node(node));
        if (!junctions[far].is_reached) {
          reach(far, ++numbers, near.owed + (forward ? 1 : -1) * nodes[node].instructions);
        }
      }
    }
  }
  const auto flow_between = [&](std::size_t start, std::size_t end, int instructions, bool counted) {
    const Junction& from = junctions[sets.find_set(start)];
    const Junction& to = junctions[sets.find_set(end)];
    return Flow{.from = from.number,
                .to = to.number,
                .owed = from.owed,
                .adds = from.owed + instructions - to.owed,
                .counted = counted};
  };
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    plan.nodes[i] =
        flow_between(start_of_node(i), end_of_node(i), nodes[i].instructions, plan.nodes[i].counted);
  }
  for (auto& [node, successor, flow] : plan.counted_ways) {
    flow = flow_between(end_of_node(node), start_of_successor(nodes[node].successors[successor]), 0, true);
  }
  return plan;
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
