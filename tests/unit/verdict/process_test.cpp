// Verdicts on time, memory and output, beside counts; and when `run` should go on measuring.
#include <gtest/gtest.h>

#include "profgate/model/combine.hpp"
#include "profgate/verdict/open_questions.hpp"
#include "verdict/made_up.hpp"

namespace profgate::made_up {
namespace {

/// The baseline has 100,000 instructions.
Workload with_work(double work) {
  return workload(instructions({{"work", 90'000}}), instructions({{"work", work - 10'000}}));
}

struct ProcessCase {
  std::string_view why;
  std::string_view expected;
  Runs candidate;
  double work = 100'000;
  std::string_view rules{};
  Runs base{};
};

void check(const std::vector<ProcessCase>& cases, bool interleaved) {
  for (const auto& [why, expected, candidate, work, rules, base] : cases) {
    EXPECT_EQ(judged(timed(with_work(work), base, candidate, interleaved), rules), expected) << why;
  }
}

TEST(InterleavedTime, ConvictsOrAcquits) {
  const Runs faster{.cpu = 0.5, .elapsed = 0.5};
  check(
      {{"unchanged", "pass", {}},
       {"slower, with the same counts", "fail: fail cpu_time", {.cpu = 1.2, .elapsed = 1.2}},
       {"a sleep", "fail: fail elapsed_time (waits)", {.elapsed = 1.5}},
       {"a sleep that the rules allow", "pass", {.elapsed = 1.5}, 100'000, "elapsed_time: none"},
       {"under a lock", "fail: fail elapsed_time (waits)", {}, 100'000, "", {.elapsed = 0.3}},
       {"less CPU time, and a sleep", "fail: fail elapsed_time (waits)", {.cpu = 0.8, .elapsed = 1.5}},
       {"made parallel", "pass: warn cpu_time (faster)", {.cpu = 1.3, .elapsed = 0.4}},
       {"more counts, less time", "pass: warn work (faster), warn Ir (faster)", faster, 150'000},
       {"more counts, the same time", "fail: fail work, fail Ir", {}, 150'000},
       {"a fall that layout could make", "fail: fail work, fail Ir", {.cpu = 0.99, .elapsed = 0.99}, 150'000},
       {"a chosen function's rule", "fail: fail work, warn Ir (faster)", faster, 150'000,
        "rules: [{match: work, fail: +5%}]"},
       {"accepted work takes time",
        "pass: accepted work",
        {.cpu = 1.5, .elapsed = 1.5},
        150'000,
        "accept: [{function: work, from: 90000, up_to: 140000, reason: r}]"},
       {"a waiver for time",
        "pass: accepted cpu_time",
        {.cpu = 1.3, .elapsed = 1.3},
        100'000,
        "accept: [{total: cpu_time, from: 1.5s, up_to: 2s, reason: r}]"},
       {"the same on a faster machine",
        "fail: fail cpu_time",
        {.cpu = 1.6, .elapsed = 1.6},
        100'000,
        "accept: [{total: cpu_time, from: 1.5s, up_to: 2s, reason: r}]"}},
      true);
}

TEST(TimeRecordedApart, FailsOnlyBeyondWhatAMachineCanDo) {
  constexpr std::string_view doubt = "inconclusive: inconclusive cpu_time";
  check(
      {{"within the noise", "pass", {.cpu = 1.06, .elapsed = 1.06}},
       {"its whole range is over", doubt, {.cpu = 1.15, .elapsed = 1.15}},
       {"steady runs", "fail: fail cpu_time", {.cpu = 1.6, .elapsed = 1.6}},
       {"one run", doubt, {.cpu = 1.7, .elapsed = 1.7, .count = 1}},
       {"unsteady runs", doubt, {.cpu = 1.7, .elapsed = 1.7, .jitter = 0.1}},
       {"one run, far slower", "fail: fail cpu_time", {.cpu = 3, .elapsed = 3, .count = 1}},
       {"one run that waited", "inconclusive: inconclusive elapsed_time (waits)", {.elapsed = 3, .count = 1}},
       {"every run waited", "fail: fail elapsed_time (waits)", {.elapsed = 3}},
       {"another CPU", doubt, {.cpu = 3, .elapsed = 3, .machine = "another CPU"}},
       {"a fall acquits nothing", "fail: fail work, fail Ir", {.cpu = 0.6, .elapsed = 0.6}, 150'000}},
      false);
}

TEST(PeakMemory, FailsAtHalfAgainAndSeveralMebibytes) {
  check({{"a little", "pass: warn peak_memory", {.mebibytes = 14}},
         {"both", "fail: fail peak_memory", {.mebibytes = 20}},
         {"doubled, but tiny", "pass: warn peak_memory", {.mebibytes = 5}, 100'000, "", {.mebibytes = 2}},
         {"the user's own limit",
          "fail: fail peak_memory",
          {.mebibytes = 5},
          100'000,
          "peak_memory: {fail: +50%}",
          {.mebibytes = 2}}},
        true);
}

TEST(FarLessWork, IsBelievedOnlyWithTheSameOutput) {
  check({{"the same output", "pass: improved work", {}, 12'000},
         {"other output", "fail: improved work, fail Ir (broken)", {.output = 2}, 40'000},
         {"other output, and most of the work", "pass: improved work", {.output = 2}, 80'000},
         {"accepted",
          "pass: improved work, accepted Ir",
          {.output = 2},
          40'000,
          "accept: [{total: Ir, from: 100000, down_to: 39000, reason: r}]"},
         {"beyond what is accepted",
          "fail: improved work, fail Ir (broken)",
          {.output = 2},
          20'000,
          "accept: [{total: Ir, from: 100000, down_to: 39000, reason: r}]"}},
        true);
}

TEST(FarLessWork, IsNotShownByAFasterCpu) {
  check({{"under half the time", "pass", {.cpu = 0.4, .elapsed = 0.4, .output = 2, .machine = "another CPU"}},
         {"less than any CPU takes",
          "fail: fail cpu_time (broken)",
          {.cpu = 0.05, .elapsed = 0.05, .output = 2, .machine = "another CPU"}}},
        false);
}

TEST(FarLessWork, CanBeAcceptedWhereOnlyTimeShowsIt) {
  Workload both = timed({}, {.output = 0}, {.cpu = 0.02, .elapsed = 0.02, .output = 0});
  const auto sides = normalised({&both, 1});
  Policy policy = load_policy("strict");
  const Judgement doubted = judge(sides, policy, {});
  ASSERT_EQ(summary(doubted), "inconclusive: inconclusive cpu_time (lost)");
  const Decision& decision = doubted.workloads.front().decisions.front();
  ASSERT_TRUE(is_waivable(decision));
  policy.waivers.push_back(waiver_for(decision, "", default_waiver_margin));
  EXPECT_EQ(summary(judge(sides, policy, {})), "pass: accepted cpu_time");
}

/// The questions that are open, after `counted` counted runs whose work strays by `jitter`.
std::string open_after(double work, const Runs& candidate, int counted = 2, double jitter = 0) {
  Workload both = timed(with_work(work), {.count = candidate.count, .jitter = candidate.jitter}, candidate);
  for (int run = 1; run < counted; ++run) {
    Workload more = with_work(work * (1 + jitter * (run % 2 == 0 ? 1 : -1)));
    add_runs(both.base.profiles[0], std::move(more.base.profiles[0]));
    add_runs(both.candidate.profiles[0], std::move(more.candidate.profiles[0]));
  }
  const Policy policy = load_policy("default");
  const OpenQuestions open = open_questions(
      judge(normalised({&both, 1}), policy, {.error_share = 0.05, .time_required = true}).workloads.front());
  return fmt::format("{}{}{}{}{}", open.repeat_counts ? "repeat " : "", open.counts ? "counts " : "",
                     open.time ? "time " : "", open.culprit ? "culprit " : "",
                     open.headline ? "headline " : "");
}

TEST(Run, MeasuresOnWhileThatCouldChangeTheAnswer) {
  EXPECT_EQ(open_after(100'000, {}), "");
  EXPECT_EQ(open_after(100'000, {.count = 2}), "time ");
  EXPECT_EQ(open_after(100'000, {.jitter = 0.2}), "time ");
  EXPECT_EQ(open_after(120'000, {.cpu = 1.2, .elapsed = 1.2, .count = 1}, 1), "repeat ");
  EXPECT_EQ(open_after(120'000, {.cpu = 1.2, .elapsed = 1.2, .count = 2}), "");
  EXPECT_EQ(open_after(120'000, {.cpu = 0.7, .elapsed = 0.7, .count = 2}), "time ");
  EXPECT_EQ(open_after(103'000, {.cpu = 1.25, .elapsed = 1.25, .count = 2}), "headline ");
  EXPECT_EQ(open_after(100'000, {.cpu = 1.5, .elapsed = 1.5}), "culprit ");
  EXPECT_EQ(open_after(104'000, {}, 2, 0.003), "counts ");
  EXPECT_EQ(open_after(104'000, {}, 6, 0.003), "");
}

}  // namespace
}  // namespace profgate::made_up
