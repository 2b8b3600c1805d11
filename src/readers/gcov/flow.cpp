#include "readers/gcov/flow.hpp"

#include "readers/gcov/records.hpp"

namespace profgate::readers::gcov {

void FlowSolver::add_flow(const Arc& arc) {
  nodes_[arc.from].outflow += static_cast<std::uint64_t>(arc.count);
  nodes_[arc.to].inflow += static_cast<std::uint64_t>(arc.count);
}

bool FlowSolver::solve(std::span<Arc> arcs, std::size_t block_count) {
  nodes_.assign(block_count, {});
  std::size_t unsolved = 0;
  for (std::uint32_t index = 0; index < arcs.size(); ++index) {
    const Arc& arc = arcs[index];
    if ((arc.flags & arc_on_tree) == 0) {
      add_flow(arc);
      continue;
    }
    ++unsolved;
    for (const std::uint32_t end : {arc.from, arc.to}) {
      ++nodes_[end].unknown_arcs;
      nodes_[end].unknown_indexes ^= index;
    }
  }
  // Peels the tree from its leaves: solving a leaf's one unknown arc may make its neighbour a leaf.
  for (std::uint32_t start = 0; start < block_count; ++start) {
    for (std::uint32_t block = start; nodes_[block].unknown_arcs == 1; --unsolved) {
      Node& leaf = nodes_[block];
      const std::uint32_t index = leaf.unknown_indexes;
      Arc& arc = arcs[index];
      const bool leaves = arc.from == block;
      arc.count = static_cast<std::int64_t>(leaves ? leaf.inflow - leaf.outflow : leaf.outflow - leaf.inflow);
      add_flow(arc);
      leaf.unknown_arcs = 0;
      block = leaves ? arc.to : arc.from;
      --nodes_[block].unknown_arcs;
      nodes_[block].unknown_indexes ^= index;
    }
  }
  return unsolved == 0;
}

}  // namespace profgate::readers::gcov
