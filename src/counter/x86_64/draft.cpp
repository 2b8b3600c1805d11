#include "counter/x86_64/draft.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace profgate::counter {
namespace {

using DraftKind = Instruction::Kind;

/// These keep a block's and a unit's numbers within the small types that hold them.
constexpr std::size_t longest_block = 200;
constexpr std::size_t longest_unit = 20000;
/// Generated code has no known ends, and may be mixed with data.
constexpr std::size_t longest_changeable_unit = 500;
/// How far a unit may reach from its head, in bytes for each instruction that it may have.
constexpr std::size_t reach_per_instruction = 4;

bool jumps_directly(const Instruction& instruction) {
  return instruction.kind == DraftKind::branch || instruction.kind == DraftKind::branch_on_rcx ||
         instruction.kind == DraftKind::jump;
}

bool goes_on(const Instruction& instruction) {
  return instruction.kind != DraftKind::jump && instruction.kind != DraftKind::indirect_jump &&
         instruction.kind != DraftKind::ret && instruction.kind != DraftKind::unsupported &&
         instruction.kind != DraftKind::trap;
}

/// The length of an `endbr64` at the start, or 0.
std::size_t branch_target_mark(std::span<const std::uint8_t> bytes) {
  constexpr std::array<std::uint8_t, 4> mark{0xf3, 0x0f, 0x1e, 0xfa};
  return bytes.size() > mark.size() && std::ranges::equal(bytes.first(mark.size()), mark) ? mark.size() : 0;
}

class UnitFinder {
 public:
  UnitFinder(std::uint64_t head, const Mapping& mapping, CodeReader& code,
             const std::function<bool(std::uint64_t)>& is_translated)
      : head_(head), mapping_(mapping), code_(code), is_translated_(is_translated) {
    std::tie(function_start_, function_end_) = mapping.function_around(head);
    const std::uint64_t reach = limit_ * reach_per_instruction;
    lowest_ = head - std::min(head - function_start_, reach);
    found_at_.resize(std::min(function_end_, head + reach) - lowest_);
    draft_.instructions.reserve(std::min(limit_, found_at_.size() / 3));
  }

  Draft find() && {
    for (waiting_.push_back(head_); !waiting_.empty();) {
      const std::uint64_t address = waiting_.back();
      waiting_.pop_back();
      decode_from(address);
    }
    split_into_blocks();
    for (DraftBlock& block : draft_.blocks) {
      connect(block);
    }
    return std::move(draft_);
  }

 private:
  static constexpr int starts_block = FlowNode::none;  ///< Until the blocks are numbered.

  [[nodiscard]] bool in_function(std::uint64_t address) const {
    return address >= function_start_ && address < function_end_;
  }

  void decode_from(std::uint64_t address) {
    for (std::size_t in_block = 0;
         address - lowest_ < found_at_.size() && draft_.instructions.size() < limit_;) {
      std::uint16_t& found = found_at_[address - lowest_];
      if (found != 0) {
        block_of_[found - 1U] = starts_block;
        return;
      }
      if (in_block == 0 && is_translated_(address)) {
        return;
      }
      block_of_.push_back(in_block == 0 ? starts_block : FlowNode::outside);
      found = static_cast<std::uint16_t>(block_of_.size());
      const Instruction& instruction =
          draft_.instructions.emplace_back(decode(code_.at(address), address, mapping_.may_change));
      if (jumps_directly(instruction)) {
        waiting_.push_back(instruction.target);
      }
      if (!goes_on(instruction)) {
        return;
      }
      // A store might change the next instruction, and code is checked only at the start of a block.
      const bool ends_block = instruction.kind != DraftKind::plain || instruction.stores;
      in_block = ends_block ? 0 : (in_block + 1) % longest_block;
      address = instruction.end();
    }
  }

  /// In the compiler's order, which wraps round so that the head is first.
  void split_into_blocks() {
    const std::span<const Instruction> all = draft_.instructions;
    std::vector<std::pair<std::uint64_t, std::span<const Instruction>>> pieces;
    for (std::size_t start = 0, end = 1; end <= all.size(); ++end) {
      if (end == all.size() || block_of_[end] == starts_block) {
        pieces.emplace_back(all[start].address - head_, all.subspan(start, end - start));
        start = end;
      }
    }
    std::ranges::sort(pieces, {}, [](const auto& piece) { return piece.first; });
    draft_.blocks.reserve(pieces.size());
    for (const auto& [distance, instructions] : pieces) {
      block_of_[static_cast<std::size_t>(instructions.data() - all.data())] =
          static_cast<int>(draft_.blocks.size());
      draft_.blocks.push_back({.instructions = instructions});
    }
  }

