#include "counter/x86_64/routines.hpp"

#include <cstddef>

#include "counter/x86_64/layout.hpp"

namespace profgate::counter {
namespace {

static_assert(sizeof(CpuidAnswer) == 32 && offsetof(Frame, expected) == 0 &&
              offsetof(Edge, return_address) == 0);

#define PROFGATE_SET(name, value) \
  asm volatile(".set " #name ", %c0" : : "i"(static_cast<std::int32_t>(value)))

/// The Routines, followed by their code. They are data here, and run only in the program.
[[gnu::noinline]] const Routines* assembled_routines() {
  PROFGATE_SET(BORROWED, offsetof(ThreadState, borrowed));
  PROFGATE_SET(SAVED_RAX, offsetof(ThreadState, rax));
  PROFGATE_SET(SAVED_RCX, offsetof(ThreadState, rcx));
  PROFGATE_SET(SAVED_RDX, offsetof(ThreadState, rdx));
  PROFGATE_SET(TOP, offsetof(ThreadState, top));
  PROFGATE_SET(TOTAL, offsetof(ThreadState, totals));
  PROFGATE_SET(SITE, offsetof(ThreadState, site));
  PROFGATE_SET(REQUEST, offsetof(ThreadState, request));
  PROFGATE_SET(ANSWER, offsetof(ThreadState, answer));
  PROFGATE_SET(ALLOCATING, offsetof(ThreadState, allocating));
  PROFGATE_SET(STOP_REGISTERS, offsetof(ThreadState, stop_rax));
  PROFGATE_SET(FRAME_SIZE, sizeof(Frame));
  PROFGATE_SET(FRAME_EDGE, offsetof(Frame, edge));
  PROFGATE_SET(FRAME_STACK, offsetof(Frame, stack_pointer));
  PROFGATE_SET(FRAME_TOTAL, offsetof(Frame, total));
  PROFGATE_SET(FRAME_EVENTS, offsetof(Frame, events));
  PROFGATE_SET(FRAME_UNCHARGED, offsetof(Frame, uncharged));
  PROFGATE_SET(EDGE_CONTINUATION, offsetof(Edge, continuation));
  PROFGATE_SET(EDGE_ADDS_ON_RETURN, offsetof(Edge, adds_on_return));
  PROFGATE_SET(EDGE_ADDS_ON_STRAYING, offsetof(Edge, adds_on_straying));
  PROFGATE_SET(EDGE_IS_USERS, offsetof(Edge, is_users));
  PROFGATE_SET(EDGE_IS_SURELY_CALL, offsetof(Edge, is_surely_call));
  PROFGATE_SET(EDGE_CALLS, sheet::calls - arena::edges + offsetof(CallCounts, calls));
  PROFGATE_SET(EDGE_STRAYS, sheet::calls - arena::edges + offsetof(CallCounts, strays));
  PROFGATE_SET(EDGE_INSTRUCTIONS, sheet::calls - arena::edges + offsetof(CallCounts, instructions));
  PROFGATE_SET(EDGE_EVENTS, sheet::events - arena::edges);
  PROFGATE_SET(EDGE_CHARGED, sheet::charged - arena::edges);
  PROFGATE_SET(ROUTINES, arena::routines);
  PROFGATE_SET(TABLE, arena::table);
  PROFGATE_SET(CPUID_ANSWERS, arena::cpuid_answers);
  PROFGATE_SET(REQUEST_CALL, request_for(Request::call));
  PROFGATE_SET(REQUEST_LOOKUP, request_for(Request::lookup));
  PROFGATE_SET(STOP_TOKEN, stop_token);
  PROFGATE_SET(QUESTION_TOKEN, question_token);
  PROFGATE_SET(TAIL_CALL_MARK, tail_call_mark);
  PROFGATE_SET(NO_SITE, no_site);
  PROFGATE_SET(NO_ADDRESS, no_address);
  const Routines* result = nullptr;
  asm volatile(
      "lea .Lroutines(%%rip), %0\n"
      ".pushsection .rodata\n"
      ".intel_syntax noprefix\n"
#include "src/counter/x86_64/routines.s.inc"
      ".att_syntax\n"
      ".popsection"
      : "=r"(result));
  return result;
}

#undef PROFGATE_SET

}  // namespace

const Routines& routines() { return *assembled_routines(); }

std::span<const std::uint8_t> routine_code(std::uint32_t start, std::uint32_t end) {
  return {reinterpret_cast<const std::uint8_t*>(assembled_routines() + 1) + (start - arena::routines),
          end - start};
}

}  // namespace profgate::counter
