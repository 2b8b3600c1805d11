#include "counter/x86_64/unit_writer.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace profgate::counter {
namespace {

constexpr std::size_t borrowed_slot = offsetof(ThreadState, borrowed);
constexpr unsigned if_not_equal = 5;

class UnitWriter {
 public:
  using Kind = Instruction::Kind;

  UnitWriter(Translation& translation, const Draft& draft, std::uint32_t mapping, CodeReader& code)
      : to_(translation),
        out_(translation.hot),
        draft_(draft),
        mapping_(translation.code_map[mapping]),
        code_(code) {
    to_.units.push_back({.first_block = first_block_,
                         .blocks = static_cast<std::uint32_t>(draft.blocks.size()),
                         .first_way = static_cast<std::uint32_t>(to_.ways.size()),
                         .mapping = mapping});
  }

  void write() {
    for (const DraftBlock& block : draft_.blocks) {
      write_block(block);
    }
    for (const auto& [place, block] : counted_branches_) {
      out_.aim(place, out_.here());
      write_way_count(block->taken_flow, block->taken);
      write_jump(block->taken, block->last().target);
    }
    for (const auto& [place, block] : inner_jumps_) {
      out_.aim(place, to_.blocks[first_block_ + static_cast<std::uint32_t>(block)].code);
    }
  }

 private:
  [[nodiscard]] std::uint32_t block_index() const {
    return static_cast<std::uint32_t>(to_.blocks.size() - 1);
  }
  [[nodiscard]] std::uint16_t offset() const {
    return static_cast<std::uint16_t>(out_.here() - to_.blocks.back().code);
  }

  void write_block(const DraftBlock& draft) {
    Block& block = to_.blocks.emplace_back(Block{
        .address = draft.address(),
        .flow = draft.flow,
        .code = out_.here(),
        .unit = unit_,
        .first_step = static_cast<std::uint32_t>(to_.steps.size()),
        .steps = static_cast<std::uint8_t>(draft.instructions.size()),
        .stub_instructions = draft.stub_instructions,
        .ending = draft.last().kind,
        .is_waiting = draft.is_waiting,
        .needs_flags = draft.needs_flags,
    });
    block.counted_at = std::numeric_limits<std::uint16_t>::max();
    block.counter = draft.flow.counted && !block.calls() ? to_.add_counter(unit_) : 0;
    const bool counts_itself = block.counter != 0 && block.ending != Kind::ret;
    write_hook(draft);
    if (mapping_.may_change) {
      write_check(draft);
    }
    for (const Instruction& instruction : draft.instructions) {
      if (counts_itself && &instruction - draft.instructions.data() == std::max(0, draft.flags_free_at)) {
        block.counted_at = offset();
        Translation::write_count(out_, block.counter, draft.flow.adds, draft.flags_free_at < 0);
      }
      if (instruction.kind == Kind::system_call && !draft.is_waiting) {
        write_system_call_event();
      }
      Step& step = to_.steps.emplace_back(Step{.length = instruction.length,
                                               .is_division = instruction.is_division,
                                               .is_atomic = instruction.is_atomic,
                                               .body = offset()});
      write_instruction(instruction, draft, step);
      step.end = offset();
    }
    if (block.ending == Kind::call) {
      to_.add_edge(block_index(), draft.last().target);
    }
    if (draft.next_flow.counted) {
      write_way_count(draft.next_flow, draft.next);
    }
    if (draft.next != FlowNode::none && draft.next != static_cast<int>(block_index() - first_block_ + 1)) {
      write_jump(draft.next, draft.last().end());
    }
  }

  void write_way_count(const Flow& flow, int successor) {
    to_.ways.push_back({.from = flow.from, .to = flow.to, .counter = to_.add_counter(unit_)});
    ++to_.units.back().ways;
    Translation::write_count(out_, to_.ways.back().counter, flow.adds, draft_.needs_flags(successor));
  }