  [[nodiscard]] int block_at(std::uint64_t address) const {
    const unsigned found = address - lowest_ < found_at_.size() ? found_at_[address - lowest_] : 0;
    return found == 0 ? FlowNode::outside : block_of_[found - 1];
  }

  void connect(DraftBlock& block) {
    see_through_stub(block);
    const Instruction& last = block.last();
    if (jumps_directly(last)) {
      block.taken = block_at(last.target);
      block.is_tail_call = !in_function(last.target) && mapping_.starts_function(last.target);
    } else if (!goes_on(last) && last.kind != DraftKind::trap) {
      block.taken = FlowNode::outside;
    }
    if (goes_on(last) || last.kind == DraftKind::trap) {
      block.next = block_at(last.end());
    }
  }

  /// A stub is `jmp [rip + N]`, perhaps after `endbr64`, and from the linker mold after `mov r11d, NUMBER`.
  void see_through_stub(DraftBlock& block) {
    Instruction& last =
        draft_.instructions[static_cast<std::size_t>(&block.last() - draft_.instructions.data())];
    if ((last.kind != DraftKind::call && last.kind != DraftKind::jump) || mapping_.may_change ||
        !mapping_.file || !mapping_.file->has_stub_at(last.target - mapping_.bias)) {
      return;
    }
    const auto bytes = stubs_.at(last.target, 32);
    const std::size_t mark = branch_target_mark(bytes);
    const bool has_number = bytes.size() > mark + 6 && bytes[mark] == 0x41 && bytes[mark + 1] == 0xbb;
    const std::size_t jump = mark + (has_number ? 6 : 0);
    Instruction stub = decode(bytes.subspan(jump), last.target + jump);
    if (stub.kind == DraftKind::indirect_jump && stub.relative_modrm != 0) {
      stub.kind = last.kind == DraftKind::call ? DraftKind::indirect_call : DraftKind::indirect_jump;
      stub.address = last.address;
      stub.length = last.length;
      last = stub;
      block.stub_instructions = mark == 0 ? 1 : 2;
      if (has_number) {
        ++block.stub_instructions;
        std::memcpy(&block.stub_number.emplace(), &bytes[mark + 2], sizeof(std::uint32_t));
      }
    }
  }

  std::uint64_t head_;
  const Mapping& mapping_;
  CodeReader& code_;
  CodeReader stubs_ = code_;
  const std::function<bool(std::uint64_t)>& is_translated_;
  std::uint64_t function_start_ = 0;
  std::uint64_t function_end_ = 0;
  std::vector<std::uint64_t> waiting_;
  std::size_t limit_ = mapping_.may_change ? longest_changeable_unit : longest_unit;
  std::uint64_t lowest_ = 0;
  /// For each byte from `lowest_`: 0, or 1 more than its instruction's index.
  std::vector<std::uint16_t> found_at_;
  std::vector<int> block_of_;  ///< For each instruction, the block that it starts.
  Draft draft_;
};

}  // namespace

std::span<const std::uint8_t> CodeReader::at(std::uint64_t address, std::size_t size) {
  if (address < start_ || address + size > start_ + bytes_.size()) {
    constexpr std::uint64_t stretch = 2048;
    start_ = address - address % stretch;
    bytes_.resize(address - start_ + size + stretch);
    bytes_.resize(tracee_.read_some(start_, bytes_));
  }
  return std::span(bytes_).subspan(std::min<std::size_t>(address - start_, bytes_.size()));
}

Draft draft_unit(std::uint64_t address, const Mapping& mapping, CodeReader& code,
                 const std::function<bool(std::uint64_t)>& is_translated) {
  Draft draft = UnitFinder(address, mapping, code, is_translated).find();
  plan_counters(draft, mapping);
  return draft;
}

bool starts_with_push(std::span<const std::uint8_t> bytes) {
  bytes = bytes.subspan(branch_target_mark(bytes));
  return bytes.size() > 1 && (bytes[0] == 0x68 || (bytes[0] == 0x41 && bytes[1] == 0x53));
}

}  // namespace profgate::counter
