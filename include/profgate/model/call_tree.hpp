// The tree behind a flame graph.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profgate/model/profile.hpp"

namespace profgate {

struct CallTree {
  struct Node {
    std::uint32_t parent;  ///< StackNode::root, or an earlier node.
    FunctionId function;
    double cost;  ///< Callees included, summed over the runs.
  };
  std::vector<Node> nodes;
  bool estimated = false;  ///< Unfolded from a call graph, not from recorded stacks.
};

/// For each node of the stacks, its value plus those of all the nodes that it leads to.
template <class Value>
[[nodiscard]] std::vector<Value> subtree_sums(std::span<const StackNode> nodes, std::vector<Value> values) {
  for (std::size_t node = nodes.size(); node-- > 0;) {
    if (nodes[node].parent != StackNode::root) {
      values[nodes[node].parent] += values[node];
    }
  }
  return values;
}

/// The few thousand costliest frames. Without stacks or edges, every function is a root.
[[nodiscard]] CallTree build_call_tree(const Profile& profile, std::size_t metric);

}  // namespace profgate
