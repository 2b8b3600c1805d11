#include "readers/gcov/working_sets.hpp"

#include <algorithm>
#include <ranges>

namespace profgate::readers::gcov {

std::vector<WorkingSet> working_sets(std::span<const CounterBucket> buckets, std::uint64_t total) {
  constexpr std::size_t steps = 128;
  std::vector<WorkingSet> sets;
  std::uint64_t covered = 0;
  std::uint64_t walked = 0;
  for (const CounterBucket& bucket : buckets | std::views::reverse) {
    while (bucket.counters != 0 && sets.size() < steps) {
      const std::size_t step = sets.size() + 1;
      const std::uint64_t target = step < steps ? step * (total / steps) : total - total / 1024;
      const std::uint64_t missing = target - std::min(target, covered);
      if (missing > bucket.sum) {
        break;
      }
      // Each counter but the bucket's last is known to add only the least.
      const std::uint64_t needed = missing == 0 || bucket.least == 0 ? 1 : (missing - 1) / bucket.least + 1;
      sets.push_back({step < steps ? static_cast<double>(step) / steps : 1023.0 / 1024,
                      walked + std::min(needed, bucket.counters), bucket.least});
    }
    covered += bucket.sum;
    walked += bucket.counters;
  }
  return sets;
}

}  // namespace profgate::readers::gcov
