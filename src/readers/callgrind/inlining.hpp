// Gives callgrind's costs by instruction to the source functions that were inlined there.
#pragma once

#include <vector>

#include "readers/callgrind/costs.hpp"

namespace profgate::readers::callgrind {

/// The first event's cost of one instruction, or of the calls that it made.
struct InstructionCost {
  Activation owner;
  StringId object{};
  std::uint64_t address = 0;
  StringId file{};
  std::uint32_t line = 0;
  std::uint64_t cost = 0;
  Activation callee;
  std::int64_t calls = 0;
};

/// Reads the debug information of the objects, which must be those that ran.
void add_with_inlining(std::vector<InstructionCost> rows, CostTables& tables);

}  // namespace profgate::readers::callgrind
