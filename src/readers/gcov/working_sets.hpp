// How few of a program's arc counters make up each share of their sum.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace profgate::readers::gcov {

/// Counters of about the same size: a bucket of the histogram of GCC 4.8 to 8, or a single counter.
struct CounterBucket {
  std::uint64_t counters = 0;
  std::uint64_t least = 0;
  std::uint64_t sum = 0;
};

struct WorkingSet {
  double share = 0;
  std::uint64_t counters = 0;
  std::uint64_t least = 0;  ///< The smallest counter in it, or the smallest of that counter's bucket.
};

/// One for each 128th of `total`, and for 1023/1024 of it, as far as the buckets reach. They must be in
/// rising order.
[[nodiscard]] std::vector<WorkingSet> working_sets(std::span<const CounterBucket> buckets,
                                                   std::uint64_t total);

}  // namespace profgate::readers::gcov
