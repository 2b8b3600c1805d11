#include "profgate/model/working_set.hpp"

#include "profgate/util/ranking.hpp"

namespace profgate {

std::vector<std::uint32_t> working_set(std::span<const double> costs, double share) {
  double total = 0;
  for (const double cost : costs) {
    total += cost > 0 ? cost : 0;
  }
  const double wanted = share * total * (share < 1 ? 1 - 1e-12 : 2);  // Rounding must not add or lose one.
  std::vector<std::uint32_t> members = largest_first(costs);
  std::size_t count = 0;
  for (double covered = 0; count < members.size() && costs[members[count]] > 0 && covered < wanted; ++count) {
    covered += costs[members[count]];
  }
  members.resize(count);
  return members;
}

}  // namespace profgate
