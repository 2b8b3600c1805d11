#include "readers/gmon/call_sites.hpp"

#include <algorithm>
#include <array>

#include "profgate/util/byte_cursor.hpp"

namespace profgate::readers::gmon {
namespace {

/// The target of the x86 `call rel32` that ends at `address`, if there is one.
std::optional<std::uint64_t> direct_call_target(const Executable& executable, std::uint64_t address) {
  const auto code = executable.code_before(address, 5);
  if (!executable.is_x86 || !code.starts_with('\xe8')) {
    return std::nullopt;
  }
  return address +
         static_cast<std::uint64_t>(static_cast<std::int32_t>(ByteCursor(code.substr(1), "").u32()));
}

/// Whether `code` is exactly one x86 `call r/m`: 0xff, a ModRM byte with 2 in its middle field, and operands.
bool is_indirect_call(std::string_view code) {
  if (code.size() < 2 || code[0] != '\xff') {
    return false;
  }
  const unsigned modrm = static_cast<unsigned char>(code[1]);
  const unsigned mode = modrm >> 6U;
  const bool has_index = mode != 3 && (modrm & 7U) == 4;
  const unsigned base = (has_index && code.size() > 2 ? static_cast<unsigned char>(code[2]) : modrm) & 7U;
  const bool has_long_offset = mode == 2 || (mode == 0 && base == 5);
  const std::size_t size = 2U + (has_index ? 1U : 0U) + (mode == 1 ? 1U : 0U) + (has_long_offset ? 4U : 0U);
  return (modrm >> 3U & 7U) == 2 && code.size() == size;
}

}  // namespace

bool may_follow_call(const Executable& executable, std::uint64_t address) {
  if (!executable.is_x86 || executable.code.empty()) {
    return true;
  }
  const auto is_call = [&](std::size_t size) {
    return is_indirect_call(executable.code_before(address, size));
  };
  return direct_call_target(executable, address) ||
         std::ranges::any_of(std::array{6U, 2U, 3U, 4U, 7U}, is_call);
}

bool is_summed(const Records& records, const Executable& executable) {
  return !records.arcs.empty() && std::ranges::all_of(records.arcs, [&](const Arc& arc) {
    const auto callee = executable.functions.holding(arc.self);
    return callee && executable.functions[*callee].address == arc.self;
  });
}

CallerFinder::CallerFinder(const Records& records, const Executable& executable)
    : executable_(executable), entered_at_(executable.functions.size()) {
  // A slot is two pointers wide in glibc and narrower elsewhere; the addresses themselves show how wide.
  std::uint64_t bits = is_summed(records, executable) ? 1 : 2 * records.layout.pointer_size;
  const std::uint64_t low = records.low();
  for (const Arc& arc : records.arcs) {
    bits |= arc.from - low;
    if (const auto callee = executable.functions.holding(arc.self)) {
      entered_at_[*callee] = arc.self;
    }
  }
  slot_size_ = std::uint64_t{1} << std::countr_zero(bits);
}

std::optional<std::uint32_t> CallerFinder::caller(const Arc& arc, std::uint32_t callee) const {
  const FunctionTable& functions = executable_.functions;
  if (const auto exact = slot_size_ == 1 ? functions.holding(arc.from) : std::nullopt) {
    return exact;
  }
  // A call that never returns can be a function's last instruction, so the slot may start just past its end.
  const std::uint32_t first = functions.first_after(arc.from - 1);
  std::uint32_t end = first;
  while (end < functions.size() && functions[end].address < arc.from + slot_size_ - 1) {
    ++end;
  }
  // Mostly the next function is still in its prologue at the end of the slot, and there is nothing to weigh.
  if (end - first <= 1 || (end - first == 2 && earliest_return(first + 1) >= arc.from + slot_size_)) {
    return end == first ? std::nullopt : std::optional(first);
  }
  std::uint32_t best = first;
  int best_likelihood = 0;
  for (std::uint32_t function = first; function < end; ++function) {
    if (const int value = likelihood(function, arc, callee); value > best_likelihood) {
      best = function;
      best_likelihood = value;
    }
  }
  return best;
}

std::uint64_t CallerFinder::earliest_return(std::uint32_t function) const {
  constexpr std::uint64_t shortest_call = 2;
  return std::max(executable_.functions[function].address, entered_at_[function]) + shortest_call;
}

/// Ranks the evidence that a call in the arc's slot belongs to `function`; 0 if none can.
int CallerFinder::likelihood(std::uint32_t function, const Arc& arc, std::uint32_t callee) const {
  enum : int { impossible = 0, possible = 1, known_to_run = 2, some_call = 4, direct_call = 8 };
  const CodeSymbol& code = executable_.functions[function];
  const std::uint64_t first = std::max(arc.from, earliest_return(function));
  const std::uint64_t last = std::min(arc.from + slot_size_ - 1, code.end);
  if (first > last) {
    return impossible;
  }
  const bool has_run = entered_at_[function] != 0;
  if (!executable_.is_x86 || executable_.code.empty()) {
    // The instructions are unknown, so a function that started inside the slot and ran is the best guess.
    return has_run && first > arc.from ? known_to_run : possible;
  }
  int call = possible;
  for (std::uint64_t back = 0; back <= std::min(last - first, slot_size_); ++back) {
    if (direct_call_target(executable_, last - back) == executable_.functions[callee].address) {
      call = direct_call;
    } else if (may_follow_call(executable_, last - back)) {
      call = std::max<int>(call, some_call);  // through a pointer, or to a function that jumped to the callee
    }
  }
  return call + (has_run ? known_to_run : 0);
}

}  // namespace profgate::readers::gmon
