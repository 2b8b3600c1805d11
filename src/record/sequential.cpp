// Each look is a whole comparison at its own share of the error rate. The shares add up to at most 1, so the
// chance that any look gives a wrong verdict stays within the rules' confidence, however early it stops.
#include "profgate/record/sequential.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "profgate/util/interrupt.hpp"

namespace profgate {
namespace {

constexpr std::array<std::size_t, 13> pairs_at_looks{1, 2, 4, 6, 9, 13, 18, 25, 35, 50, 70, 100, 140};

}  // namespace

std::uint64_t new_pairing() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>(1)(source);
}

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
      pairing_(new_pairing()) {
  options_.time_required = true;
}

void SequentialTest::start(const std::function<void()>& check) {
  session_->time_round();
  pair_seconds_ = timer_.seconds();
  check();
  // A counted run of each side must leave a third of the budget for time.
  session_->choose_profiler(budget_ / 3);
}

Judgement SequentialTest::look(double error_share) {
  Evidence& base = session_->sides().front().evidence();
  Evidence& candidate = session_->sides().back().evidence();
  base.provenance.pairing = candidate.provenance.pairing = pairing_;
  options_.error_share = error_share;
  Judgement judgement = judge({Sides(candidate.provenance.workload, base, candidate)}, *policy_, options_);
  throw_if_interrupted();
  return judgement;
}

/// A failure gets half of what is left of the budget to become more telling.
bool SequentialTest::wants_details(const OpenQuestions& open) {
  if (!open.headline && !(open.culprit && session_->can_sample())) {
    return false;
  }
  details_until_ = details_until_ > 0 ? details_until_ : (timer_.seconds() + budget_) / 2;
  return timer_.seconds() < details_until_;
}

void SequentialTest::measure_pair(const OpenQuestions& open) {
  const double before = timer_.seconds();
  session_->time_round();
  // Runs under perf give no CPU time, so they are kept few until there is a culprit to find.
  const bool samples = session_->profiler() == Tool::perf;
  if (open.culprit || (samples && session_->timed_rounds() % 3 == 0)) {
    session_->extra_sample_round();
  }
  if (open.counts) {
    count_again();
  }
  pair_seconds_ = timer_.seconds() - before;
  if (open.repeat_counts && !open.counts) {
    count_again();
  }
}

/// gcov's counts come with every timed round, and need nothing here.
void SequentialTest::count_again() {
  if (counts_beside_instrumentation_) {
    counts_beside_instrumentation_ = session_->extra_count_round();
  } else if (session_->profiler() != Tool::perf) {
    session_->profile_round();
  }
}

TestEnding SequentialTest::finish() {
  OpenQuestions open;
  while (true) {
    const std::size_t pairs = session_->timed_rounds();
    if (const double share = error_share_after(pairs); share > 0) {
      open = open_questions(look(share).workloads.front());
      if (open.instructions && !std::exchange(tried_counter_, true) && session_->extra_count_round()) {
        counts_beside_instrumentation_ = true;
        continue;
      }
      if (!open.affect_verdict() && !wants_details(open)) {
        return {.error_share = share};
      }
    }
    if (pairs >= most_pairs || (!open.repeat_counts && timer_.seconds() + pair_seconds_ > budget_)) {
      const Judgement judgement = look(final_error_share);
      const bool ran_out = pairs < most_pairs && judgement.verdict == Verdict::inconclusive &&
                           open_questions(judgement.workloads.front()).affect_verdict();
      return {final_error_share, ran_out ? std::optional(pairs) : std::nullopt};
    }
    measure_pair(open);
    open.repeat_counts = false;
  }
}

}  // namespace profgate
