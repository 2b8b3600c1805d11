// Regions that a program marks with <profgate/regions.h>. They may nest, so each is counted in a run of its
// own.
#include <fmt/core.h>

#include <algorithm>

#include "harness/framework.hpp"
#include "profgate/util/command.hpp"
#include "profgate/util/text.hpp"

namespace profgate::harness {
namespace {

std::string name_in(const preload::Entry& entry) {
  return {entry.name.begin(), std::ranges::find(entry.name, '\0')};
}

AgentRun run_marked(const Command& command, std::span<const preload::Entry> plan, const Runner& runner) {
  AgentRun run = run_with_agent(command, preload::Framework::regions, plan, runner);
  if (!run.process.succeeded()) {
    throw CommandFailed(command.label, run.process);
  }
  if (!run.attached) {
    throw Error(fmt::format("the regions that {} marks cannot be measured", command.label),
                "link it without -static, and let LD_PRELOAD reach it");
  }
  for (const preload::Entry& entry : run.entries) {
    const std::string region =
        fmt::format("the region {} of {}", as_code(printable(name_in(entry))), command.label);
    if (entry.starts != entry.stops) {
      throw Error(fmt::format("{} began {} times and ended {} times", region, entry.starts, entry.stops),
                  "end it in the thread that began it, and keep at most 15 regions open in a thread");
    }
    if (entry.starts == 0) {
      throw Error(region + " is missing from one of its runs", "let every run pass through the same regions");
    }
    if (entry.iterations == 0) {
      throw Error(region + " made no iterations", "give profgate_region_end their number, or 1");
    }
  }
  return run;
}

std::optional<std::vector<Benchmark>> list_regions(const Command& command, const Runner& runner) {
  std::vector<Benchmark> regions;
  for (const preload::Entry& entry : run_marked(command, {}, runner).entries) {
    regions.push_back({.name = name_in(entry), .own_iterations = true});
  }
  return regions.empty() ? std::nullopt : std::optional(std::move(regions));
}

std::vector<Timing> run_regions(const RunRequest& request) {
  std::vector<preload::Entry> plan;
  for (const Order& order : request.orders) {
    preload::Entry& entry = plan.emplace_back(preload::Entry{.wanted = request.counted});
    request.benchmarks[order.benchmark].name.copy(entry.name.data(), entry.name.size() - 1);
  }
  const AgentRun run = run_marked(request.command, plan, request.runner);
  std::vector<Timing> timings;
  timings.reserve(plan.size());
  for (std::size_t number = 0; number < plan.size(); ++number) {
    timings.push_back(run.timing_of(number));
  }
  return timings;
}

}  // namespace

Framework regions_framework() {
  return {.name = regions_name,
          .signs = {"profgate.region"},
          .list = list_regions,
          .run = run_regions,
          .timed_at_once = preload::board_capacity,
          .counted_at_once = 1};
}

}  // namespace profgate::harness
