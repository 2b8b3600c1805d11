// The BenchmarkSession's rounds under the counter and under callgrind.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "profgate/match/normalise.hpp"
#include "profgate/model/combine.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/interrupt.hpp"
#include "record/benchmark_session.hpp"
#include "record/overlap.hpp"
#include "record/profiler_settings.hpp"

namespace profgate::record {
namespace {

/// It goes by instructions, so that two recordings of the same code choose the same.
std::uint64_t iterations_to_count(const MeasuredBenchmark& benchmark, double instructions_in_one) {
  std::uint64_t iterations =
      constants::most_counted_iterations / (benchmark.pauses ? constants::counted_iterations_step : 1);
  // One that mostly waits has few instructions, and yet takes long.
  const auto is_too_slow = [&] { return iterations > benchmark.timed_iterations * 64; };
  while (iterations > 1 &&
         (static_cast<double>(iterations) * instructions_in_one > constants::most_counted_instructions ||
          is_too_slow())) {
    iterations /= constants::counted_iterations_step;
  }
  return iterations;
}

void add_count(Evidence& evidence, CountedBenchmark counted) {
  Profile& profile = counted.profile;
  Provenance& provenance = evidence.provenance;
  if (const FunctionId own = counted.own_function; own != no_function) {
    provenance.own_function = profile.symbol(own);
    provenance.own_file = profile.file(own);
    provenance.own_line = profile.functions[own].line;
  }
  provenance.compiler = profile.compiler.empty() ? provenance.compiler : profile.compiler;
  normalise(profile);
  if (evidence.profiles.empty()) {
    evidence.profiles.push_back(std::move(profile));
  } else {
    // A region's loop may run for a set time.
    scale_to_iterations(profile, evidence.profiles.front().iterations);
    add_runs(evidence.profiles.front(), std::move(profile));
  }
}

}  // namespace

void BenchmarkSession::choose_counted_iterations(const BenchmarkSet& batch) {
  if (batch.front()->counted_iterations > 0 || has_own_iterations(*batch.front())) {
    return;
  }
  const std::size_t side = std::ranges::min(sides_to_run(batch));
  context_->progress("choosing the iterations of " + describe_batch(batch));
  const auto counted = sides_[side]->count(orders_for(batch, side, &MeasuredBenchmark::counted_iterations),
                                           tool_, context_->launcher);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    batch[i]->counted_iterations = iterations_to_count(*batch[i], sum(counted[i].profile.summed_self(0)));
  }
}

bool BenchmarkSession::sides_can_overlap(const BenchmarkSet& batch) {
  if (!batch.front()->sides_can_overlap) {
    const bool can = sides_to_run(batch).size() == 2 &&
                     gain_by_overlap(sides_[0]->timed_usage(), sides_[1]->timed_usage()) &&
                     succeeds_on_both_sides([&](std::size_t side) {
                       sides_[side]->require_no_side_effects(
                           orders_for(batch, side, &MeasuredBenchmark::counted_iterations));
                     });
    std::ranges::for_each(batch, [&](MeasuredBenchmark* benchmark) { benchmark->sides_can_overlap = can; });
  }
  return *batch.front()->sides_can_overlap;
}

void BenchmarkSession::count_batch(const BenchmarkSet& batch, const BenchmarkSet& kept) {
  std::vector<std::vector<CountedBenchmark>> counted(sides_.size());
  const auto count = [&](std::size_t side) {
    counted[side] = sides_[side]->count(orders_for(batch, side, &MeasuredBenchmark::counted_iterations),
                                        tool_, context_->launcher_of(side));
  };
  context_->progress("counting " + describe_batch(batch));
  if (!sides_can_overlap(batch) || !succeeds_on_both_sides(count)) {
    batch.front()->sides_can_overlap = false;
    std::ranges::for_each(sides_to_run(batch), count);
  }
  for (const std::size_t side : sides_to_run(batch)) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (std::ranges::count(kept, batch[i]) > 0) {
        add_count(batch[i]->evidence[side], std::move(counted[side][i]));
        sides_[side]->recorder().explain_varying_counts(batch[i]->evidence[side].profiles.front());
      }
    }
  }
}

void BenchmarkSession::count_with_tool(const BenchmarkSet& chosen) {
  require_installed(tool_);
  const std::set<MeasuredBenchmark*> is_chosen(chosen.begin(), chosen.end());
  for (const BenchmarkSet& batch : counted_batches_) {
    choose_counted_iterations(batch);
    BenchmarkSet together;
    for (MeasuredBenchmark* benchmark : batch) {
      if (is_chosen.contains(benchmark) && benchmark->counted_alone) {
        count_batch({benchmark}, {benchmark});
      } else if (is_chosen.contains(benchmark)) {
        together.push_back(benchmark);
      }
    }
    if (!together.empty()) {
      count_batch(batch, together);
    }
  }
}

void BenchmarkSession::count_round(const BenchmarkSet& chosen) {
  for (bool is_afresh = false; tool_ != Tool::automatic; is_afresh = true) {
    try {
      count_with_tool(is_afresh ? all() : chosen);
      if (is_afresh && counter::available()) {
        warn(fmt::format("Instructions were counted by callgrind, which is slower: {}.", tool_failures_));
      }
      return;
    } catch (const Error& error) {
      throw_if_interrupted();
      if (asked_ != Tool::automatic) {
        throw;
      }
      tool_failures_ += fmt::format("{}{}", tool_failures_.empty() ? "" : "; ", error.what());
    }
    for (MeasuredBenchmark& benchmark : benchmarks_) {
      std::ranges::for_each(benchmark.evidence, [](Evidence& evidence) { evidence.profiles.clear(); });
    }
    tool_ = tool_ == Tool::count ? Tool::callgrind : Tool::automatic;
    if (tool_ == Tool::automatic) {
      warn(fmt::format("The benchmarks were only timed, so small changes go unseen: {}.", tool_failures_));
    }
  }
}

}  // namespace profgate::record
