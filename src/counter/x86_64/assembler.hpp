// Writes the few fixed instructions that the counter adds to a program's own.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>

#include "counter/shared_memory.hpp"
#include "counter/unsupported.hpp"
#include "counter/x86_64/layout.hpp"
#include "counter/x86_64/routines.hpp"

namespace profgate::counter {

/// By their numbers in machine code.
enum class Register : std::uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11 };

constexpr const char* out_of_room = "it runs more code than the counter has room for";

/// Appends to a stretch of the arena. Offsets are into the thread's sheet. Only what says so changes the
/// flags.
class Assembler {
 public:
  Assembler(const SharedMemory& memory, std::uint32_t start, std::uint32_t end)
      : memory_(&memory), here_(start), end_(end) {}

  /// Goes on in a copy of the arena.
  void move_to(const SharedMemory& memory) { memory_ = &memory; }
  [[nodiscard]] std::uint32_t here() const { return here_; }

  void copy(std::span<const std::uint8_t> bytes) { std::ranges::copy(bytes, take(bytes.size())); }
  void bytes(std::initializer_list<unsigned> bytes) {
    std::ranges::transform(bytes, take(bytes.size()),
                           [](unsigned byte) { return static_cast<std::uint8_t>(byte); });
  }
  template <class Value>
  void value(Value value) {
    std::memcpy(take(sizeof value), &value, sizeof value);
  }

  void save(std::size_t offset, Register from) { on_sheet(wide(from), 0x89, low(from), offset); }
  static constexpr std::uint32_t save_size = 8;
  void load(Register to, std::size_t offset) { on_sheet(wide(to), 0x8b, low(to), offset); }
  void load32(Register to, std::size_t offset) { on_sheet(wide(to) & ~8U, 0x8b, low(to), offset); }
  void store8(std::size_t offset, std::uint8_t number) {
    on_sheet(0x40, 0xc6, 0, offset, sizeof number);
    value(number);
  }
  void store32(std::size_t offset, std::uint32_t number) {
    on_sheet(0x40, 0xc7, 0, offset, sizeof number);
    value(number);
  }
  /// These two change the flags.
  void add(Register to, std::size_t offset) { on_sheet(wide(to), 0x03, low(to), offset); }
  void add(std::size_t offset, std::int32_t number) {
    if (number == 1) {
      on_sheet(0x48, 0xff, 0, offset);
    } else if (is_small(number)) {
      on_sheet(0x48, 0x83, 0, offset, 1);
      value(static_cast<std::int8_t>(number));
    } else {
      on_sheet(0x48, 0x81, 0, offset, sizeof number);
      value(number);
    }
  }

  /// Puts the flags in borrowed rax, as the macro of this name in routines.s does.
  void keep_flags() {
    save(offsetof(ThreadState, rax), Register::rax);
    bytes({0x9f, 0x0f, 0x90, 0xc0});  // lahf; seto al
  }
  void restore_flags() {
    bytes({0x04, 0x7f, 0x9e});  // add al, 127; sahf
    load(Register::rax, offsetof(ThreadState, rax));
  }

  void set(Register to, std::uint64_t number) {
    if (number >> 32U != 0) {
      bytes({0x48U | high(to), 0xb8 + low(to)});
      value(number);
      return;
    }
    if (high(to) != 0) {
      bytes({0x41});
    }
    bytes({0xb8 + low(to)});
    value(static_cast<std::uint32_t>(number));
  }
  void add_r11_to_rcx() { bytes({0x4a, 0x8d, 0x0c, 0x19}); }
  /// `lea to, [base + number]`
  void sum(Register to, Register base, std::int32_t number) { on_memory(0x8d, to, base, number); }
  void read(Register to, Register base, std::int32_t displacement) {
    on_memory(0x8b, to, base, displacement);
  }
  void write(Register base, std::int32_t displacement, Register from) {
    on_memory(0x89, from, base, displacement);
  }
  /// A 64-bit instruction on a register and `[base + displacement]`.
  void on_memory(unsigned opcode, Register with, Register base, std::int32_t displacement) {
    bytes({wide(with) | high(base), opcode,
           (is_small(displacement) ? 0x40 : 0x80U) | low(with) << 3U | low(base)});
    if (low(base) == low(Register::rsp)) {
      bytes({0x24});
    }
    if (is_small(displacement)) {
      value(static_cast<std::int8_t>(displacement));
    } else {
      value(displacement);
    }
  }

  /// These three return where the target is written, for `aim`.
  std::uint32_t jump(std::uint32_t target = 0) { return transfer({0xe9}, target); }
  std::uint32_t call(std::uint32_t target = 0) { return transfer({0xe8}, target); }
  std::uint32_t branch(unsigned condition, std::uint32_t target = 0) {
    return transfer({0x0f, 0x80 + condition}, target);
  }
  /// Before a jump or call that will be aimed anew while other threads run it. They fetch 16 bytes at a time,
  /// and must not see half of the change.
  void keep_target_whole(std::uint32_t opcode_size) {
    const std::uint32_t offset = (here_ + opcode_size) % 16;
    if (offset > 12) {
      for (std::uint32_t prefixes = 15 - offset; prefixes > 0; --prefixes) {
        bytes({0x66});
      }
      bytes({0x90});
    }
  }
  void aim(std::uint32_t place, std::uint32_t target) const {
    // One store, after those that wrote the target's code, even where it is not aligned.
    asm volatile("movl %1, (%0)"
                 :
                 : "r"(&memory_->at(place - arena::start)), "r"(target - place - 4)
                 : "memory");
  }

  void call_routine(std::uint32_t routine) {
    sum(Register::rsp, Register::rsp, -Routines::red_zone);
    call(routine);
  }
  void stop_for(Request request, std::uint32_t index = 0) {
    store32(offsetof(ThreadState, request), request_for(request, index));
    jump(request == Request::link ? routines().ask : routines().stop);
  }
  static constexpr std::uint32_t stop_size = 17;

  /// Leaves a gap that nothing runs.
  void align(std::uint32_t boundary) { take(-here_ % boundary); }

 private:
  static unsigned low(Register which) { return static_cast<unsigned>(which) & 7U; }
  static unsigned high(Register which) { return static_cast<unsigned>(which) >> 3U; }
  static unsigned wide(Register which) { return 0x48U | high(which) << 2U; }
  static bool is_small(std::int32_t number) { return number >= -128 && number < 128; }

  /// The offset is given relative to rip. AMD's processors then pass a stored value to the next load at once,
  /// which with an absolute offset takes them seven cycles.
  void on_sheet(unsigned rex, unsigned opcode, unsigned field, std::size_t offset,
                std::size_t immediate_size = 0) {
    bytes({0x65, rex, opcode, field << 3U | 5U});
    value(static_cast<std::uint32_t>(offset - (here_ + 4 + immediate_size)));
  }

  std::uint32_t transfer(std::initializer_list<unsigned> opcode, std::uint32_t target) {
    bytes(opcode);
    value(target - here_ - 4);
    return here_ - 4;
  }

  std::uint8_t* take(std::size_t size) {
    if (size > end_ - here_) {
      throw Unsupported(out_of_room);
    }
    here_ += static_cast<std::uint32_t>(size);
    return &memory_->at(here_ - size - arena::start);
  }

  const SharedMemory* memory_;
  std::uint32_t here_;
  std::uint32_t end_;
};

}  // namespace profgate::counter
