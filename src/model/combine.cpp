#include "profgate/model/combine.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <tuple>

#include "model/transfer.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

std::string metric_names(const Profile& profile) {
  std::vector<std::string> names;
  std::ranges::transform(profile.metrics, std::back_inserter(names), &Metric::name);
  return join(names, ", ");
}

void merge_metrics(Profile& into, const Profile& more) {
  const auto identity = [](const Metric& m) { return std::tie(m.name, m.unit, m.has_self); };
  if (!std::ranges::equal(into.metrics, more.metrics, {}, identity, identity)) {
    throw Error(fmt::format("profiles of one side measure different things: {} and {}", metric_names(into),
                            metric_names(more)),
                "record every run in the same way, and keep other profiles out of the folder");
  }
  for (std::size_t i = 0; i < into.metrics.size(); ++i) {
    into.metrics[i].sample_cost = std::max(into.metrics[i].sample_cost, more.metrics[i].sample_cost);
  }
}

void merge_quality(Profile& into, const Profile& more) {
  into.calls_exact = into.calls_exact && more.calls_exact;
  into.names_exact = into.names_exact && more.names_exact;
  into.cut_short = into.cut_short || more.cut_short;
  into.merged_processes = std::max(into.merged_processes, more.merged_processes);
  add_units(into.units, more.units);
  into.sources_digest = std::max(into.sources_digest, more.sources_digest);
  into.code_bytes = std::max(into.code_bytes, more.code_bytes);
  into.defects.insert(into.defects.end(), more.defects.begin(), more.defects.end());
  for (const std::string& warning : more.warnings) {
    into.warn(warning);
  }
}

/// Same-named functions that nothing else tells apart are paired in order of calls, which is stable from
/// run to run, as the order of rows is not.
std::vector<FunctionId> by_rising_calls(const Profile& profile) {
  const auto calls = profile.summed_calls();
  std::vector<FunctionId> order(calls.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](FunctionId id) { return calls[id]; });
  return order;
}

/// Gives each function of `more` its id in `into`, adding those that are new.
std::vector<FunctionId> adopt_functions(Profile& into, const Profile& more) {
  // perf cannot tell namesakes apart, and knows a function's file only if there was debug information to
  // read.
  const bool by_file = into.tool != "perf";
  const auto key_of = [by_file](const Function& f) {
    return std::tuple(f.symbol, by_file ? f.file : StringId::empty, f.object);
  };
  boost::unordered_flat_map<decltype(key_of({})), FunctionId> unpaired(into.functions.size());
  std::vector<FunctionId> next_twin(into.functions.size());
  for (const FunctionId id : by_rising_calls(into)) {
    auto& first = unpaired.try_emplace(key_of(into.functions[id]), no_function).first->second;
    next_twin[id] = std::exchange(first, id);
  }
  std::vector<FunctionId> target(more.functions.size());
  auto order = by_rising_calls(more);
  std::ranges::reverse(order);
  for (const FunctionId id : order) {
    const auto own = [&](std::string_view text) { return into.strings.intern(text); };
    const auto known =
        unpaired.find(key_of({own(more.symbol(id)), own(more.file(id)), own(more.object(id))}));
    const bool is_new = known == unpaired.end() || known->second == no_function;
    target[id] =
        is_new ? into.add_function(more, id) : std::exchange(known->second, next_twin[known->second]);
  }
  return target;
}

void absorb(Profile& into, const Profile& more, std::size_t first_run) {
  if (into.iterations != more.iterations) {
    throw Error(fmt::format("profiles of one side hold different numbers of iterations: {} and {}",
                            into.iterations, more.iterations),
                "keep one recording of each benchmark");
  }
  merge_metrics(into, more);
  merge_quality(into, more);
  const bool all_have_sites = first_run == 0 || (!into.call_sites.empty() && !more.call_sites.empty());
  transfer_tables(into, more, more.strings, adopt_functions(into, more), first_run);
  if (!all_have_sites) {
    into.call_sites.clear();  // The sum over only some runs would pass for that over all.
  }
}

