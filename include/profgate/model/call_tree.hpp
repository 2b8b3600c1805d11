// The tree behind a flame graph.
#pragma once

#include <cstdint>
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

/// The `most_nodes` costliest frames. Without stacks or edges, every function is a root.
[[nodiscard]] CallTree build_call_tree(const Profile& profile, std::size_t metric,
                                       std::size_t most_nodes = 5000);

}  // namespace profgate
