#include "profgate/diff/drift.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cmath>

#include "profgate/stats/constants.hpp"

namespace profgate {
namespace {

constexpr double nothing_known = 1e6;  // As a variance, or a factor.

double chance_of_other_machine(Machines machines) {
  if (machines == Machines::same_model) {
    return constants::other_machine_chance_same_model;
  }
  return machines == Machines::different ? 1 : constants::other_machine_chance_unknown;
}

/// The lower median over functions, not over cost, so that one large regression cannot set it.
double typical_ratio(const Comparison& comparison, const std::vector<PairId>& candidates) {
  const double least_cost =
      std::max(constants::least_witness_share * comparison.total().base,
               constants::least_telling_samples * comparison.base().per_run(comparison.metric().sample_cost));
  std::vector<double> ratios;
  for (const PairId id : candidates) {
    if (const auto& cost = comparison.cost(id);
        cost.base > 0 && cost.base + cost.candidate >= 2 * least_cost) {
      ratios.push_back(cost.candidate / cost.base);
    }
  }
  std::ranges::sort(ratios);
  return ratios.empty() ? 1 : std::max(ratios[(ratios.size() - 1) / 2], 0.01);
}

bool is_steady(const std::vector<double>& times) {
  const auto [least, most] = std::ranges::minmax(times);
  return times.size() >= constants::least_pairs && most <= constants::steady_runs_range * least;
}

}  // namespace

void DriftEstimate::Sums::add(const BeforeAfter& more, double sign) {
  cost.base += sign * more.base;
  cost.candidate += sign * more.candidate;
  squares += sign * more.base * more.base;
}

DriftEstimate::DriftEstimate(const Comparison& comparison) : comparison_(&comparison) {
  if (!comparison.is_sampled() || comparison.machines() == Machines::interleaved) {
    return;
  }
  std::vector<PairId> candidates;
  for (PairId id = 0; id < comparison.size(); ++id) {
    const auto& cost = comparison.cost(id);
    const auto calls = comparison.calls(id);
    if (cost.base + cost.candidate > 0 &&
        (!calls || std::abs(comparison.extra_calls(id)) <= constants::least_call_change * calls->base)) {
      candidates.push_back(id);
    }
  }
  const double typical = typical_ratio(comparison, candidates);
  steady_.resize(comparison.size());
  // Most functions have only a few samples, so the same figures come again and again.
  boost::unordered_flat_map<std::pair<double, double>, bool> is_steady_at;
  for (const PairId id : candidates) {
    const BeforeAfter& cost = comparison.cost(id);
    const auto [known, is_new] = is_steady_at.try_emplace({cost.base, cost.candidate});
    if (is_new) {
      const Change change = comparison.change(cost);
      known->second = change.p_growth_beyond(typical) > constants::witness_p &&
                      change.reversed().p_growth_beyond(1 / typical) > constants::witness_p;
    }
    if (known->second) {
      steady_[id] = true;
      sums_.add(comparison.cost(id), 1);
    }
  }
}

Drift DriftEstimate::apart_from(std::span<const PairId> members) const {
  if (steady_.empty()) {
    return {};
  }
  Sums rest = sums_;
  for (const PairId id : members) {
    rest.add(comparison_->cost(id), steady_[id] ? -1 : 0);
  }
  const double chance = chance_of_other_machine(comparison_->machines());
  if (std::min(rest.cost.base, rest.cost.candidate) <= 1e-6 * std::abs(comparison_->total().base)) {
    return estimate_drift(1, nothing_known, chance);
  }
  const Change others = comparison_->change(rest.cost);
  const double variance =
      others.grain * (1 / (others.base * others.base_runs) + 1 / (others.candidate * others.candidate_runs)) +
      others.bias_variance * std::max(rest.squares, 0.0) / (others.base * others.base);
  return estimate_drift(others.candidate / others.base, variance, chance);
}

Drift DriftEstimate::for_total() const {
  const Drift drift = apart_from({});
  return comparison_->machines() != Machines::different && drift.factor > constants::slowest_busy_machine
             ? Drift{.factor = constants::slowest_busy_machine, .is_bound = true}
             : drift;
}

Drift process_drift(Machines machines, const RunValues& times, std::optional<double> suite_slowdown) {
  if (machines == Machines::interleaved) {
    return estimate_drift(1, nothing_known, constants::other_machine_chance_same_model);
  }
  if (machines == Machines::different) {
    return {.factor = nothing_known, .is_bound = true};
  }
  const double quiet = std::min(suite_slowdown.value_or(nothing_known), constants::slowest_quiet_machine);
  return {
      .factor = is_steady(times.base) && is_steady(times.candidate) ? quiet : constants::slowest_busy_machine,
      .is_bound = true};
}

SuiteDrift suite_drift(std::span<const Sides> suite) {
  const auto ratio = [](const Change& time) { return time.candidate / time.base; };
  std::vector<double> slowdowns;
  std::vector<double> waits;
  std::vector<double> ranges;
  for (const Sides& sides : suite) {
    if (const auto cpu = sides.is_benchmark() ? sides.cpu_time() : std::nullopt;
        cpu && std::min(cpu->base, cpu->candidate) > 0) {
      slowdowns.push_back(ratio(*cpu));
      const auto [fastest, slowest] =
          std::ranges::minmax(sides.candidate().usage, {}, &ProcessUsage::cpu_seconds);
      ranges.push_back(fastest.cpu_seconds > 0 ? slowest.cpu_seconds / fastest.cpu_seconds : nothing_known);
      if (const auto elapsed = sides.elapsed_time()) {
        waits.push_back(ratio(*elapsed) / ratio(*cpu));
      }
    }
  }
  const auto most = [](std::vector<double>& ratios, double quantile) {
    std::ranges::sort(ratios);
    return std::max(1.0, ratios[static_cast<std::size_t>(quantile * static_cast<double>(ratios.size() - 1))]);
  };
  SuiteDrift drift{.waiting = waits.size() < 2 ? 1 : most(waits, constants::suite_witness_quantile)};
  if (slowdowns.size() >= constants::least_suite_witnesses) {
    drift.slowdown =
        most(slowdowns, constants::suite_witness_quantile) * most(ranges, constants::burst_witness_quantile);
  }
  return drift;
}

}  // namespace profgate