void collapse_runs(Profile& profile) {
  Run whole{.calls = profile.summed_calls()};
  for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    whole.self.push_back(profile.summed_self(metric));
  }
  profile.runs = {std::move(whole)};
}

}  // namespace

void add_runs(Profile& into, Profile more) { absorb(into, more, into.runs.size()); }  // NOLINT(*-value-param)

void add_part(Profile& into, Profile part) {
  if (into.runs.size() != part.runs.size()) {
    collapse_runs(into);
    collapse_runs(part);
  }
  absorb(into, part, 0);
}

void add_runs(Evidence& into, Evidence more) {
  if (into.empty()) {
    into.provenance = std::move(more.provenance);
  } else {
    into.provenance.pairing = 0;
  }
  for (Profile& profile : more.profiles) {
    const auto same = std::ranges::find(into.profiles, profile.tool, &Profile::tool);
    if (same == into.profiles.end()) {
      into.profiles.push_back(std::move(profile));
    } else {
      add_runs(*same, std::move(profile));
    }
  }
  into.usage.insert(into.usage.end(), more.usage.begin(), more.usage.end());
  for (std::string& warning : more.warnings) {
    add_once(into.warnings, std::move(warning));
  }
}

std::vector<Evidence> add_runs_by_name(std::vector<std::vector<Evidence>> recordings) {
  std::vector<Evidence> all;
  std::map<std::string, std::size_t> places;
  for (auto& recording : recordings) {
    for (Evidence& evidence : recording) {
      const auto [place, is_first] = places.try_emplace(evidence.provenance.workload, all.size());
      add_runs(is_first ? all.emplace_back() : all[place->second], std::move(evidence));
    }
  }
  return all;
}

bool is_suite(std::span<const Evidence> workloads) {
  return workloads.size() > 1 || std::ranges::any_of(workloads, [](const Evidence& only) {
           return !only.provenance.harness.empty();
         });
}

void scale_to_iterations(Profile& profile, std::uint64_t iterations) {
  const double factor = static_cast<double>(iterations) / static_cast<double>(profile.iterations);
  const auto scale = [&]<class Number>(Number& figure) {
    figure = figure > 0 ? static_cast<Number>(std::round(static_cast<double>(figure) * factor)) : figure;
  };
  const auto scale_all = [&](std::vector<Column>& columns) {
    std::ranges::for_each(columns, [&](Column& column) { std::ranges::for_each(column, scale); });
  };
  for (Run& run : profile.runs) {
    scale_all(run.self);
    std::ranges::for_each(run.calls, scale);
  }
  scale_all(profile.inclusive);
  scale_all(profile.edge_costs);
  scale_all(profile.stack_costs);
  for (Edge& edge : profile.edges) {
    scale(edge.calls);
    const std::int64_t least_inlined =
        std::min<std::int64_t>(edge.inlined, 1);  // 0 would say that it was not.
    scale(edge.inlined);
    edge.inlined = std::max(edge.inlined, least_inlined);
  }
  std::ranges::for_each(profile.lines, scale, &LineCost::cost);
  std::ranges::for_each(profile.call_sites, scale, &CallSite::calls);
  std::ranges::for_each(profile.call_sites, scale, &CallSite::cost);
  profile.iterations = iterations;
}

void merge_functions(Profile& profile, std::span<const FunctionId> target) {
  Profile merged{.metrics = profile.metrics, .iterations = profile.iterations};
  merged.functions.reserve(target.size());
  std::vector<FunctionId> new_id(target.size(), no_function);
  for (FunctionId id = 0; id < target.size(); ++id) {
    if (target[id] == id) {
      new_id[id] = merged.add_function(profile.functions[id]);
    }
  }
  for (FunctionId id = 0; id < target.size(); ++id) {
    new_id[id] = target[id] == no_function ? no_function : new_id[target[id]];
  }
  merged.strings = std::move(profile.strings);
  transfer_tables(merged, profile, merged.strings, new_id, 0);
  merge_quality(merged, profile);
  merged.tool = std::move(profile.tool);
  merged.format = std::move(profile.format);
  merged.compiler = std::move(profile.compiler);
  profile = std::move(merged);
}

}  // namespace profgate
