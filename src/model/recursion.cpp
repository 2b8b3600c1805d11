#include "profgate/model/recursion.hpp"

#include <algorithm>

namespace profgate {

void bound_cycles(Profile& profile, const Components& components) {
  for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    const Column& self = profile.runs[0].self[metric];
    Column whole(components.sizes.size());
    for (FunctionId id = 0; id < profile.functions.size(); ++id) {
      whole[components.of[id]] += self[id];
    }
    for (std::size_t i = 0; i < profile.edges.size(); ++i) {
      const auto from = components.of[profile.edges[i].caller];
      whole[from] += from == components.of[profile.edges[i].callee] ? 0 : profile.edge_costs[metric][i];
    }
    for (FunctionId id = 0; id < profile.functions.size(); ++id) {
      double& cost = profile.inclusive[metric][id];
      cost = components.sizes[components.of[id]] > 1 ? std::min(cost, whole[components.of[id]]) : cost;
      cost = std::max(cost, self[id]);
    }
  }
}

}  // namespace profgate
