#include "profgate/model/working_set.hpp"

#include <algorithm>

namespace profgate {

std::vector<std::uint32_t> working_set(std::span<const double> costs, double share) {
  std::vector<std::pair<double, std::uint32_t>> ranked;
  ranked.reserve(costs.size());
  double total = 0;
  for (std::uint32_t i = 0; i < costs.size(); ++i) {
    if (costs[i] > 0) {
      ranked.emplace_back(-costs[i], i);
      total += costs[i];
    }
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<double, std::uint32_t>::first);
  const double wanted = share * total * (share < 1 ? 1 - 1e-12 : 2);  // Rounding must not add or lose one.
  std::vector<std::uint32_t> members;
  double covered = 0;
  for (std::size_t i = 0; i < ranked.size() && covered < wanted; ++i) {
    covered -= ranked[i].first;
    members.push_back(ranked[i].second);
  }
  return members;
}

}  // namespace profgate
