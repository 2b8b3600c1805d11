// Finds the blocks of a unit of translation, and plans their counters.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "counter/code_map.hpp"
#include "counter/flow.hpp"
#include "counter/x86_64/instruction.hpp"
#include "counter/x86_64/tracee.hpp"

namespace profgate::counter {

/// Reads a thread's code, a stretch at a time.
class CodeReader {
 public:
  explicit CodeReader(Tracee tracee) : tracee_(tracee) {}

  /// At least `size` bytes, unless readable memory ends. Valid until the next call.
  [[nodiscard]] std::span<const std::uint8_t> at(std::uint64_t address,
                                                 std::size_t size = longest_instruction);

 private:
  Tracee tracee_;
  std::uint64_t start_ = 0;
  std::vector<std::uint8_t> bytes_;
};

struct DraftBlock {
  std::span<const Instruction> instructions;
  /// Indexes of the blocks that it jumps to and falls or returns to, or FlowNode::none or FlowNode::outside.
  int taken = FlowNode::none;
  int next = FlowNode::none;
  Flow flow;
  Flow taken_flow;  ///< These two are of the ways on from a branch, and matter only if counted.
  Flow next_flow;
  bool is_tail_call = false;  ///< Its direct jump is to another function.
  bool is_waiting = false;
  bool needs_flags = true;  ///< At its start.
  int flags_free_at = -1;   ///< An instruction before which the flags may be overwritten.
  /// Of a PLT stub that its last instruction led to. That instruction now goes where the stub would have
  /// gone.
  std::uint8_t stub_instructions = 0;
  std::optional<std::uint32_t> stub_number;  ///< What that stub puts in r11.

  [[nodiscard]] std::uint64_t address() const { return instructions.front().address; }
  [[nodiscard]] const Instruction& last() const { return instructions.back(); }
  /// Whether it ends in an indirect call, or a jump that is known to act as one.
  [[nodiscard]] bool salts_its_key() const {
    return last().kind == Instruction::Kind::indirect_call || stub_instructions != 0;
  }
};

/// The code of one function that direct jumps reach from an address, short of what is translated already.
struct Draft {
  std::vector<Instruction> instructions;
  std::vector<DraftBlock> blocks;  ///< In the order to write them in, from the one at that address.

  /// At the start of a successor.
  [[nodiscard]] bool needs_flags(int block) const {
    return block < 0 || blocks[static_cast<std::size_t>(block)].needs_flags;
  }
};

/// The last stage of draft_unit.
void plan_counters(Draft& draft, const Mapping& mapping);

[[nodiscard]] Draft draft_unit(std::uint64_t address, const Mapping& mapping, CodeReader& code,
                               const std::function<bool(std::uint64_t)>& is_translated);

/// After any `endbr64`, and of a number or r11: how the ways from a PLT to the dynamic loader start.
[[nodiscard]] bool starts_with_push(std::span<const std::uint8_t> bytes);

}  // namespace profgate::counter
