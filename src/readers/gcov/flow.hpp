// Recovers every arc's count from the few arcs that the compiler instrumented.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace profgate::readers::gcov {

inline constexpr std::uint32_t entry_block = 0;

struct Arc {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint32_t flags = 0;
  std::int64_t count = 0;
};

/// Keeps its buffers from one function to the next. Sums wrap around, as the program's counters do.
class FlowSolver {
 public:
  /// Sets the count of each arc on the spanning tree, so that what enters a block also leaves it. The arcs
  /// must include one from the exit to the entry, and stay below `block_count`. False if they form no tree.
  [[nodiscard]] bool solve(std::span<Arc> arcs, std::size_t block_count);
  [[nodiscard]] std::int64_t count_of_block(std::size_t block) const {
    return static_cast<std::int64_t>(nodes_[block].inflow);
  }

 private:
  struct Node {
    std::uint64_t inflow = 0;
    std::uint64_t outflow = 0;
    std::uint32_t unknown_arcs = 0;
    std::uint32_t unknown_indexes = 0;  ///< Their exclusive or, which is the arc itself once one is left.
  };
  void add_flow(const Arc& arc);

  std::vector<Node> nodes_;
};

}  // namespace profgate::readers::gcov
