// The agent marks the timed part from inside the harness's timer, so a little of both is counted with it.
#include <algorithm>
#include <array>

#include "harness/preloaded.hpp"
#include "profgate/counter/profile_maker.hpp"
#include "profgate/harness/program.hpp"
#include "profgate/model/call_graph.hpp"
#include "profgate/model/combine.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"

namespace profgate::harness {
namespace {

bool is_in_agent(const Profile& profile, FunctionId id) {
  return base_name(profile.object(id)) == agent_file;
}

/// The ways from a benchmark into the timer.
bool enters_timer(const Profile& profile, FunctionId id) {
  static constexpr auto own = std::to_array<std::string_view>({"start_meter", "finish_meter", "mark_region"});
  static constexpr auto google = std::to_array<std::string_view>(
      {"16StartKeepRunning", "17FinishKeepRunning", "11PauseTiming", "12ResumeTiming", "16SetIterationTime"});
  const auto is_mentioned = [symbol = profile.symbol(id)](std::string_view part) {
    return contains(symbol, part);
  };
  return is_in_agent(profile, id) ? std::ranges::any_of(own, is_mentioned)
                                  : profile.symbol(id).starts_with("_ZN9benchmark5State") &&
                                        std::ranges::any_of(google, is_mentioned);
}

bool is_harness_code(const Profile& profile, FunctionId id) {
  const std::string name = plain_name(profile.symbol(id));
  return is_in_agent(profile, id) || base_name(profile.object(id)).starts_with("libbenchmark") ||
         base_name(profile.object(id)).starts_with("libCatch2") || name.starts_with("benchmark::") ||
         name.starts_with("Catch::") || name.starts_with("profgate_region_") ||
         name.starts_with("ProfgateRegion::");
}

/// The nearest caller of the timer that is no part of the harness.
FunctionId find_own_function(const Profile& profile) {
  const CallGraph graph(profile);
  std::vector<FunctionId> queue;
  std::vector<bool> seen(profile.functions.size());
  for (FunctionId id = 0; id < seen.size(); ++id) {
    if (enters_timer(profile, id)) {
      queue.push_back(id);
    }
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    if (!is_harness_code(profile, queue[next])) {
      return queue[next];
    }
    for (const std::uint32_t edge : graph.edges_to(queue[next])) {
      if (const FunctionId caller = profile.edges[edge].caller; !seen[caller]) {
        seen[caller] = true;
        queue.push_back(caller);
      }
    }
  }
  return no_function;
}

/// Whether each function ran an instruction of its own, or was called by one that did.
std::vector<bool> find_timed_functions(const Profile& profile) {
  const CallGraph graph(profile);
  std::vector<bool> timed(profile.functions.size());
  std::vector<FunctionId> queue;
  for (FunctionId id = 0; id < timed.size(); ++id) {
    if (std::ranges::any_of(profile.runs[0].self, [&](const Column& costs) { return costs[id] > 0; }) &&
        !is_in_agent(profile, id)) {
      timed[id] = true;
      queue.push_back(id);
    }
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const std::uint32_t edge : graph.edges_from(queue[next])) {
      if (const FunctionId callee = profile.edges[edge].callee;
          !timed[callee] && !is_in_agent(profile, callee)) {
        timed[callee] = true;
        queue.push_back(callee);
      }
    }
  }
  return timed;
}

}  // namespace

counter::CountOptions marking_options() {
  using enum counter::Marker::Action;
  return {.markers = {{"profgate_mark_begin", begin},
                      {"profgate_mark_end", end},
                      {"profgate_mark_pause", pause},
                      {"profgate_mark_resume", resume}},
          .is_system_library = [](std::string_view path) {
            return is_in_system_folder(path) || base_name(path) == agent_file;
          }};
}

FunctionId keep_timed_part(Profile& profile) {
  FunctionId own = find_own_function(profile);
  const std::string own_symbol(own == no_function ? "" : profile.symbol(own));
  counter::drop_instrumentation(profile);
  counter::drop_with_callees(profile, [&](FunctionId id) { return enters_timer(profile, id); });

  const std::vector<bool> timed = find_timed_functions(profile);
  std::vector<FunctionId> target(timed.size());
  for (FunctionId id = 0; id < target.size(); ++id) {
    target[id] = timed[id] || profile.symbol(id) == own_symbol ? id : no_function;
  }
  // A benchmark's own reading of a clock passes through the agent on its way to the C library.
  for (const Edge& edge : profile.edges) {
    if (is_in_agent(profile, edge.caller) && timed[edge.callee] &&
        contains(profile.symbol(edge.callee), "clock_gettime")) {
      target[edge.caller] = edge.callee;
      for (FunctionId id = 0; id < target.size(); ++id) {
        target[id] =
            is_in_agent(profile, id) && profile.symbol(id) == "clock_gettime" ? edge.callee : target[id];
      }
    }
  }
  merge_functions(profile, target);
  for (own = 0; own < profile.functions.size(); ++own) {
    if (!own_symbol.empty() && profile.symbol(own) == own_symbol) {
      return own;
    }
  }
  return no_function;
}

}  // namespace profgate::harness
