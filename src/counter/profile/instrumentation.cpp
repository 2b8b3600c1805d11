// Takes gcov's and gprof's own work out of a counted profile.
#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "counter/profile/inclusive.hpp"
#include "profgate/counter/profile_maker.hpp"
#include "profgate/model/call_graph.hpp"
#include "profgate/model/combine.hpp"
#include "profgate/symbols/name.hpp"

namespace profgate::counter {
namespace {

/// The ways into the runtimes of GCC and clang. What only they call needs no name here.
bool enters_instrumentation(std::string_view symbol) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"__gcov_", "_sub_I_00100_", "_sub_D_00100_", "__llvm_gcov_", "llvm_gcda_", "llvm_gcov_",
       "llvm_writeout_", "llvm_reset_", "llvm_delete_", "__gmon_start__"});
  // These two also do the program's own fork and exec.
  const bool is_wrapper = symbol == "__gcov_fork" || symbol.starts_with("__gcov_exec");
  return is_profiler_overhead(symbol) || (!is_wrapper && std::ranges::any_of(prefixes, [&](auto prefix) {
           return symbol.starts_with(prefix);
         }));
}

/// The part of each function's cost that the instrumentation asked for.
Column shares_asked_for(const CallGraph& graph, const Components& components,
                        const std::vector<bool>& is_entry, std::size_t metric) {
  const Profile& profile = graph.profile();
  Column shares(is_entry.size());
  for (const FunctionId id : std::views::reverse(components.callees_first)) {
    double asked = 0;
    double whole = 0;
    for (const std::uint32_t edge : graph.edges_to(id)) {
      asked += profile.edge_costs[metric][edge] * shares[profile.edges[edge].caller];
      whole += profile.edge_costs[metric][edge];
    }
    shares[id] = is_entry[id] ? 1 : asked / std::max(whole, 1.0);
  }
  return shares;
}

/// The part of each function's inclusive cost that it spent in the instrumentation.
Column shares_spent_in(const CallGraph& graph, const Components& components,
                       const std::vector<bool>& is_entry, std::size_t metric) {
  const Profile& profile = graph.profile();
  Column shares(is_entry.size());
  for (const FunctionId id : components.callees_first) {
    double spent = 0;
    for (const std::uint32_t edge : graph.edges_from(id)) {
      spent += profile.edge_costs[metric][edge] * shares[profile.edges[edge].callee];
    }
    shares[id] = is_entry[id] ? 1 : std::min(1.0, spent / std::max(profile.inclusive[metric][id], 1.0));
  }
  return shares;
}

}  // namespace

void drop_with_callees(Profile& profile, const std::function<bool(FunctionId)>& is_chosen) {
  const CallGraph graph(profile);
  const Components components = find_components(graph);
  std::vector<bool> is_entry(profile.functions.size());
  for (FunctionId id = 0; id < is_entry.size(); ++id) {
    is_entry[id] = is_chosen(id);
  }
  if (profile.edges.empty() || std::ranges::none_of(is_entry, std::identity())) {
    return;
  }
  const Column asked_of_instructions = shares_asked_for(graph, components, is_entry, 0);
  for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    const Column asked = shares_asked_for(graph, components, is_entry, metric);
    const Column spent = shares_spent_in(graph, components, is_entry, metric);
    for (FunctionId id = 0; id < asked.size(); ++id) {
      double& self = profile.runs[0].self[metric][id];
      double& inclusive = profile.inclusive[metric][id];
      self = std::round(self * (1 - asked[id]));
      inclusive = std::max(self, std::round(inclusive * (1 - asked[id]) * (1 - spent[id])));
    }
    Column factors;
    for (const Edge& edge : profile.edges) {
      factors.push_back((1 - asked[edge.caller]) * (1 - spent[edge.callee]));
    }
    scale_edges(profile, metric, factors);
  }
  std::vector<FunctionId> kept(is_entry.size());
  for (FunctionId id = 0; id < kept.size(); ++id) {
    kept[id] = asked_of_instructions[id] == 1 ? no_function : id;
  }
  merge_functions(profile, kept);
}

void drop_instrumentation(Profile& profile) {
  drop_with_callees(profile, [&](FunctionId id) { return enters_instrumentation(profile.symbol(id)); });
}

}  // namespace profgate::counter
