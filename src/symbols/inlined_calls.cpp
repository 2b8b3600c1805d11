#include <algorithm>

#include "profgate/symbols/source_map.hpp"

namespace profgate {

void InlinedCalls::add_executions(std::uint64_t address, double count) {
  if (map_->place(address).frame != no_frame) {
    executions_.emplace_back(address, count);
  }
}

void InlinedCalls::add_costs(FrameId frame, std::span<const double> costs) {
  if (map_->is_inlined(frame)) {
    std::vector<double>& sums = costs_[frame];
    sums.resize(std::max(sums.size(), costs.size()));
    std::ranges::transform(costs, sums, sums.begin(), std::plus());
  }
}

void InlinedCalls::visit(const Visitor& visitor) && {
  std::ranges::sort(executions_);
  // A parent comes later in this order, so it has all its children's costs when its turn comes.
  for (const auto& [id, costs] : costs_) {
    const Frame& frame = map_->frame(id);
    double entries = 0;
    for (const auto& [address, count] :
         std::ranges::equal_range(executions_, frame.entry, {}, &std::pair<std::uint64_t, double>::first)) {
      entries += count;
    }
    // The optimiser may have moved the work away from the entry, which is then only a mark in other code.
    visitor(id, static_cast<std::int64_t>(std::clamp(std::min(entries, costs.front()), 1.0, 1e18)), costs);
    add_costs(frame.parent, costs);
  }
}

}  // namespace profgate
