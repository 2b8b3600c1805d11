// The record of what has been translated for one address space, and where it was put.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "counter/code_map.hpp"
#include "counter/flow.hpp"
#include "counter/shared_memory.hpp"
#include "counter/x86_64/assembler.hpp"
#include "counter/x86_64/instruction.hpp"
#include "counter/x86_64/layout.hpp"

namespace profgate::counter {

/// One instruction's translation. The offsets are from its block's.
struct Step {
  /// Values of `borrows` besides a register's number. That register is in ThreadState::borrowed.
  static constexpr std::uint8_t nothing = 16;
  static constexpr std::uint8_t r11_and_rcx = 17;
  static constexpr std::uint8_t beyond_repair = 18;

  std::uint8_t length : 4 = 0;  ///< In the program.
  bool is_division : 1 = false;
  bool is_atomic : 1 = false;
  std::uint8_t borrows = nothing;  ///< What to put back if it faults after `body`.
  std::uint16_t body = 0;  ///< After any counting. The registers are the program's here, and at `end`.
  std::uint16_t end = 0;
};

struct Block {
  std::uint64_t address = 0;
  Flow flow;
  std::uint32_t code = 0;
  std::uint32_t unit = 0;
  std::uint32_t first_step = 0;
  std::uint32_t counter = 0;        ///< Its offset in a sheet, or 0. A call's edges count for it.
  std::uint32_t entry_counter = 0;  ///< Counts arrivals from other units, unless it starts outside.
  std::uint32_t entry = 0;          ///< Code that jumps from other units can aim at, once made.
  std::uint32_t call_entry = 0;     ///< The same for calls.
  std::uint32_t last_edge = 0;
  std::uint32_t neighbour = 0;   ///< The next in a chain of blocks whose addresses are close.
  std::uint16_t counted_at = 0;  ///< The offset of its counting, if that precedes an instruction.
  std::uint8_t steps = 0;
  std::uint8_t stub_instructions = 0;
  Instruction::Kind ending = Instruction::Kind::plain;
  bool is_waiting = false;
  bool needs_flags = true;

  [[nodiscard]] bool calls() const {
    return ending == Instruction::Kind::call || ending == Instruction::Kind::indirect_call;
  }
};

/// A way on from a branch that has a counter of its own.
struct CountedWay {
  std::uint32_t from = 0;  ///< Junctions, as in Flow.
  std::uint32_t to = 0;
  std::uint32_t counter = 0;
};

/// Blocks that were translated together, and jump straight to one another.
struct Unit {
  std::uint32_t first_block = 0;
  std::uint32_t blocks = 0;
  std::uint32_t first_way = 0;
  std::uint32_t ways = 0;
  std::uint32_t mapping = 0;
  bool is_dropped = false;
};

/// What only the tracer needs to know of an Edge.
struct EdgeOrigin {
  std::uint64_t target = 0;
  std::uint32_t block = 0;  ///< 0 for a signal handler's frame, which nothing called.
  std::uint32_t target_mapping = 0;
  std::uint32_t previous = 0;  ///< Of the same block.
};

/// A direct jump or call out of a unit. It stops for the tracer while its target has no translation.
struct Link {
  std::uint64_t target = 0;
  std::uint32_t place = 0;     ///< For Assembler::aim.
  std::uint32_t unlinked = 0;  ///< The code that stops.
  std::uint32_t edge = 0;
  std::uint32_t previous = 0;  ///< To the same target.
};

/// A place in a block's translation.
struct Position {
  std::uint32_t block = 0;
  std::uint32_t done = 0;  ///< How many of its instructions have run.
  std::uint32_t offset = 0;
  bool is_clean = false;  ///< The registers are the program's, and no counting is half done.
};

/// Index 0 of each list is a blank that stands for none. Nothing is ever removed, so that old counts keep
/// their meaning.
struct Translation {
  /// Writes the routines into an empty arena.
  Translation(std::shared_ptr<SharedMemory> empty, CodeMap map);
  /// For a forked process: uses a copy of the arena from now on.
  void move_to(std::shared_ptr<SharedMemory> copy);

  [[nodiscard]] Edge& edge(std::uint32_t index) const {
    return memory->at<Edge>(address_of_edge(index) - arena::start);
  }
  [[nodiscard]] static std::uint32_t address_of_edge(std::uint32_t index) {
    return arena::edges + index * static_cast<std::uint32_t>(sizeof(Edge));
  }
  /// Throws unless it is one, as the program could have overwritten it.
  [[nodiscard]] std::uint32_t edge_at(std::uint64_t address) const;
  /// The block must be written, if it ends in a call.
  std::uint32_t add_edge(std::uint32_t block, std::uint64_t target);
  std::uint32_t add_edge(const Edge& edge, const EdgeOrigin& origin);
  /// Returns its offset in a sheet.
  std::uint32_t add_counter(std::uint32_t unit);
  /// Writes a jump, or a conditional one, that is a new Link.
  void write_link(Assembler& out, std::uint64_t target, std::optional<unsigned> condition = {},
                  std::uint32_t edge = 0);
  /// Writes code that adds 1 to a counter, and something to the running total.
  static void write_count(Assembler& out, std::uint32_t counter, std::int32_t adds, bool keep_flags);

  [[nodiscard]] const Mapping& mapping_of(const Block& block) const {
    return code_map[units[block.unit].mapping];
  }
  /// Of the block's instruction with this index, or of its end.
  [[nodiscard]] std::uint64_t address_in(const Block& block, std::uint32_t step) const;
  /// Nothing if the address is not in a block, but in a routine or on the way to a block.
  [[nodiscard]] std::optional<Position> locate(std::uint64_t code_address) const;

  std::shared_ptr<SharedMemory> memory;
  CodeMap code_map;
  Assembler hot;
  Assembler cold;
  // Deques, because a vector that grows needs three times its size for a moment.
  std::deque<Block> blocks{1};  ///< In the order of their code.
  std::deque<Step> steps;
  std::deque<CountedWay> ways;
  std::deque<Unit> units;
  std::deque<EdgeOrigin> edges{1};
  std::deque<Link> links{1};
  std::vector<std::uint32_t> unit_of_counter;
};

}  // namespace profgate::counter