  void write_hook(const DraftBlock& draft) {
    const Hook* hook = mapping_.hook_at(draft.address());
    if (!hook) {
      return;
    }
    if (hook->kind == Hook::Kind::marker) {
      out_.stop_for(Request::marker, block_index());
      return;
    }
    Register size = Register::rdi;
    if (hook->kind == Hook::Kind::allocates_second || hook->kind == Hook::Kind::allocates_third) {
      size = hook->kind == Hook::Kind::allocates_second ? Register::rsi : Register::rdx;
    }
    out_.save(borrowed_slot, Register::r11);
    out_.sum(Register::r11, size, 0);
    out_.call_routine(hook->kind == Hook::Kind::allocates_product ? routines().allocate_product
                                                                  : routines().allocate);
  }

  /// Compares the block's bytes with those that were translated.
  void write_check(const DraftBlock& draft) {
    const auto restore = [](Assembler& out) {
      out.restore_flags();
      out.load(Register::r11, borrowed_slot);
    };
    const std::uint32_t changed = to_.cold.here();
    restore(to_.cold);
    to_.cold.stop_for(Request::changed, block_index());

    out_.save(borrowed_slot, Register::r11);
    out_.keep_flags();
    out_.set(Register::r11, draft.address());
    const auto size = static_cast<std::uint32_t>(draft.last().end() - draft.address());
    const auto bytes = code_.at(draft.address(), size);
    const std::uint32_t width = size < 4 ? 1 : 4;
    for (std::uint32_t next = 0; next < size && size <= bytes.size(); next += width) {
      const std::uint32_t at = std::min(next, size - width);
      out_.bytes({0x41, width == 1 ? 0x80U : 0x81U, 0xbb});  // cmp [r11 + at], ...
      out_.value(at);
      out_.copy(bytes.subspan(at, width));
      out_.branch(if_not_equal, changed);
    }
    restore(out_);
  }

  /// A system call overwrites rcx and r11 anyway.
  void write_system_call_event() {
    out_.load(Register::rcx, offsetof(ThreadState, top));
    out_.on_memory(0xc7, Register::rax, Register::rcx, offsetof(Frame, expected));  // mov [...], no_address
    out_.value(no_address);
    for (const std::size_t events : {offsetof(Frame, events), offsetof(Frame, uncharged)}) {
      const auto field = static_cast<std::int32_t>(events + offsetof(Events, system_calls));
      out_.read(Register::r11, Register::rcx, field);
      out_.sum(Register::r11, Register::r11, 1);
      out_.write(Register::rcx, field, Register::r11);
    }
  }

  void write_instruction(const Instruction& instruction, const DraftBlock& draft, Step& step) {
    switch (instruction.kind) {
      case Kind::plain:
      case Kind::system_call:
      case Kind::trap:
        write_plain(instruction, step);
        break;
      case Kind::branch_on_rcx:
        out_.copy(std::span(instruction.bytes).first(instruction.size - 1U));
        out_.bytes({5});
        write_branch_on_rcx(draft);
        break;
      case Kind::branch:
      case Kind::jump:
        step.borrows = Step::beyond_repair;
        write_taken(draft, instruction.kind == Kind::branch ? std::optional<unsigned>(instruction.condition)
                                                            : std::nullopt);
        break;
      case Kind::call:
        step.borrows = static_cast<std::uint8_t>(Register::r11);
        write_call(instruction);
        break;
      case Kind::indirect_jump:
      case Kind::indirect_call:
        write_indirect(draft, step);
        break;
      case Kind::ret:
        write_return(instruction, step);
        break;
      case Kind::cpuid:
        step.borrows = Step::beyond_repair;
        out_.call_routine(routines().cpuid);
        break;
      case Kind::unsupported:
        out_.stop_for(Request::unsupported, block_index());
        break;
    }
  }

  /// The short branch just written leaps over one jump, to another.
  void write_branch_on_rcx(const DraftBlock& draft) {
    const std::uint32_t not_taken = out_.jump();
    write_taken(draft, std::nullopt);
    out_.aim(not_taken, out_.here());
  }

