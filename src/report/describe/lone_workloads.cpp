// What is said about workloads that only one side has.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "profgate/util/figures.hpp"
#include "report/common/workload_names.hpp"
#include "report/describe/describers.hpp"

namespace profgate::report {
namespace {

LoneWorkload main_figure(const std::string& name, const Evidence& evidence) {
  LoneWorkload lone{.name = name, .harness = evidence.provenance.harness};
  const auto profile = std::ranges::min_element(evidence.profiles, {},
                                                [](const Profile& one) { return one.metrics.front().kind; });
  if (profile == evidence.profiles.end()) {
    lone.event = "cpu_time";
    lone.unit = "seconds";
    for (const ProcessUsage& run : evidence.usage) {
      lone.value += run.cpu_seconds / static_cast<double>(evidence.usage.size());
    }
    return lone;
  }
  const Column costs = profile->summed_self(0);
  lone.event = profile->metrics.front().name;
  lone.unit = profile->metrics.front().unit;
  lone.value = std::reduce(costs.begin(), costs.end()) / static_cast<double>(profile->runs.size()) /
               static_cast<double>(profile->iterations);
  return lone;
}

}  // namespace

Result describe_lone_workloads(std::span<const Sides> unpaired) {
  constexpr std::size_t most_named = 10;
  Result result;
  std::vector<std::string_view> removed;
  for (const Sides& sides : unpaired) {
    if (sides.base().empty()) {
      result.new_workloads.push_back(main_figure(sides.name(), sides.candidate()));
    } else {
      result.removed_workloads.push_back(main_figure(sides.name(), sides.base()));
      removed.emplace_back(sides.name());
    }
  }
  if (!removed.empty()) {
    result.warnings.push_back(
        fmt::format("removed, so no longer gated: {}", workload_list(removed, most_named)));
  }
  return result;
}

}  // namespace profgate::report
