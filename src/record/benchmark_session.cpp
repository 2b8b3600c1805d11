#include "record/benchmark_session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "profgate/stats/constants.hpp"
#include "profgate/util/text.hpp"
#include "record/benchmark_names.hpp"

namespace profgate::record {
namespace {

using harness::Order;
using harness::Timing;

/// Later iterations may cost more than the first, so one step of the search for their number is bounded.
constexpr double most_iteration_growth = 4000;
/// A loop that the compiler removed takes no time, however long it is.
constexpr std::uint64_t most_timed_iterations = 16'000'000;

/// The iterations for the next try, so that the slower side takes long enough; 0 if it already does.
std::uint64_t more_iterations(std::uint64_t iterations, std::span<const Timing> timings) {
  double seconds = 0;
  for (const Timing& timing : timings) {
    seconds = std::max(seconds, (timing.elapsed_seconds + timing.paused_seconds) /
                                    std::max(1.0, static_cast<double>(timing.parts)));
  }
  if (seconds >= constants::timed_part_seconds / 2 || iterations >= most_timed_iterations) {
    return 0;
  }
  const double growth = std::min(most_iteration_growth, constants::timed_part_seconds / seconds);
  return std::min(most_timed_iterations,
                  static_cast<std::uint64_t>(std::ceil(static_cast<double>(iterations) * growth)));
}

bool reports_other_time(const Timing& timing) {
  return timing.manual_seconds && std::abs(*timing.manual_seconds - timing.elapsed_seconds) >
                                      constants::manual_time_slack * timing.elapsed_seconds;
}

void describe_first_times(MeasuredBenchmark& benchmark, std::span<const Timing> timings) {
  benchmark.pauses = std::ranges::any_of(timings, &Timing::pauses);
  benchmark.reports_own_time = std::ranges::any_of(timings, reports_other_time);
  std::vector<std::string>& warnings = benchmark.evidence.back().warnings;
  if (benchmark.reports_own_time) {
    warnings.emplace_back(
        "Its manual time is not that of its loop, so only that time is judged, in place of CPU time.");
  }
}

}  // namespace

std::vector<Order> orders_for(const BenchmarkSet& batch, std::size_t side,
                              std::uint64_t MeasuredBenchmark::* iterations) {
  std::vector<Order> orders;
  for (const MeasuredBenchmark* benchmark : batch) {
    orders.push_back({*benchmark->places[side], std::max<std::uint64_t>(1, benchmark->*iterations)});
  }
  return orders;
}

std::string describe_batch(const BenchmarkSet& batch) {
  return batch.size() == 1 ? batch.front()->name
                           : fmt::format("{} and {} more", batch.front()->name, batch.size() - 1);
}

bool MeasuredBenchmark::is_on_every_side() const {
  return std::ranges::count(places, std::optional<std::size_t>()) == 0;
}

BenchmarkSession::BenchmarkSession(RunContext& context, std::vector<std::optional<BenchmarkRecorder>> sides,
                                   const std::string& prefix)
    : context_(&context), sides_(std::move(sides)) {
  std::vector<std::vector<harness::Benchmark>> lists;
  for (const auto& side : sides_) {
    lists.push_back(side ? side->program().benchmarks() : std::vector<harness::Benchmark>());
    asked_ = side ? side->recorder().subject().tool : asked_;
    if (side && asked_ != Tool::automatic && asked_ != Tool::count && asked_ != Tool::callgrind) {
      throw Error(
          fmt::format("{} holds benchmarks ({}), and {} cannot tell their timed parts from the rest",
                      side->recorder().subject().label, side->program().framework(), name_of(asked_)),
          "leave out --tool, or choose count or callgrind; --whole measures the command as one workload");
    }
  }
  tool_ = asked_ == Tool::automatic ? Tool::count : asked_;
  for (NamedBenchmark& named : name_benchmarks(lists)) {
    MeasuredBenchmark& benchmark =
        benchmarks_.emplace_back(MeasuredBenchmark{prefix + named.name, std::move(named.places)});
    for (const auto& side : sides_) {
      Evidence& evidence = benchmark.evidence.emplace_back();
      if (side) {
        evidence.source = side->recorder().subject().source;
        evidence.provenance = side->recorder().subject().provenance;
        evidence.provenance.harness = side->program().framework();
      }
      evidence.provenance.workload = benchmark.name;
    }
  }
}

BenchmarkSet BenchmarkSession::all() {
  BenchmarkSet set;
  for (MeasuredBenchmark& benchmark : benchmarks_) {
    set.push_back(&benchmark);
  }
  return set;
}

void BenchmarkSession::warn(const std::string& warning) {
  (*std::ranges::find_if(sides_.rbegin(), sides_.rend(), [](const auto& side) { return side.has_value(); }))
      ->recorder()
      .warn(warning);
}

bool BenchmarkSession::has_own_iterations(const MeasuredBenchmark& benchmark) const {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (const auto place = benchmark.places[side];
        place && sides_[side]->program().benchmarks()[*place].own_iterations) {
      return true;
    }
  }
  return false;
}

