// Counts how often a function's loops went round.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "readers/gcov/flow.hpp"

namespace profgate::readers::gcov {

/// Keeps its buffers from one function to the next.
class LoopCounter {
 public:
  /// The summed counts of the real arcs that lead back to a block on the way from the entry. The arcs are
  /// solved, and stay below `block_count`.
  [[nodiscard]] std::int64_t iterations(std::span<const Arc> arcs, std::size_t block_count);

 private:
  static constexpr std::uint32_t no_arc = UINT32_MAX;
  enum class Visit : std::uint8_t { due, under_way, over };
  struct Node {
    std::uint32_t next_exit = no_arc;
    Visit visit = Visit::due;
  };

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> sibling_;  ///< [arc]: the next that leaves the same block.
  std::vector<std::uint32_t> path_;
};

}  // namespace profgate::readers::gcov
