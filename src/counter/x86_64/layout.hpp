// The memory that translated code works with.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>

namespace profgate::counter {

constexpr std::uint32_t megabyte = 1U << 20U;

/// One for each address space. It lies below 2 GB, so an instruction can name any part of it outright, and
/// above where fixed-address programs and their heaps start.
namespace arena {
constexpr std::uint32_t start = 0x6000'0000;
/// For each value of the low 16 bits of a key, the first of a chain of landings. See CodeCache::landing.
constexpr std::uint32_t table = start;
constexpr std::uint32_t table_entries = 1U << 16U;
constexpr std::uint32_t routines = table + table_entries * 8;
constexpr std::uint32_t cpuid_answers = routines + 4096;
constexpr std::uint32_t edges = start + megabyte;
constexpr std::uint32_t edges_size = 32 * megabyte;
constexpr std::uint32_t cold_code = edges + edges_size;
constexpr std::uint32_t code = cold_code + 64 * megabyte;
constexpr std::uint32_t end = 0x7f00'0000;

constexpr bool holds(std::uint64_t address) { return address >= start && address < end; }
}  // namespace arena

/// One for each thread and part, reached through gs. These are offsets; a ThreadState comes first.
namespace sheet {
constexpr std::uint32_t counters = 4096;
// Each of these has an entry for each Edge, at the same offset as the Edge has. They start in the middle of a
// page, since a processor makes a load wait for an earlier store to the same place in any page.
constexpr std::uint32_t calls = 32 * megabyte + 2048;          ///< CallCounts
constexpr std::uint32_t events = calls + arena::edges_size;    ///< Events
constexpr std::uint32_t charged = events + arena::edges_size;  ///< Events
constexpr std::uint32_t frames = charged + arena::edges_size;
constexpr std::uint32_t size = 512 * megabyte;

/// Sheets lie far from all else. The gaps between them stop a stack of frames that overflows.
constexpr std::uint64_t first_address = 0x2000'0000'0000;
constexpr std::uint64_t spacing = std::uint64_t{2} * size;
}  // namespace sheet

/// From one call site to one target.
struct Edge {
  std::uint64_t return_address;
  std::uint32_t continuation;  ///< The translation of that address.
  bool is_users;
  /// For a jump: its target is a function in its own right, not a piece of the one that jumps. Such a jump is
  /// a call even if the stack is not known to be bare, as after a switch of stacks.
  bool is_surely_call;
  /// What the calling block adds to the running total when the call returns to its continuation, and when it
  /// strays: that is, ends in any other way.
  std::int64_t adds_on_return;
  std::int64_t adds_on_straying;
};

struct CallCounts {
  std::int64_t calls;
  std::int64_t strays;  ///< Among those.
  std::uint64_t instructions;
};

struct Events {
  std::uint64_t allocations;
  std::uint64_t bytes;
  std::uint64_t system_calls;

  Events& operator+=(const Events& other) {
    allocations += other.allocations;
    bytes += other.bytes;
    system_calls += other.system_calls;
    return *this;
  }
};

/// No code is here, so a return never matches it. It fits a sign-extended 32-bit immediate.
constexpr std::int32_t no_address = -0x7fff'ffff;
/// The same, to mark the frame of a tail call.
constexpr std::int32_t tail_call_mark = no_address + 1;

/// A call in progress. The first frame of a thread is a root that never ends.
struct Frame {
  /// The return address or tail_call_mark; or no_address if the frame needs the slow way out, as with events.
  std::uint64_t expected;
  std::uint64_t edge;           ///< An address in the arena.
  std::uint64_t stack_pointer;  ///< Where its return address is.
  std::uint64_t total;          ///< The running total when it began.
  Events events;                ///< These two are 0 in every frame above the top.
  Events uncharged;
};

/// Why translated code needs the tracer. The first three can be asked as questions. The low 28 bits of a
/// request are an index.
enum class Request : std::uint32_t {
  link,         ///< Take the Link with this index.
  call,         ///< Make the call whose Edge is in r11.
  lookup,       ///< No landing has the key in rcx.
  bound,        ///< The dynamic loader has bound a symbol, and jumps to the address in rcx.
  changed,      ///< The code of this block is no longer what was translated.
  unsupported,  ///< This block ends in an instruction that cannot be translated.
  marker,       ///< This block starts a marker function.
  returned,     ///< The watched call with this edge index has returned.
};
constexpr unsigned request_shift = 28;

constexpr std::uint32_t request_for(Request kind, std::uint32_t index = 0) {
  return static_cast<std::uint32_t>(kind) << request_shift | index;
}
constexpr Request kind_of_request(std::uint32_t request) {
  return static_cast<Request>(request >> request_shift);
}
constexpr std::uint32_t index_of_request(std::uint32_t request) { return request % (1U << request_shift); }

/// getpid with one of these as its first argument goes to the tracer. No sandbox forbids getpid.
constexpr std::uint32_t stop_token = 0x70726f66;
constexpr std::uint32_t question_token = stop_token + 1;

/// ThreadState::site is the index of a block, with this bit if the key is salted with it.
constexpr std::uint32_t salted_site = 1U << 24U;
constexpr std::uint32_t no_site = salted_site - 1;

constexpr std::uint64_t salt_of(std::uint32_t site) {
  const std::uint64_t block = (site & salted_site) != 0 ? site & no_site : 0;
  return __builtin_bswap64(block) + block;
}

struct ThreadState {
  /// The program's values of registers that are borrowed. The first is for r11, or a block's choice.
  std::uint64_t borrowed, rcx, rax, rdx;
  std::uint64_t top;  ///< The address of the innermost Frame.
  /// Their sum is the running total: instructions so far, less what open calls and the current block owe.
  /// Each addition to memory must wait for the last, so neighbouring blocks add to different ones.
  std::array<std::uint64_t, 2> totals;
  std::uint32_t site;        ///< Where the key being looked up comes from.
  std::uint32_t request;     ///< For the tracer.
  std::uint64_t target;      ///< Of a jump that is under way.
  std::uint64_t answer;      ///< To the last question.
  std::uint64_t allocating;  ///< The Frame of the outermost allocator that is running, or 0.
  std::uint64_t stop_rax, stop_rcx, stop_r11, stop_rdi;  ///< What stopping for the tracer overwrites.

  [[nodiscard]] std::uint64_t total() const { return std::reduce(totals.begin(), totals.end()); }
  /// For a thread that moves to this sheet in the middle of an indirect jump or call.
  void take_lookup_from(const ThreadState& other) {
    borrowed = other.borrowed;
    rcx = other.rcx;
    site = other.site;
  }
};

}  // namespace profgate::counter
