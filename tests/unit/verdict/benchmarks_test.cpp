// Verdicts on benchmarks, which are judged per iteration and come in suites.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profgate/util/error.hpp"
#include "profgate/verdict/open_questions.hpp"
#include "verdict/made_up.hpp"

namespace profgate::made_up {
namespace {

struct Iteration {
  double work = 90'000;
  double seconds = 1e-6;
  std::int64_t count = 10;
  std::size_t runs = 5;
  double jitter = 0.004;
};

Evidence benchmark_side(const Iteration& one, bool is_candidate) {
  Evidence side{.provenance = {.pairing = 1, .iterations = 1000}};
  Profile& profile = side.profiles.emplace_back(instructions({{"work", one.work}}));
  profile.iterations = static_cast<std::uint64_t>(one.count);
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    profile.runs[0].self[0][id] *= static_cast<double>(one.count);
    profile.runs[0].calls[id] *= one.count;
  }
  profile.edges[0].calls *= one.count;
  add_usage(side, {one.seconds, one.seconds, 0, 0, one.runs, one.jitter}, is_candidate);
  return side;
}

Workload benchmark(const Iteration& candidate) {
  return {"", benchmark_side({.runs = candidate.runs}, false), benchmark_side(candidate, true)};
}

TEST(Benchmark, IsJudgedPerIteration) {
  const std::vector<std::tuple<std::string_view, std::string_view, Iteration>> cases{
      {"more iterations", "pass", {.count = 70}},
      {"fewer iterations, each with more work", "fail: fail work, fail Ir", {.work = 99'000, .count = 3}},
      {"a shift that layout could make", "pass", {.seconds = 1.08e-6}},
      {"time too noisy to tell, beside the same counts", "pass", {.jitter = 0.3}},
      {"slower, with the same counts", "fail: fail cpu_time", {.seconds = 1.5e-6}},
      {"more work, and layout's luck", "fail: fail work, fail Ir", {.work = 99'000, .seconds = 0.93e-6}},
      {"more work, far less time",
       "pass: warn work (faster), warn Ir (faster)",
       {.work = 99'000, .seconds = 0.6e-6}},
  };
  for (const auto& [why, expected, candidate] : cases) {
    EXPECT_EQ(judged(benchmark(candidate), "", {.time_required = true}), expected) << why;
  }
}

TEST(Benchmark, IsMeasuredOnlyWhileMoreRunsCanTell) {
  const Policy policy = load_policy("default");
  const std::vector<std::tuple<std::string_view, bool, Iteration>> cases{
      {"too few pairs", true, {.runs = 2}},
      {"unchanged", false, {.runs = 3}},
      {"unchanged, on a busy machine", false, {.runs = 3, .jitter = 0.06}},
      {"slower, if it is not noise", true, {.seconds = 1.2e-6, .runs = 3, .jitter = 0.2}},
      {"steadily at the edge of what layout explains", false, {.seconds = 1.14e-6}},
  };
  for (const auto& [why, is_open, candidate] : cases) {
    Workload both = benchmark(candidate);
    const Judgement judgement = judge(normalised({&both, 1}), policy, {.time_required = true});
    EXPECT_EQ(open_questions(judgement.workloads.front()).affect_verdict(), is_open) << why;
  }
}

TEST(Suite, SharesTheChanceOfAFalseAlarm) {
  const Iteration slower{.seconds = 1.2e-6};
  EXPECT_EQ(judged(benchmark(slower)), "fail: fail cpu_time");
  EXPECT_THAT(judged(benchmark(slower), "", {.suite_size = 100}), testing::StartsWith("inconclusive"));
  EXPECT_EQ(judged(benchmark({.work = 92'500}), "", {.suite_size = 100}), "fail: fail work, fail Ir");
}

TEST(Suite, NewAndRemovedWorkloadsFailNothing) {
  const auto suite = [](const std::vector<std::string>& names) {
    std::vector<Evidence> all;
    for (const std::string& name : names) {
      all.emplace_back(benchmark_side({}, false)).provenance.workload = name;
    }
    return all;
  };
  const Policy policy = load_policy("default");
  auto workloads = pair_by_name(suite({"old", "kept"}), suite({"kept", "new"}));
  const Judgement judgement = judge(normalised(workloads), policy, {});
  EXPECT_EQ(summary(judgement), "pass");
  ASSERT_EQ(judgement.unpaired.size(), 2);
  EXPECT_TRUE(judgement.unpaired[0].name() == "new" && judgement.unpaired[0].base().empty());
  EXPECT_TRUE(judgement.unpaired[1].name() == "old" && judgement.unpaired[1].candidate().empty());

  workloads = pair_by_name(suite({"old"}), suite({"new"}));
  EXPECT_THAT([&] { return judge(normalised(workloads), policy, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("no workload in common")));
}

}  // namespace
}  // namespace profgate::made_up