  void write_plain(const Instruction& instruction, Step& step) {
    if (instruction.relative_modrm == 0) {
      out_.copy(std::span(instruction.bytes).first(instruction.size));
      return;
    }
    // `lea` and `mov` of 32 or 64 bits overwrite a register, which can hold the address until then.
    const bool has_rex = instruction.relative_modrm == 2 && (instruction.bytes[0] & 0xf0U) == 0x40;
    const unsigned rex = has_rex ? instruction.bytes[0] : 0;
    const unsigned opcode =
        has_rex || instruction.relative_modrm == 1 ? instruction.bytes[has_rex ? 1 : 0] : 0;
    const unsigned field = instruction.bytes.at(instruction.relative_modrm) >> 3U & 7U;
    const auto written = static_cast<Register>(field | (rex & 4U) << 1U);
    if (opcode == 0x8d) {
      out_.set(written, (rex & 8U) != 0 ? instruction.target : instruction.target & 0xffffffffU);
    } else if (is_near(instruction.target)) {
      write_relative(instruction, Register::rax);
    } else if (opcode == 0x8b && field != 4 && field != 5) {
      out_.set(written, instruction.target);
      out_.bytes({0x40U | (rex & 12U) | (rex >> 2U & 1U), 0x8b, field << 3U | field});
    } else {
      step.borrows = instruction.unused_register;
      const auto base = static_cast<Register>(instruction.unused_register);
      out_.save(borrowed_slot, base);
      write_relative(instruction, base);
      out_.load(base, borrowed_slot);
    }
  }

  static bool is_near(std::uint64_t address) { return address < arena::end; }

  /// Keeps the operand relative to rip if that can reach. Otherwise puts its address in `base`.
  void write_relative(Instruction instruction, Register base) {
    std::uint32_t displacement = 0;
    std::uint8_t& modrm = instruction.bytes.at(instruction.relative_modrm);
    if (is_near(instruction.target)) {
      displacement = static_cast<std::uint32_t>(instruction.target) - out_.here() - instruction.size;
    } else {
      out_.set(base, instruction.target);
      modrm = static_cast<std::uint8_t>(0x80U | (modrm & 0x38U) | static_cast<unsigned>(base));
    }
    std::memcpy(&modrm + 1, &displacement, sizeof displacement);
    out_.copy(std::span(instruction.bytes).first(instruction.size));
  }

  void write_jump(int block, std::uint64_t target, std::optional<unsigned> condition = {}) {
    if (block < 0) {
      to_.write_link(out_, target, condition);
    } else {
      inner_jumps_.emplace_back(condition ? out_.branch(*condition) : out_.jump(), block);
    }
  }

  void write_taken(const DraftBlock& draft, std::optional<unsigned> condition) {
    if (draft.taken_flow.counted) {
      counted_branches_.emplace_back(out_.branch(condition.value()), &draft);
      return;
    }
    if (!draft.is_tail_call) {
      write_jump(draft.taken, draft.last().target, condition);
      return;
    }
    if (condition) {
      out_.branch(*condition, to_.cold.here());
    }
    Assembler& out = condition ? to_.cold : out_;
    const std::uint32_t edge = to_.add_edge(block_index(), draft.last().target);
    out.save(borrowed_slot, Register::r11);
    out.set(Register::r11, Translation::address_of_edge(edge));
    out.call_routine(routines().tail_call);
    to_.write_link(out, draft.last().target, std::nullopt, edge);
  }

  /// Its edge is the next to be added, once the block's end is known.
  void write_call(const Instruction& instruction) {
    const auto edge = static_cast<std::uint32_t>(to_.edges.size());
    out_.save(borrowed_slot, Register::r11);
    out_.set(Register::r11, Translation::address_of_edge(edge));
    out_.keep_target_whole(1);
    to_.links.push_back({.target = instruction.target,
                         .place = out_.call(routines().unlinked_call),
                         .unlinked = routines().unlinked_call,
                         .edge = edge});
  }

