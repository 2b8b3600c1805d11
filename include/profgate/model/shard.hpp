// A part of a suite, for one job of a CI matrix.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace profgate {

struct Shard {
  std::uint32_t index = 0;       ///< From 1.
  std::uint32_t count = 0;       ///< 0 if the suite was not split.
  std::uint32_t suite_size = 0;  ///< The candidate's workloads in all the shards together.

  /// The name alone decides, so a workload stays in its shard when others come and go.
  [[nodiscard]] bool holds(std::string_view workload) const;

  auto operator<=>(const Shard&) const = default;
};

/// "2/8". Throws unless it is such a pair.
[[nodiscard]] Shard parse_shard(std::string_view text);

}  // namespace profgate
