// Matching of functions whose names share nothing, from the strongest sign to the weakest.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <tuple>

#include "match/pairing.hpp"
#include "profgate/model/call_graph.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/text.hpp"

namespace profgate::matching {
namespace {

std::uint64_t calls_key(const Half& half, FunctionId id) {
  return static_cast<std::uint64_t>(half.calls[id]);
}
std::uint64_t file_key(const Half& half, FunctionId id) {
  return stable_hash(base_name(half.profile.file(id)));
}

/// Spreads a pair to the free callees and callers that it has in the same way on both sides.
class NeighbourMatcher {
 public:
  explicit NeighbourMatcher(Pairing& pairing)
      : pairing_(pairing), graphs_{CallGraph(pairing.side(0).profile), CallGraph(pairing.side(1).profile)} {}

  void run() {
    spread(Ties::leave);
    pairing_.pair_by([&](SideIndex index, FunctionId id) { return fingerprint(index, id); },
                     MatchReason::neighbours, Ties::leave);
    spread(Ties::pair_most_alike);
  }

 private:
  [[nodiscard]] std::uint64_t calls_per_run(SideIndex index, const Edge& edge) const {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(edge.calls, 0)) /
           pairing_.side(index).profile.runs.size();
  }

  /// The counts on a function's edges, in any order.
  [[nodiscard]] Key fingerprint(SideIndex index, FunctionId id) const {
    const CallGraph& graph = graphs_[index];
    const auto callees = graph.edges_from(id);
    const bool has_counted_calls = !callees.empty() && graph.profile().edges[callees.front()].calls > 0;
    std::uint64_t key = 0;
    for (const bool outward : {true, false}) {
      for (const std::uint32_t edge : outward ? callees : graph.edges_to(id)) {
        key +=
            hash_combine(outward ? 1 : 2, hash_combine(0, calls_per_run(index, graph.profile().edges[edge])));
      }
    }
    return has_counted_calls ? Key(key) : std::nullopt;
  }

  void spread(Ties ties) {
    for (std::size_t next = 0; next < pairing_.made().size() && pairing_.is_open(); ++next) {
      const FunctionId base = pairing_.made()[next];
      pair_neighbours({base, pairing_.side(0).partner[base]}, true, ties);
      pair_neighbours({base, pairing_.side(0).partner[base]}, false, Ties::leave);
    }
  }

  void pair_neighbours(const std::array<FunctionId, 2>& pair, bool callees, Ties ties) {
    for (SideIndex index = 0; index < 2; ++index) {
      const CallGraph& graph = graphs_[index];
      const Half& half = pairing_.side(index);
      entries_[index].clear();
      for (const std::uint32_t e : callees ? graph.edges_from(pair[index]) : graph.edges_to(pair[index])) {
        const Edge& edge = graph.profile().edges[e];
        const FunctionId id = callees ? edge.callee : edge.caller;
        // In sampled stacks, a rare frame is absent from one side by chance, which is no sign of a rename.
        if (half.is_free(id) && (edge.calls != unknown_calls || is_common(half, e))) {
          entries_[index].push_back(
              {hash_combine(hash_combine(0, calls_per_run(index, edge)), calls_key(half, id)), id});
        }
      }
    }
    pairing_.pair_among(entries_, MatchReason::neighbours, ties);
  }

  static bool is_common(const Half& half, std::uint32_t edge) {
    constexpr double least_samples = 10;
    const Profile& profile = half.profile;
    return !profile.edge_costs.empty() &&
           profile.edge_costs[0][edge] >= least_samples * profile.metrics[0].sample_cost;
  }

  Pairing& pairing_;
  std::array<CallGraph, 2> graphs_;
  std::array<std::vector<Keyed>, 2> entries_;
};

/// For each function, the identity of the nearest paired function above it in its file.
std::vector<Key> paired_function_above(const Pairing& pairing, SideIndex index) {
  const auto& functions = pairing.side(index).profile.functions;
  std::vector<FunctionId> order(functions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](FunctionId id) { return std::tuple(functions[id].file, functions[id].line, id); });
  std::vector<Key> above(functions.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    const FunctionId previous = order[i - 1];
    if (functions[previous].file == functions[order[i]].file && functions[previous].line != 0) {
      const Key identity = pairing.identity(index, previous);
      above[order[i]] = identity ? identity : above[previous];
    }
  }
  return above;
}

}  // namespace

void match_by_structure(Pairing& pairing) {
  const auto pass = [&](MatchReason reason, Ties ties, const auto& key_of) {
    pairing.pair_by(
        [&](SideIndex index, FunctionId id) -> Key {
          const Half& half = pairing.side(index);
          return half.calls[id] > 0 ? Key(key_of(half, id)) : std::nullopt;
        },
        reason, ties);
  };
  const auto flow = [](const Half& half, FunctionId id) {
    return hash_combine(half.shape(id), calls_key(half, id));
  };
  if (!pairing.side(0).profile.flow_graphs.empty()) {
    pass(MatchReason::flow_graph, Ties::pair_most_alike, [&](const Half& half, FunctionId id) {
      return hash_combine(flow(half, id), std::bit_cast<std::uint64_t>(half.cost[id]));
    });
    pass(MatchReason::flow_graph, Ties::pair_most_alike,
         [&](const Half& half, FunctionId id) { return hash_combine(flow(half, id), file_key(half, id)); });
    pass(MatchReason::flow_graph, Ties::leave, flow);
  }
  if (!pairing.is_open()) {
    return;
  }
  if (!pairing.side(0).profile.edges.empty() && !pairing.side(1).profile.edges.empty()) {
    NeighbourMatcher(pairing).run();
    return;
  }
  const std::array above{paired_function_above(pairing, 0), paired_function_above(pairing, 1)};
  const auto by_place = [&](MatchReason reason, const auto& key_of) {
    pairing.pair_by(
        [&](SideIndex index, FunctionId id) {
          const Half& half = pairing.side(index);
          return half.calls[id] > 0 && above[index][id]
                     ? Key(hash_combine(hash_combine(0, *above[index][id]), key_of(half, id)))
                     : std::nullopt;
        },
        reason, Ties::leave);
  };
  by_place(MatchReason::neighbours, calls_key);
  by_place(MatchReason::neighbours, [](const Half& half, FunctionId id) {
    return half.shape(id) != 0 ? half.shape(id) : calls_key(half, id);
  });
  pass(MatchReason::neighbours, Ties::leave,
       [](const Half& half, FunctionId id) { return hash_combine(file_key(half, id), calls_key(half, id)); });
}

}  // namespace profgate::matching
