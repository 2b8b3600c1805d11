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
  const double wanted = share * total * (share < 1 ? 1 - 1e-12 : 2);  // Rounding must not add or lose one.
  std::vector<std::uint32_t> members;
  double covered = 0;
  // A few costs usually make up the share, so they are sorted in ever larger batches.
  auto sorted_end = ranked.begin();
  for (auto next = ranked.begin(); next != ranked.end() && covered < wanted; ++next) {
    if (next == sorted_end) {
      sorted_end += std::min(ranked.end() - next, 8 * std::ssize(members) + 512);
      std::nth_element(next, sorted_end, ranked.end());
      std::sort(next, sorted_end);
    }
    covered -= next->first;
    members.push_back(next->second);
  }
  return members;
}

}  // namespace profgate
