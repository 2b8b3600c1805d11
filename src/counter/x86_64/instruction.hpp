// What the translator needs to know of an instruction.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace profgate::counter {

constexpr std::size_t longest_instruction = 15;

struct Instruction {
  enum class Kind : std::uint8_t {
    plain,          ///< Each of the others ends its block.
    branch,         ///< A conditional jump.
    branch_on_rcx,  ///< jrcxz or loop, which have no long form.
    jump,
    call,
    indirect_jump,
    indirect_call,
    ret,
    system_call,
    cpuid,
    trap,  ///< What follows it is probably not code.
    unsupported,
  };
  enum class Flags : std::uint8_t { kept, read, overwritten };

  std::uint64_t address = 0;
  /// Of a direct jump or call; or the address of an operand relative to rip; or how many bytes `ret` drops.
  std::uint64_t target = 0;
  /// To be copied. For an indirect jump or call, an instruction that loads its target into rcx.
  std::array<std::uint8_t, longest_instruction> bytes{};
  std::uint8_t size = 0;    ///< Of `bytes`.
  std::uint8_t length = 0;  ///< In the program.
  Kind kind = Kind::plain;
  Flags flags = Flags::kept;  ///< Kept includes overwriting some, or overwriting only sometimes.
  std::uint8_t condition = 0;
  /// If an operand is relative to rip, where its ModRM byte is in `bytes`; else 0.
  std::uint8_t relative_modrm = 0;
  std::uint8_t unused_register = 0;  ///< Set with relative_modrm.
  bool loads_stack_pointer = false;
  bool is_pause = false;
  bool is_division = false;
  bool is_atomic = false;
  bool stores = false;  ///< Other than to the stack. Only known if asked for.

  [[nodiscard]] std::uint64_t end() const { return address + length; }
  [[nodiscard]] bool is_call() const { return kind == Kind::call || kind == Kind::indirect_call; }
};

/// If the bytes are no instruction, it is unsupported and one byte long.
[[nodiscard]] Instruction decode(std::span<const std::uint8_t> bytes, std::uint64_t address,
                                 bool find_stores = false);

/// In assembly language, or else in hexadecimal.
[[nodiscard]] std::string describe_instruction(std::span<const std::uint8_t> bytes);

}  // namespace profgate::counter
