// Source files and lines for addresses, from DWARF line tables.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "profgate/symbols/executable.hpp"

namespace profgate {

struct LineQuery {
  std::uint64_t address = 0;
  /// Several lines can share an address. A function's entry takes the first; a sample takes the last.
  bool is_entry = false;
};

/// Gets a query's index, a full path that is valid during the call, and a line above 0.
using LineAnswer = std::function<void(std::size_t, std::string_view, std::uint32_t)>;

/// Answers each of `queries`, which are in address order, at most once. Missing or damaged debug information
/// leaves them unanswered.
void find_source_lines(const Executable& executable, std::span<const LineQuery> queries,
                       const LineAnswer& answer);

}  // namespace profgate
