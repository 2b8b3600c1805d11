// Gives perf's samples their source lines and inlined frames, from the debug information of the programs.
#pragma once

#include <span>
#include <vector>

#include "readers/stacks/perf_lines.hpp"
#include "readers/stacks/stack_builder.hpp"

namespace profgate::readers::stacks {

struct PerfSample {
  std::vector<PerfFrame> frames;  ///< Outermost first, each with its object.
  std::size_t counter = 0;
  double weight = 0;
};

/// The programs must be those that ran. Frames in the system's libraries, and in programs that are gone or
/// have no debug information, stay as they are.
void add_with_sources(std::span<const PerfSample> samples, StackBuilder& builder);

}  // namespace profgate::readers::stacks