/// A benchmark leaves its traces in the heap. So those that only one side has run apart from the others.
std::vector<BenchmarkSet> BenchmarkSession::batches_of(const BenchmarkSet& chosen, bool counted) const {
  std::vector<BenchmarkSet> batches;
  std::map<std::vector<bool>, std::size_t> open;
  for (MeasuredBenchmark* benchmark : chosen) {
    std::vector<bool> kind{has_own_iterations(*benchmark)};
    std::size_t room = chosen.size();
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      kind.push_back(benchmark->places[side].has_value());
      room = kind.back() ? std::min(room, sides_[side]->program().batch_size(counted)) : room;
    }
    if (!open.contains(kind) || batches[open[kind]].size() >= room) {
      open[kind] = batches.size();
      batches.emplace_back();
    }
    batches[open[kind]].push_back(benchmark);
  }
  return batches;
}

std::vector<std::size_t> BenchmarkSession::sides_to_run(const BenchmarkSet& batch) {
  std::vector<std::size_t> sides;
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (batch.front()->places[side]) {
      sides.push_back(side);
    }
  }
  std::ranges::shuffle(sides, random_);
  return sides;
}

std::vector<std::vector<Timing>> BenchmarkSession::time_batch(const BenchmarkSet& batch) {
  std::vector timings(batch.size(), std::vector<Timing>(sides_.size()));
  for (const std::size_t side : sides_to_run(batch)) {
    context_->progress(fmt::format("run {} of {}: {}", batch.front()->evidence[side].usage.size() + 1,
                                   describe_batch(batch), sides_[side]->recorder().subject().label));
    const auto own = sides_[side]->time(orders_for(batch, side, &MeasuredBenchmark::timed_iterations));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      timings[i][side] = own[i];
    }
  }
  return timings;
}

void BenchmarkSession::add_times(MeasuredBenchmark& benchmark, std::span<const Timing> timings) {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    const Timing& timing = timings[side];
    Evidence& evidence = benchmark.evidence[side];
    if (!benchmark.places[side]) {
      continue;
    }
    if (timing.iterations == 0) {
      throw Error(fmt::format("{} skipped the benchmark {} in one run and not in another",
                              sides_[side]->recorder().subject().label, as_code(benchmark.name)));
    }
    const auto iterations = static_cast<double>(timing.iterations);
    const double elapsed = timing.manual_seconds.value_or(timing.elapsed_seconds);
    evidence.usage.push_back(
        {.cpu_seconds = (benchmark.reports_own_time ? elapsed : timing.cpu_seconds) / iterations,
         .elapsed_seconds = elapsed / iterations});
    evidence.provenance.iterations = timing.iterations;
  }
}

void BenchmarkSession::take_first_times() {
  for (BenchmarkSet open = all(); !open.empty();) {
    for (const BenchmarkSet& batch : batches_of(std::exchange(open, {}), false)) {
      const auto timings = time_batch(batch);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        MeasuredBenchmark& benchmark = *batch[i];
        for (std::size_t side = 0; side < sides_.size(); ++side) {
          benchmark.places[side] = timings[i][side].iterations == 0 ? std::nullopt : benchmark.places[side];
        }
        if (std::ranges::none_of(timings[i], &Timing::iterations)) {
          continue;
        }
        const bool is_chosen_here =
            !has_own_iterations(benchmark) && std::ranges::any_of(timings[i], &Timing::parts);
        if (const auto more = is_chosen_here ? more_iterations(benchmark.timed_iterations, timings[i]) : 0) {
          benchmark.timed_iterations = more;
          open.push_back(&benchmark);
        } else {
          describe_first_times(benchmark, timings[i]);
          add_times(benchmark, timings[i]);
        }
      }
    }
  }
  std::erase_if(benchmarks_, [](const MeasuredBenchmark& benchmark) {
    return std::ranges::all_of(benchmark.evidence, &Evidence::empty);
  });
}

void BenchmarkSession::time_round(const BenchmarkSet& chosen) {
  for (const BenchmarkSet& batch : batches_of(chosen, false)) {
    const auto timings = time_batch(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      add_times(*batch[i], timings[i]);
    }
  }
}

void BenchmarkSession::start() {
  take_first_times();
  for (const auto& side : sides_) {
    if (side && !side->program().obstacle().empty()) {
      const auto cause = fmt::format("{} cannot be counted, as {}", side->recorder().subject().label,
                                     side->program().obstacle());
      if (asked_ != Tool::automatic) {
        throw Error(cause, "link it without -static and -s, or leave out --tool");
      }
      tool_ = Tool::automatic;
      warn(fmt::format("The benchmarks were only timed, so small changes go unseen: {}.", cause));
    }
  }
  BenchmarkSet counted = all();
  std::erase_if(counted, [](const MeasuredBenchmark* benchmark) { return benchmark->reports_own_time; });
  counted_batches_ = batches_of(counted, true);
  count_round(counted);
}

}  // namespace profgate::record
