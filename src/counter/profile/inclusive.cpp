#include "counter/profile/inclusive.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cmath>

#include "profgate/model/recursion.hpp"

namespace profgate::counter {
namespace {

/// A signal handler or a thread has no caller, and a jump into the middle of another function is no call,
/// so either sum can fall short.
Column larger_of_spent_and_received(const Profile& profile, std::size_t metric) {
  Column spent = profile.runs[0].self[metric];
  Column received(spent.size());
  for (std::size_t i = 0; i < profile.edges.size(); ++i) {
    spent[profile.edges[i].caller] += profile.edge_costs[metric][i];
    received[profile.edges[i].callee] += profile.edge_costs[metric][i];
  }
  std::ranges::transform(spent, received, spent.begin(), std::ranges::max);
  return spent;
}

/// Calls from outside a cycle never nest, so they are exact. Those from inside share what is left.
Column shares_of_inner_edges(const Profile& profile, const Components& components, std::size_t metric) {
  const auto is_inner = [&](const Edge& edge) {
    return components.of[edge.caller] == components.of[edge.callee];
  };
  Column left = profile.inclusive[metric];
  Column claimed(left.size());
  for (std::size_t i = 0; i < profile.edges.size(); ++i) {
    if (const Edge& edge = profile.edges[i]; is_inner(edge)) {
      claimed[edge.callee] += profile.edge_costs[metric][i];
    } else {
      left[edge.callee] -= profile.edge_costs[metric][i];
    }
  }
  Column shares(profile.edges.size(), 1);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (const Edge& edge = profile.edges[i]; is_inner(edge) && claimed[edge.callee] > 0) {
      shares[i] = std::clamp(left[edge.callee] / claimed[edge.callee], 0.0, 1.0);
    }
  }
  return shares;
}

}  // namespace

void scale_edges(Profile& profile, std::size_t metric, const Column& factors) {
  boost::unordered_flat_map<std::pair<FunctionId, FunctionId>, double> scaled;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    if (factors[i] != 1) {
      profile.edge_costs[metric][i] = std::round(profile.edge_costs[metric][i] * factors[i]);
      scaled[{profile.edges[i].caller, profile.edges[i].callee}] = factors[i];
    }
  }
  for (CallSite& site : std::span(profile.call_sites).first(metric == 0 ? profile.call_sites.size() : 0)) {
    if (const auto factor = scaled.find({site.caller, site.callee}); factor != scaled.end()) {
      site.cost = std::round(site.cost * factor->second);
    }
  }
}

void estimate_by_instructions(Profile& profile, std::size_t metric) {
  const CallGraph graph(profile);
  const Components components = find_components(graph);
  Column& inclusive = profile.inclusive[metric] = profile.runs[0].self[metric];
  for (const FunctionId id : components.callees_first) {
    for (const std::uint32_t index : graph.edges_from(id)) {
      const FunctionId callee = profile.edges[index].callee;
      const double share = profile.edge_costs[0][index] / std::max(1.0, profile.inclusive[0][callee]);
      if (components.of[callee] != components.of[id]) {
        inclusive[id] += profile.edge_costs[metric][index] =
            std::round(inclusive[callee] * std::min(1.0, share));
      }
    }
  }
}

void add_inclusive_costs(Profile& profile) {
  const Components components = find_components(CallGraph(profile));
  for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    profile.inclusive.push_back(larger_of_spent_and_received(profile, metric));
  }
  bound_cycles(profile, components);
  for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    scale_edges(profile, metric, shares_of_inner_edges(profile, components, metric));
  }
}

}  // namespace profgate::counter
