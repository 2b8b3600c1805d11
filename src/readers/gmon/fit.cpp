#include "readers/gmon/fit.hpp"

#include <fmt/core.h>

#include <utility>

#include "readers/gmon/call_sites.hpp"

namespace profgate::readers::gmon {
namespace {

/// Windows moves an image by a multiple of 64 KiB. glibc takes the load address out before it writes.
std::uint64_t load_bias(const Records& records, const Executable& executable) {
  constexpr std::uint64_t granule = 0x10000;
  if (!executable.is_pe || !executable.profiled_start) {
    return 0;
  }
  return (records.low() - *executable.profiled_start + granule / 2) / granule * granule;
}

FitCheck no_mcount_at(std::uint64_t address) {
  return {Fit::wrong, fmt::format("has no call to mcount at {:#x}, where one was recorded", address)};
}

/// Each callee's address must be the one return from mcount near the start of a function.
FitCheck check_arcs(const Records& records, const Executable& executable, bool is_standard_range) {
  constexpr std::uint64_t longest_prologue = 1024;
  const FunctionTable& functions = executable.functions;
  const std::uint64_t bias = load_bias(records, executable);
  const std::uint64_t low = records.low();
  const std::uint64_t high = records.high();
  const bool summed = is_summed(records, executable);
  std::vector<std::uint64_t> entered_at(functions.size());
  bool is_proven = is_standard_range;
  for (const Arc& arc : records.arcs) {
    if (arc.self < low || arc.self >= high) {
      continue;
    }
    const std::uint64_t address = arc.self - bias;
    const auto callee = functions.holding(address);
    if (!callee) {
      return {Fit::wrong, fmt::format("has no function at {:#x}, where a call was recorded", address)};
    }
    const std::uint64_t earlier = std::exchange(entered_at[*callee], address);
    if (earlier != 0 && earlier != address) {
      return no_mcount_at(address);
    }
    is_proven = true;
  }
  // Arcs come in no useful order, and going through the code from start to end is much quicker.
  for (std::uint32_t f = 0; !summed && f < functions.size(); ++f) {
    const std::uint64_t address = entered_at[f];
    if (address != 0 &&
        (address - functions[f].address > longest_prologue || !may_follow_call(executable, address))) {
      return no_mcount_at(address);
    }
  }
  return is_proven ? FitCheck{} : FitCheck{Fit::unproven, "cannot be checked against a file with no calls"};
}

}  // namespace

FitCheck check_fit(const Records& records, const Executable& executable) {
  if (executable.pointer_size != records.layout.pointer_size || executable.order != records.layout.order) {
    return {Fit::wrong, "is for another kind of processor"};
  }
  const auto functions = executable.functions.all();
  if (functions.empty()) {
    return {Fit::stripped, "is stripped of its symbols"};
  }
  const std::uint64_t bias = load_bias(records, executable);
  const std::uint64_t low = records.low() - bias;
  const std::uint64_t high = records.high() - bias;
  const std::uint64_t start = executable.profiled_start.value_or(functions.front().address);
  const std::uint64_t end = executable.profiled_end.value_or(functions.back().end);
  // The runtime rounds the range outwards. A program that calls monstartup itself picks a part of its code.
  const std::uint64_t rounding = records.layout.dialect == Dialect::gnu ? 4 : 16;
  const bool is_standard = executable.profiled_start && executable.profiled_end && start - low < rounding;
  const bool fits = is_standard ? high - end < rounding : low + rounding > start && high < end + rounding;
  if (!fits) {
    return {Fit::wrong, fmt::format("has code from {:#x} to {:#x}, but the profile covers {:#x} to {:#x}",
                                    start, end, low, high)};
  }
  if (is_standard && !executable.is_profiled) {
    return {Fit::wrong, "was not linked with -pg"};
  }
  return check_arcs(records, executable, is_standard);
}

void adapt_to_executable(Records& records, const Executable& executable) {
  if (!executable.is_pe) {
    return;
  }
  const std::uint64_t bias = load_bias(records, executable);
  for (Histogram& histogram : records.histograms) {
    histogram.low -= bias;
    histogram.high -= bias;
  }
  for (Arc& arc : records.arcs) {
    arc = {.from = arc.from - bias, .self = arc.self - bias, .count = static_cast<std::uint32_t>(arc.count)};
  }
}

}  // namespace profgate::readers::gmon
