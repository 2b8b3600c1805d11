// Pairs the benchmarks of the sides, and gives each a name that no other has.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/harness/program.hpp"

namespace profgate::record {

struct NamedBenchmark {
  std::string name;
  std::vector<std::optional<std::size_t>> places;  ///< [side]: an index into its list.
};

/// A name that occurs twice on a side gets its group before it, and if that is not enough, " #2" after it. In
/// the order of the last side, then those that it lacks.
[[nodiscard]] std::vector<NamedBenchmark> name_benchmarks(
    std::span<const std::vector<harness::Benchmark>> sides);

}  // namespace profgate::record
