// Chooses the few places that need a counter, and works out the counts of the rest.
//
// Blocks meet at junctions: the end of a block and the starts of its successors are one junction, unless the
// way from one to the other is counted. As much flows out of a junction as into it, so the blocks of a
// spanning tree over the junctions need no counter (Knuth and Stevenson, 1973). Nor need they add to the
// thread's running total of instructions: what is still owed to the total at a junction is the same by every
// path, and the counted places make up the difference. A block that ends in a call is always counted, by the
// call; a call that does not return to the next block is a departure.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace profgate::counter {

/// The junction that stands for all other code, and for the root of any other tree. Nothing is owed there.
constexpr std::uint32_t outside_junction = 0;

struct FlowNode {
  static constexpr int none = -1;
  static constexpr int outside = -2;

  std::array<int, 2> successors{none, none};  ///< Indexes of other nodes, or one of the above.
  bool entered_from_outside = false;
  bool always_counted = false;
  int instructions = 0;
  float counter_cost = 0;  ///< The dearest places are the first to be spared a counter.
  /// The same for the way to each successor. 0 if it cannot have a counter.
  std::array<float, 2> way_costs{};
};

struct Flow {
  std::uint32_t from = outside_junction;  ///< Junctions are numbered so that a tree's leaves come last.
  std::uint32_t to = outside_junction;
  std::int32_t owed = 0;  ///< At `from`.
  std::int32_t adds = 0;  ///< To the running total, if counted.
  bool counted = false;
};

struct FlowPlan {
  struct Way {
    std::size_t node;
    std::size_t successor;  ///< 0 or 1.
    Flow flow;
  };

  std::vector<Flow> nodes;
  std::vector<Way> counted_ways;
};

[[nodiscard]] FlowPlan plan_flow(std::span<const FlowNode> nodes);

struct FlowCount {
  Flow flow;
  std::int64_t passes = 0;   ///< From its start to its end. Given if it is counted.
  std::int64_t entries = 0;  ///< Arrivals at its start by no planned path, less such departures.
};

/// Fills in the passes of the blocks that are not counted. The counted ways must be among them.
void solve_flow(std::span<FlowCount> blocks);

}  // namespace profgate::counter
