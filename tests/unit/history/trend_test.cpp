// Small made-up histories, with what a trend should make of each.
#include "profgate/history/trend.hpp"

#include <gtest/gtest.h>

#include "profgate/history/baseline.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/temporary_folder.hpp"
#include "verdict/made_up.hpp"

namespace profgate {
namespace {

struct Night {
  double parse = 500'000;
  double emit = 490'000;
  std::uint64_t output = 0;  ///< 0 for a run without process figures.
  double elapsed = 1;
  double allocations = 100;
  std::uint64_t iterations = 1;
  std::string compiler = "gcc";
};

struct HistoryCase {
  std::string_view why;
  std::vector<std::pair<int, Night>> nights;  ///< How many of each.
  std::string_view expected;
  std::string_view rules;
};

Evidence evidence_of(const Night& night, std::int64_t day) {
  const auto times = static_cast<double>(night.iterations);
  const auto calls = static_cast<std::int64_t>(night.iterations);
  Profile profile =
      made_up::instructions({{"parse", night.parse * times, calls}, {"emit", night.emit * times, calls}});
  profile.runs[0].calls[0] = calls;
  profile.runs[0].self[0][0] *= times;
  profile.iterations = night.iterations;
  const std::size_t allocations = profile.add_metric({.name = "allocations", .unit = "count"});
  profile.runs[0].self[allocations][1] = night.allocations * times;
  Evidence evidence;
  evidence.profiles.push_back(std::move(profile));
  if (night.output != 0) {
    const double noise = 1 + 0.001 * static_cast<double>(day * day % 7);
    made_up::add_usage(evidence, {.elapsed = night.elapsed * noise, .output = night.output, .count = 1},
                       false);
  }
  return evidence;
}

/// Such as "fail: Ir 2 fail, parse 2 fail+". A plus marks a change that comes with a waiver.
std::string in_short(const TrendResult& result) {
  constexpr std::array verdicts{"pass", "inconclusive", "fail"};
  constexpr std::array statuses{"fail",     "warn",        "old",   "accepted",
                                "reverted", "environment", "moved", "improved"};
  std::vector<std::string> parts;
  for (const Gap& gap : result.workloads.front().gaps) {
    parts.push_back(fmt::format("broken {}-{}", gap.first, gap.last));
  }
  for (const TrendSeries& series : result.workloads.front().series) {
    const auto add = [&](const LevelChange& change, const std::string& where) {
      if (change.status != TrendStatus::minor) {
        parts.push_back(fmt::format("{} {} {}{}", series.is_function ? series.name : series.event, where,
                                    statuses.at(static_cast<std::size_t>(change.status)),
                                    change.waiver ? "+" : ""));
      }
    };
    for (const LevelChange& change : series.change_points) {
      add(change, std::to_string(change.index));
    }
    add(series.creep.value_or(LevelChange()), "creep");
  }
  return verdicts.at(static_cast<std::size_t>(result.verdict)) +
         (parts.empty() ? "" : ": " + join(parts, ", "));
}

void check_histories(const std::vector<HistoryCase>& cases) {
  for (const HistoryCase& one : cases) {
    SCOPED_TRACE(one.why);
    const TemporaryFolder store;
    std::int64_t day = 0;
    for (const auto& [count, night] : one.nights) {
      for (int i = 0; i < count; ++i, ++day) {
        add_to_store(store.path(), evidence_of(night, day),
                     {.workload = "default", .compiler = night.compiler, .date = day * seconds_per_day});
      }
    }
    const Policy policy = parse_policy(fmt::format("version: 1\n{}", one.rules), "rules.yml");
    EXPECT_EQ(in_short(analyse_trend(store.path(), policy, {.today = "2027-01-01"})), one.expected);
  }
}

/// `parse` grows by 0.9% of the program each night.
std::vector<std::pair<int, Night>> creeping_then(std::vector<std::pair<int, Night>> later = {}) {
  for (int night = 7; night >= 0; --night) {
    later.insert(later.begin(), {1, {.parse = 500'000 + 9'000.0 * night}});
  }
  return later;
}

TEST(Trend, JudgesSteps) {
  const Night slow{.parse = 600'000};
  check_histories({
      {"one run", {{1, {}}}, "inconclusive"},
      {"steady", {{3, {}}}, "pass"},
      {"a step, with one waiver", {{2, {}}, {1, slow}}, "fail: Ir 2 fail, parse 2 fail+"},
      {"no longer new", {{1, {}}, {8, slow}}, "pass: Ir 1 old, parse 1 old"},
      {"between the limits", {{1, {}}, {1, {.parse = 515'000}}}, "pass: Ir 1 warn"},
      {"a past warning", {{1, {}}, {8, {.parse = 515'000}}}, "pass"},
      {"taken back",
       {{1, {}}, {1, slow}, {1, {}}},
       "pass: Ir 1 reverted, Ir 2 improved, parse 1 reverted, parse 2 improved"},
      {"paid for elsewhere",
       {{1, {}}, {1, {.parse = 600'000, .emit = 390'000}}},
       "fail: parse 1 fail+, emit 1 improved"},
      {"a new compiler",
       {{2, {}}, {2, {.parse = 600'000, .compiler = "clang"}}},
       "pass: Ir 2 environment, allocations 2 environment"},
      {"accepted by function",
       {{1, {}}, {1, slow}},
       "pass: Ir 1 accepted, parse 1 accepted",
       "accept: [{function: parse, from: 500000, up_to: 600000, reason: r}]"},
      {"a waiver is spent on one step",
       {{1, {}}, {1, {.parse = 540'000}}, {1, {.parse = 580'000}}},
       "fail: Ir 1 accepted, Ir 2 fail, parse 2 fail+",
       "functions: {fail: none}\naccept: [{total: Ir, from: 1000000, up_to: 1100000, reason: r}]"},
      {"the placeholder is no reason",
       {{1, {}}, {1, slow}},
       "fail: Ir 1 fail, parse 1 fail+",
       "accept: [{function: parse, from: 500000, up_to: 600000, reason: why this is worth it}]"},
      {"more iterations of a benchmark", {{2, {}}, {1, {.iterations = 4}}}, "pass"},
      {"fewer and slower iterations", {{2, {.iterations = 4}}, {1, slow}}, "fail: Ir 2 fail, parse 2 fail+"},
  });
}

TEST(Trend, FollowsEveryTotal) {
  check_histories({
      {"a sleep", {{6, {.output = 1}}, {3, {.output = 1, .elapsed = 1.3}}}, "fail: elapsed_time 6 fail+"},
      {"within elapsed time's own limit",
       {{6, {.output = 1}}, {3, {.output = 1, .elapsed = 1.07}}},
       "pass: elapsed_time 6 warn, elapsed_time creep warn"},
      {"one slow night", {{8, {.output = 1}}, {1, {.output = 1, .elapsed = 1.3}}}, "pass"},
      {"allocations without a limit", {{1, {}}, {1, {.allocations = 200}}}, "pass"},
      {"allocations with one",
       {{1, {}}, {1, {.allocations = 200}}},
       "fail: parse 1 fail, allocations 1 fail+",
       "allocations: {fail: +10%}"},
  });
}

TEST(Trend, JudgesCreep) {
  constexpr std::string_view pinned = "trend: {since: 1970-01-01}";
  const Night last{.parse = 563'000};
  check_histories({
      {"without a pin", creeping_then(), "pass: Ir creep warn"},
      {"with one", creeping_then(), "fail: Ir creep fail+", pinned},
      {"it has stopped", creeping_then({{7, last}}), "pass: Ir creep old", pinned},
      {"paid for", creeping_then({{1, {.parse = 563'000, .emit = 400'000}}}),
       "pass: Ir 8 improved, emit 8 improved", pinned},
      {"a large step is no creep", {{1, {}}, {8, {.parse = 600'000}}}, "pass: Ir 1 old, parse 1 old", pinned},
      {"accepted", creeping_then(), "pass: Ir creep accepted",
       "trend: {since: 1970-01-01}\naccept: [{total: Ir, from: 1000000, up_to: 1070000, reason: r}]"},
  });
}

TEST(Trend, TakesNoBrokenRunForALevel) {
  const Night sound{.output = 1};
  const Night broken{.parse = 1000, .emit = 1000, .output = 2};
  const Night tiny{.parse = 1000, .emit = 1000};
  check_histories({
      {"tonight", {{2, sound}, {1, broken}}, "inconclusive: broken 2-2"},
      {"repaired", {{2, sound}, {2, broken}, {1, sound}}, "pass: broken 2-3"},
      {"repaired after long", {{2, sound}, {9, broken}, {1, sound}}, "pass: broken 2-10"},
      {"a regression behind it",
       {{1, sound}, {1, broken}, {1, {.parse = 600'000, .output = 1}}},
       "fail: broken 1-1, Ir 2 fail, parse 2 fail+"},
      {"the same output",
       {{1, sound}, {1, {.parse = 1000, .emit = 1000, .output = 1}}},
       "pass: Ir 1 improved, parse 1 improved, emit 1 improved"},
      {"unknown output", {{2, {}}, {1, tiny}}, "inconclusive: broken 2-2"},
      {"a lasting fall is a level",
       {{1, {}}, {8, tiny}},
       "pass: Ir 1 improved, parse 1 improved, emit 1 improved"},
  });
}

TEST(StoredBaseline, PoolsOnlyTheNightsThatCountedTheSameIterations) {
  const TemporaryFolder store;
  std::int64_t day = 0;
  for (const std::uint64_t iterations : {64U, 16U, 64U}) {
    ++day;
    add_to_store(store.path(), evidence_of({.iterations = iterations}, day),
                 {.workload = "BM_parse", .commit = "abcdef0", .date = day * seconds_per_day});
  }
  const Evidence baseline = load_stored_baseline(store.path(), list_store(store.path()), "abcdef0", {});
  EXPECT_EQ(baseline.profiles.at(0).iterations, 64U);
  EXPECT_EQ(baseline.profiles.at(0).runs.size(), 2U);
}

}  // namespace
}  // namespace profgate
