// Each look is a whole comparison at its own share of the error rate. The shares add up to at most 1, so the
// chance that any look gives a wrong verdict stays within the rules' confidence, however early it stops.
#include "profgate/record/sequential.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/interrupt.hpp"

namespace profgate {
namespace {

constexpr std::array<std::size_t, 13> pairs_at_looks{1, 2, 4, 6, 9, 13, 18, 25, 35, 50, 70, 100, 140};
/// From here on, judge() takes the noise of CPU time from the pairs themselves.
constexpr std::size_t least_timed_pairs = 3;

/// A neighbour on the machine can slow one function in a run or two, so blame by perf waits for more.
constexpr std::size_t least_sampled_pairs = 4;

bool any_failure(const Result& result, bool (*test)(const Finding&)) {
  return std::ranges::any_of(result.findings, [&](const Finding& finding) {
    return finding.status == Status::fail && test(finding);
  });
}

/// Time has failed as a whole, and no function answers for it yet.
bool lacks_culprit(const Result& result) {
  return any_failure(result, [](const Finding& finding) { return finding.rule == "total_time"; }) &&
         !any_failure(result, [](const Finding& finding) { return !finding.function.empty(); });
}

/// Counts need no test of their own noise, so two pairs can settle them. Time needs more.
bool counts_fail(const Result& result) {
  return any_failure(result, [](const Finding& finding) { return finding.unit != "seconds"; });
}

bool time_passed(const Result& result) {
  return std::ranges::any_of(result.workloads.front().totals, [](const Total& total) {
    return total.event == "cpu_time" && total.verdict == Verdict::pass;
  });
}

/// Only a noisy figure gets clearer with more runs.
bool needs_more_runs(const Result& result) {
  const auto is_noisy_doubt = [](const Finding& finding) {
    return finding.status == Status::inconclusive && finding.interval;
  };
  return result.verdict == Verdict::inconclusive &&
         (!time_passed(result) || std::ranges::any_of(result.findings, is_noisy_doubt));
}

std::uint64_t new_pairing() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>(1)(source);
}

}  // namespace

double error_share_after(std::size_t pairs) {
  return std::ranges::binary_search(pairs_at_looks, pairs) ? (1 - final_error_share) / pairs_at_looks.size()
                                                           : 0;
}

SequentialTest::SequentialTest(Session& session, const Policy& policy, JudgeOptions options,
                               double budget_seconds)
    : session_(&session),
      policy_(&policy),
      options_(std::move(options)),
      budget_(budget_seconds),
      pairing_(new_pairing()) {}

double SequentialTest::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void SequentialTest::start() {
  session_->time_round();
  pair_seconds_ = elapsed();
  // A counted run of each side must leave a third of the budget for time.
  session_->choose_profiler(budget_ / 3);
}

Workload SequentialTest::recorded() const {
  const auto& sides = session_->sides();
  Workload workload{sides.back().evidence().provenance.workload, copy_evidence(sides.front().evidence()),
                    copy_evidence(sides.back().evidence())};
  workload.base.provenance.pairing = workload.candidate.provenance.pairing = pairing_;
  return workload;
}

Result SequentialTest::look(double error_share, bool time_must_pass) const {
  Workload workload = recorded();
  JudgeOptions options = options_;
  options.error_share = error_share;
  options.time_must_pass = time_must_pass;
  Result result = judge({&workload, 1}, *policy_, options);
  throw_if_interrupted();
  return result;
}

bool SequentialTest::settles(const Result& result) {
  const std::size_t pairs = session_->timed_rounds();
  if (pairs < least_timed_pairs) {
    return pairs > 1 && counts_fail(result);  // One run cannot show that counts are repeatable.
  }
  const std::size_t sampled = session_->sides().front().runs_of(Tool::perf);
  const bool rests_on_few_runs =
      result.verdict == Verdict::fail && sampled > 0 && sampled < least_sampled_pairs;
  want_samples_ =
      (lacks_culprit(result) || rests_on_few_runs) && !counts_fail(result) && session_->can_sample();
  if (want_samples_) {
    naming_until_ = naming_until_ > 0 ? naming_until_ : (elapsed() + budget_) / 2;
    return elapsed() >= naming_until_;
  }
  return !needs_more_runs(result);
}

void SequentialTest::measure_pair() {
  const double before = elapsed();
  session_->time_round();
  // Runs under perf give no CPU time, so they are kept few until there is a culprit to find.
  if (want_samples_ || (session_->profiler() == Tool::perf && session_->timed_rounds() % 3 == 0)) {
    session_->extra_sample_round();
  }
  pair_seconds_ = elapsed() - before;
}

Result SequentialTest::last_look() const {
  const std::size_t pairs = session_->timed_rounds();
  Result result = look(final_error_share, pairs < least_timed_pairs);
  if (result.verdict == Verdict::pass && !time_passed(result)) {
    result = look(final_error_share, true);
  }
  if (needs_more_runs(result) && pairs < most_pairs) {
    result.warnings.push_back(fmt::format("The budget of {} ran out after {} a side; raise `--budget`.",
                                          format_amount(budget_, "seconds"),
                                          count_of(static_cast<double>(pairs), "run")));
  }
  return result;
}

Result SequentialTest::finish() {
  while (true) {
    const std::size_t pairs = session_->timed_rounds();
    bool must_confirm = false;
    if (const double share = error_share_after(pairs); share > 0) {
      Result result = look(share, true);
      if (settles(result)) {
        return result;
      }
      must_confirm = pairs == 1 && counts_fail(result);
    }
    if (pairs >= most_pairs || (!must_confirm && elapsed() + pair_seconds_ > budget_)) {
      return last_look();
    }
    measure_pair();
    if (must_confirm) {
      session_->profile_round();
    }
  }
}

}  // namespace profgate