  void write_indirect(const DraftBlock& draft, Step& step) {
    const Instruction& instruction = draft.last();
    step.borrows = Step::r11_and_rcx;
    out_.save(borrowed_slot, Register::r11);
    out_.save(offsetof(ThreadState, rcx), Register::rcx);
    if (instruction.relative_modrm != 0) {
      write_relative(instruction, Register::rcx);
    } else {
      out_.copy(std::span(instruction.bytes).first(instruction.size));
    }
    const bool is_call = instruction.kind == Kind::indirect_call;
    std::uint32_t site = block_index();
    if (draft.stub_number) {
      out_.set(Register::r11, *draft.stub_number);
      out_.save(borrowed_slot, Register::r11);
    }
    if (draft.salts_its_key()) {
      site |= salted_site;
      out_.set(Register::r11, salt_of(site));
      out_.add_r11_to_rcx();
    } else if (std::ranges::any_of(draft.instructions, &Instruction::loads_stack_pointer)) {
      constexpr std::array<std::uint8_t, 3> from_r11{0x49, 0x8b, 0xcb};
      if (mapping_.object.kind == CodeObject::Kind::loader &&
          std::ranges::equal(std::span(instruction.bytes).first(instruction.size), from_r11)) {
        out_.stop_for(Request::bound);
        return;
      }
      write_unwind(step);
    }
    out_.store32(offsetof(ThreadState, site), site);
    write_lookup(out_, is_call);
  }

  /// After longjmp, an exception or a switch of stacks.
  void write_unwind(Step& step) {
    step.borrows = Step::beyond_repair;
    out_.sum(Register::r11, Register::rcx, 0);
    out_.load(Register::rcx, offsetof(ThreadState, rcx));
    out_.save(offsetof(ThreadState, target), Register::r11);
    out_.call_routine(routines().unwind);
    out_.load(Register::rcx, offsetof(ThreadState, target));
  }

  void write_return(const Instruction& instruction, Step& step) {
    if (const auto dropped = static_cast<std::int32_t>(instruction.target); dropped != 0) {
      step.borrows = static_cast<std::uint8_t>(Register::r11);
      out_.save(borrowed_slot, Register::r11);
      out_.read(Register::r11, Register::rsp, 0);
      out_.write(Register::rsp, dropped, Register::r11);
      out_.sum(Register::rsp, Register::rsp, dropped);
      out_.load(Register::r11, borrowed_slot);
    }
    out_.keep_flags();
    if (const Block& block = to_.blocks.back(); block.counter != 0) {
      Translation::write_count(out_, block.counter, block.flow.adds, false);
    }
    out_.jump(routines().leave);
  }

  Translation& to_;
  Assembler& out_;
  const Draft& draft_;
  const Mapping& mapping_;
  CodeReader& code_;
  std::uint32_t unit_ = static_cast<std::uint32_t>(to_.units.size());
  std::uint32_t first_block_ = static_cast<std::uint32_t>(to_.blocks.size());
  std::vector<std::pair<std::uint32_t, int>> inner_jumps_;
  std::vector<std::pair<std::uint32_t, const DraftBlock*>> counted_branches_;
};

}  // namespace

void write_unit(Translation& translation, const Draft& draft, std::uint32_t mapping, CodeReader& code) {
  if (translation.blocks.size() + draft.blocks.size() >= no_site) {
    throw Unsupported(out_of_room);
  }
  UnitWriter(translation, draft, mapping, code).write();
}

void write_lookup(Assembler& out, bool is_call) {
  out.bytes({0x44, 0x0f, 0xb7, 0xd9});                     // movzx r11d, cx
  out.bytes({0x42, 0xff, is_call ? 0x14U : 0x24U, 0xdd});  // call or jmp [r11 * 8 + table]
  out.value(arena::table);
}

}  // namespace profgate::counter
