// Decides where in a drafted unit the counters go, and which of its blocks only wait.
#include <algorithm>
#include <utility>

#include "counter/x86_64/draft.hpp"

namespace profgate::counter {
namespace {

/// A loop around `pause` that is any longer does more than wait.
constexpr std::size_t longest_spin = 16;

/// The flags are taken to matter in all other code. If `alone`, that includes other blocks, which may change.
void find_free_flags(std::span<DraftBlock> blocks, bool alone) {
  for (int pass = 0; pass < 2; ++pass) {  // Stopping early errs on the safe side.
    for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
      const auto needed_by = [&](int next) {
        return next == FlowNode::outside || (next >= 0 && blocks[static_cast<std::size_t>(next)].needs_flags);
      };
      bool needed = alone || block->last().is_call() || needed_by(block->taken) || needed_by(block->next);
      for (auto i = static_cast<int>(block->instructions.size()); i-- > 0;) {
        const auto flags = block->instructions[static_cast<std::size_t>(i)].flags;
        needed = flags == Instruction::Flags::kept ? needed : flags == Instruction::Flags::read;
        block->flags_free_at = needed ? block->flags_free_at : i;
      }
      block->needs_flags = needed;
    }
  }
}

/// Marks the blocks on the short paths from `from` to `goal`, and says whether there is one.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than longest_spin
bool mark_spin(std::span<DraftBlock> blocks, int from, int goal, std::size_t budget) {
  DraftBlock& block = blocks[static_cast<std::size_t>(from)];
  if (block.instructions.size() > budget || block.last().is_call() ||
      block.last().kind == Instruction::Kind::system_call) {
    return false;
  }
  bool found = false;
  for (const int next : {block.taken, block.next}) {
    found |= next == goal || (next >= 0 && mark_spin(blocks, next, goal, budget - block.instructions.size()));
  }
  block.is_waiting |= found;
  return found;
}

/// A guess. Compilers lay code out so that a jump forward is the less likely way, and a jump back closes a
/// loop.
float chance_of_jumping(std::span<const DraftBlock> blocks, std::size_t index) {
  const DraftBlock& block = blocks[index];
  if (block.taken == FlowNode::none || block.next == FlowNode::none) {
    return block.taken == FlowNode::none ? 0 : 1;
  }
  if (block.taken == FlowNode::outside) {
    return 0.1F;
  }
  return block.last().target <= block.address() ? 0.7F : 0.3F;
}

/// How often each block may run for each time that the unit is entered.
std::vector<float> guess_frequencies(std::span<const DraftBlock> blocks) {
  std::vector<float> frequencies(blocks.size());
  std::vector<float> arriving(blocks.size());
  arriving.front() = 1;
  for (int pass = 0; pass < 6; ++pass) {
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const float flow = std::exchange(arriving[i], 0);
      frequencies[i] += flow + 1e-6F;
      const float chance = flow < 1e-6F ? 0 : chance_of_jumping(blocks, i);
      for (const auto& [next, share] :
           {std::pair(blocks[i].taken, chance), std::pair(blocks[i].next, 1 - chance)}) {
        if (next >= 0) {
          arriving[static_cast<std::size_t>(next)] += flow * share;
        }
      }
    }
  }
  return frequencies;
}

void choose_counters(Draft& draft, bool may_count_ways) {
  // Against a plain counter, one that must keep the flags takes more instructions, and one on a jump needs
  // another.
  constexpr float keeping_flags = 2.5F;
  constexpr float extra_jump = 1.5F;
  const std::span<DraftBlock> blocks = draft.blocks;
  const std::vector<float> frequencies = guess_frequencies(blocks);
  std::vector<FlowNode> nodes(blocks.size());
  nodes.front().entered_from_outside = true;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const DraftBlock& block = blocks[i];
    FlowNode& node = nodes[i];
    node.successors = {block.taken, block.next};
    if (block.last().kind == Instruction::Kind::system_call) {  // It may never return, or twice.
      node.successors = {FlowNode::outside, FlowNode::none};
      if (block.next >= 0) {
        nodes[static_cast<std::size_t>(block.next)].entered_from_outside = true;
      }
    }
    node.always_counted = block.last().is_call();  // By its edges, at no further cost.
    node.instructions =
        block.is_waiting ? 0 : static_cast<int>(block.instructions.size()) + block.stub_instructions;
    node.counter_cost =
        frequencies[i] *
        (block.flags_free_at < 0 && block.last().kind != Instruction::Kind::ret ? keeping_flags : 1);
    if (may_count_ways && block.last().kind == Instruction::Kind::branch && !block.is_tail_call) {
      const float chance = chance_of_jumping(blocks, i);
      node.way_costs = {
          frequencies[i] * chance * extra_jump * (draft.needs_flags(block.taken) ? keeping_flags : 1),
          frequencies[i] * (1 - chance) * (draft.needs_flags(block.next) ? keeping_flags : 1)};
    }
  }
  const FlowPlan plan = plan_flow(nodes);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i].flow = plan.nodes[i];
  }
  for (const auto& [block, successor, flow] : plan.counted_ways) {
    (successor == 0 ? blocks[block].taken_flow : blocks[block].next_flow) = flow;
  }
}

}  // namespace

void plan_counters(Draft& draft, const Mapping& mapping) {
  find_free_flags(draft.blocks, mapping.may_change);
  for (std::size_t i = 0; i < draft.blocks.size(); ++i) {
    draft.blocks[i].is_waiting |= mapping.object.kind == CodeObject::Kind::vdso;
    if (std::ranges::any_of(draft.blocks[i].instructions, &Instruction::is_pause)) {
      mark_spin(draft.blocks, static_cast<int>(i), static_cast<int>(i), longest_spin);
    }
  }
  choose_counters(draft, !mapping.may_change);
}

}  // namespace profgate::counter
