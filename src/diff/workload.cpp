#include "profgate/diff/workload.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "profgate/diff/drift.hpp"
#include "profgate/match/normalise.hpp"
#include "profgate/model/both_sides.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/stats/noise.hpp"

namespace profgate {
namespace {

RunValues usage_values(const Sides& sides, double ProcessUsage::* field) {
  const auto values_of = [&](const Evidence& evidence) {
    Column values(evidence.usage.size());
    std::ranges::transform(evidence.usage, values.begin(), unless_negligible, field);
    return values;
  };
  return {values_of(sides.base()), values_of(sides.candidate())};
}

bool are_all_recorded(const RunValues& values) {
  return !values.base.empty() && !values.candidate.empty() &&
         std::min(std::ranges::min(values.base), std::ranges::min(values.candidate)) > 0;
}

std::optional<Change> usage_change(const Sides& sides, const RunValues& values) {
  if (values.base.empty() || values.candidate.empty()) {
    return std::nullopt;
  }
  return sides.has_pairs() && are_all_recorded(values) ? paired_change(values)
                                                       : NoiseModel(0, constants::run_spread).change(values);
}

}  // namespace

std::vector<Workload> pair_by_name(std::vector<Evidence> base, std::vector<Evidence> candidate) {
  std::vector<Workload> workloads;
  std::map<std::string, std::size_t> places;
  for (auto [side, slot] : {std::pair(&candidate, &Workload::candidate), {&base, &Workload::base}}) {
    for (Evidence& evidence : *side) {
      const auto [place, is_first] = places.try_emplace(evidence.provenance.workload, workloads.size());
      if (is_first) {
        workloads.push_back({.name = place->first});
      }
      workloads[place->second].*slot = std::move(evidence);
    }
  }
  return workloads;
}

Sides::Sides(std::string name, Evidence& base, Evidence& candidate)
    : name_(std::move(name)), base_(&base), candidate_(&candidate) {
  for_both_sides(base.profiles.empty() ? 0 : base.profiles.front().functions.size(), [&](std::size_t side) {
    std::ranges::for_each((side == 0 ? base : candidate).profiles, normalise);
  });
  for (const Profile& profile : candidate.profiles) {
    const auto same = std::ranges::find(base.profiles, profile.tool, &Profile::tool);
    if (same != base.profiles.end() && !libc_difference_ && machines() != Machines::interleaved) {
      libc_difference_ = find_libc_difference(*same, profile);
    }
  }
}

Machines Sides::machines() const {
  const Provenance& before = base_->provenance;
  const Provenance& after = candidate_->provenance;
  if (before.pairing != 0 && before.pairing == after.pairing) {
    return Machines::interleaved;
  }
  if (libc_difference_) {
    return Machines::different;
  }
  if (before.cpu.empty() || after.cpu.empty()) {
    return Machines::unknown;
  }
  return before.cpu == after.cpu ? Machines::same_model : Machines::different;
}

Output Sides::output() const {
  const auto digests_of = [](const Evidence& evidence) {
    std::set<std::uint64_t> digests;
    for (const ProcessUsage& run : evidence.usage) {
      digests.insert(run.output_digest);
    }
    digests.erase(0);
    return digests;
  };
  const auto before = digests_of(*base_);
  const auto after = digests_of(*candidate_);
  if (before.empty() || after.empty()) {
    return Output::unknown;
  }
  if (std::ranges::find_first_of(before, after) != before.end()) {
    return Output::same;
  }
  return before.size() > 1 ? Output::varying : Output::different;
}

bool Sides::has_pairs() const {
  return machines() == Machines::interleaved && base_->usage.size() == candidate_->usage.size() &&
         base_->usage.size() >= constants::least_pairs;
}

std::optional<Change> Sides::time(double ProcessUsage::* field) const {
  const RunValues values = usage_values(*this, field);
  auto change = usage_change(*this, values);
  if (!change || change->base <= 0) {
    return change;
  }
  if (is_benchmark()) {
    if (!has_pairs()) {
      change->drift = process_drift(machines(), values, suite_drift_.slowdown);
      change->drift.factor *= field == &ProcessUsage::elapsed_seconds ? suite_drift_.waiting : 1;
      // A stall only ever adds time, so the candidate's fastest run must be too slow as well.
      const double fastest = std::ranges::min(values.candidate);
      change->drift.factor *= fastest > 0 ? change->candidate / fastest : 1;
      // One run cannot tell a stall from a slowdown, and on an overloaded machine, which gives no elapsed
      // time, some benchmark of a suite often has one.
      if (values.candidate.size() == 1 && candidate_->usage.front().elapsed_seconds == 0 &&
          suite_drift_.slowdown) {
        change->drift.factor = std::max(change->drift.factor, change->candidate / change->base);
      }
    }
    const double timed_seconds = change->base * static_cast<double>(candidate_->provenance.iterations);
    // A harness's own report is of warm runs, and with only aggregates it does not give their iterations.
    const bool is_own_run = candidate_->provenance.recorded || machines() == Machines::interleaved;
    const double jitter = is_own_run ? constants::timed_part_jitter / timed_seconds : 0;
    change->bias_variance = std::pow(constants::layout_spread, 2) + std::pow(jitter, 2);
  } else if (has_pairs()) {
    change->drift.variance = std::pow(constants::start_jitter_in_pairs / change->base, 2);
  } else {
    change->drift = process_drift(machines(), values);
    change->bias_variance = std::pow(constants::start_jitter_apart / change->base, 2);
  }
  return change;
}

std::optional<Change> Sides::elapsed_time() const {
  constexpr auto field = &ProcessUsage::elapsed_seconds;
  auto change = are_all_recorded(usage_values(*this, field)) ? time(field) : std::nullopt;
  // One run can wait for a disk for any length of time, as when its files are not yet in memory.
  if (change && change->candidate_runs < 2 && !is_benchmark()) {
    change->drift = process_drift(Machines::different, {});
  }
  return change;
}

std::optional<Change> Sides::peak_memory() const {
  auto change =
      is_benchmark() ? std::nullopt : usage_change(*this, usage_values(*this, &ProcessUsage::peak_bytes));
  if (change && change->base > 0) {
    change->bias_variance = std::pow(constants::mapping_jitter / change->base, 2);
  }
  return change;
}

bool may_hold_stale_counts(const Sides& sides, const Profile& base, const Profile& candidate) {
  return !(sides.base().provenance.recorded && sides.candidate().provenance.recorded) &&
         base.merged_processes != candidate.merged_processes && base.merged_processes != 0 &&
         candidate.merged_processes != 0;
}

std::vector<Sides> normalised(std::span<Workload> workloads) {
  std::vector<Sides> all;
  for (Workload& workload : workloads) {
    all.emplace_back(workload.name, workload.base, workload.candidate);
  }
  const SuiteDrift drift = suite_drift(all);
  for (Sides& sides : all) {
    sides.suite_drift_ = drift;
  }
  return all;
}

}  // namespace profgate
