// The code that all translated code shares.
#pragma once

#include <cstdint>
#include <span>

namespace profgate::counter {

/// Addresses in the arena. All leave the flags alone. "Borrowed" means saved in the ThreadState. Those that
/// are called expect the stack pointer to have been moved past the red zone, and move it back.
struct Routines {
  static constexpr int red_zone = 128;

  /// Makes system call rbx, and stops with its result in rsi. Needs stop_token in rbp, and works anywhere.
  std::uint32_t system_call;
  std::uint32_t stop;  ///< Stops for the tracer, which reads ThreadState::request.
  /// As `stop`, but quicker: the tracer gets no registers, and only answers with an address to go on at.
  std::uint32_t ask;
  std::uint32_t unlinked_call;  ///< Stands in for a function that has no translation yet.
  std::uint32_t missed;         ///< Ends each chain of landings.
  /// Stands in for `ret`. The flags are in borrowed rax, as Assembler::keep_flags leaves them.
  std::uint32_t leave;
  std::uint32_t tail_call;  ///< Called. Opens a frame for the Edge in borrowed r11, if the stack is bare.
  std::uint32_t unwind;     ///< Called, with r11 borrowed. Ends the calls that the stack has lost.
  std::uint32_t allocate;   ///< Called. Counts an allocation of the size in borrowed r11.
  std::uint32_t allocate_product;  ///< The same, of r11 times rsi.
  std::uint32_t cpuid;             ///< Called. Answers from arena::cpuid_answers.
  std::uint32_t end;
};

[[nodiscard]] const Routines& routines();
/// The machine code between two of those addresses.
[[nodiscard]] std::span<const std::uint8_t> routine_code(std::uint32_t start, std::uint32_t end);

/// The first whose masked leaf and subleaf match is the answer.
struct CpuidAnswer {
  std::uint32_t leaf_mask, leaf, subleaf_mask, subleaf;
  std::uint32_t eax, ebx, ecx, edx;
};

/// Describes one fixed processor, less what this one lacks, so that libraries choose the same code
/// everywhere.
[[nodiscard]] std::span<const CpuidAnswer> cpuid_answers();

}  // namespace profgate::counter
