#include "record/sequential_benchmarks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "profgate/model/combine.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/timer.hpp"

namespace profgate::record {
namespace {

/// More failing benchmarks than this are counted again together, as a process for each would take too long.
constexpr std::size_t most_counted_alone = 8;

/// Reports do not show a smaller change of a benchmark's counts.
constexpr double least_move_to_repeat = 0.01;

using Questions = std::map<MeasuredBenchmark*, OpenQuestions>;

BenchmarkSet asking(const Questions& questions, bool (*asks)(const OpenQuestions&)) {
  BenchmarkSet set;
  for (const auto& [benchmark, open] : questions) {
    if (asks(open)) {
      set.push_back(benchmark);
    }
  }
  return set;
}

double counted_total(const Evidence& evidence) {
  return evidence.profiles.empty() ? 0 : sum(evidence.profiles.front().summed_self(0));
}

/// A change to one benchmark can move the counts of the next, by what it leaves in the heap. So the first
/// counts of a failing one stand only if a process of its own repeats them.
void confirm_alone(BenchmarkSession& session, MeasuredBenchmark& benchmark) {
  std::vector<Evidence> together;
  together.reserve(benchmark.evidence.size());
  for (Evidence& evidence : benchmark.evidence) {
    together.push_back({.profiles = std::exchange(evidence.profiles, {})});
  }
  benchmark.counted_alone = true;
  session.count_round({&benchmark});
  if (!std::ranges::equal(together, benchmark.evidence, {}, counted_total, counted_total)) {
    session.count_round({&benchmark});
    return;
  }
  for (std::size_t side = 0; side < together.size(); ++side) {
    for (Profile& profile : together[side].profiles) {
      if (Profile& alone = benchmark.evidence[side].profiles.front(); alone.tool == profile.tool) {
        add_runs(alone, std::move(profile));
      }
    }
  }
}

void confirm_counts(BenchmarkSession& session, const BenchmarkSet& failing) {
  if (failing.size() > most_counted_alone || session.benchmarks().size() == 1) {
    session.count_round(failing);
    return;
  }
  for (MeasuredBenchmark* benchmark : failing) {
    confirm_alone(session, *benchmark);
  }
}

/// Those whose counts differ between the sides, after one run. A second shows whether that is only chance, as
/// it is where a background thread takes on more or less of the work.
BenchmarkSet counted_once_and_moved(BenchmarkSession& session) {
  BenchmarkSet moved = session.all();
  std::erase_if(moved, [](const MeasuredBenchmark* benchmark) {
    const auto& sides = benchmark->evidence;
    return !benchmark->is_on_every_side() || sides.front().profiles.empty() ||
           sides.front().profiles.front().runs.size() > 1 ||
           std::abs(counted_total(sides.back()) - counted_total(sides.front())) <=
               least_move_to_repeat * counted_total(sides.front());
  });
  return moved;
}

}  // namespace

TestEnding test_benchmarks(BenchmarkSession& session, const Policy& policy, JudgeOptions options,
                           double budget_seconds, const std::function<void()>& check) {
  const Timer timer;
  session.start();
  check();
  const std::uint64_t pairing = new_pairing();
  Questions questions;
  BenchmarkSet unpaired;
  for (MeasuredBenchmark& benchmark : session.benchmarks()) {
    std::ranges::for_each(benchmark.evidence,
                          [&](Evidence& evidence) { evidence.provenance.pairing = pairing; });
    if (benchmark.is_on_every_side()) {
      questions[&benchmark];
    } else if (benchmark.places.back()) {
      unpaired.push_back(&benchmark);
    }
  }
  bool is_in_doubt = false;
  const auto look = [&](double error_share) {
    options.error_share = error_share;
    is_in_doubt = false;
    for (auto& [benchmark, open] : questions) {
      const Judgement judgement = judge(
          {Sides(benchmark->name, benchmark->evidence.front(), benchmark->evidence.back())}, policy, options);
      open = open_questions(judgement.workloads.front());
      is_in_doubt = is_in_doubt ||
                    (open.affect_verdict() && judgement.workloads.front().verdict == Verdict::inconclusive);
      throw_if_interrupted();
    }
    std::erase_if(questions,
                  [](const auto& entry) { return !entry.second.affect_verdict() && !entry.second.headline; });
  };

  double round_seconds = 0;
  for (std::size_t pairs = 1;; ++pairs) {
    if (const double share = error_share_after(pairs); share > 0) {
      look(share);
      const BenchmarkSet failing =
          asking(questions, [](const OpenQuestions& open) { return open.repeat_counts; });
      confirm_counts(session, failing);
      const BenchmarkSet moved = counted_once_and_moved(session);
      session.count_round(moved);
      std::ranges::for_each(moved, [&](MeasuredBenchmark* benchmark) { questions[benchmark]; });
      if (!failing.empty() || !moved.empty()) {
        look(share);
      }
    }
    const double start = timer.seconds();
    // However long the first counts took, time gets a part of the budget.
    budget_seconds = pairs == 1 ? std::max(budget_seconds, start + budget_seconds / 4) : budget_seconds;
    if (questions.empty()) {
      return {.error_share = options.error_share};
    }
    if (pairs >= most_pairs || start + round_seconds > budget_seconds) {
      look(final_error_share);
      return {final_error_share, is_in_doubt && pairs < most_pairs ? std::optional(pairs) : std::nullopt};
    }
    session.time_round(asking(questions, [](const OpenQuestions& /*open*/) { return true; }));
    // A new benchmark gets enough runs for its snapshot to serve as a baseline.
    session.time_round(pairs < constants::least_pairs ? unpaired : BenchmarkSet());
    session.count_round(asking(questions, [](const OpenQuestions& open) { return open.counts; }));
    round_seconds = timer.seconds() - start;
  }
}

}  // namespace profgate::record
