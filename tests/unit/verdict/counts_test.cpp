// Verdicts on exact counts: limits, moved cost, blame, unproven growth and waivers.
#include <gtest/gtest.h>

#include "verdict/made_up.hpp"

namespace profgate::made_up {
namespace {

/// 100,000 in all.
std::vector<Counted> usual_functions(double render = 50'000, std::int64_t probes = 1000) {
  return {{"render", render, 10},
          {"lookup", 30'000, 100},
          {"probe", 10 * static_cast<double>(probes), probes, "lookup"}};
}

std::string against_usual(std::vector<Counted> candidate, std::string_view rules = "") {
  return judged(workload(instructions(usual_functions()), instructions(std::move(candidate))), rules);
}

struct CountCase {
  std::string_view why;
  std::vector<Counted> candidate;
  std::string_view rules;
  std::string_view expected;
};

void check(const std::vector<CountCase>& cases) {
  for (const auto& [why, candidate, rules, expected] : cases) {
    EXPECT_EQ(against_usual(candidate, rules), expected) << why;
  }
}

TEST(Counts, AreHeldToTheirLimitsExactly) {
  check({
      {"at the warning", usual_functions(51'000), "", "pass"},
      {"at the limit", usual_functions(52'000), "", "pass: warn Ir"},
      {"one more", usual_functions(52'001), "", "fail: fail render, fail Ir"},
      {"too small a part", usual_functions(50'000, 1100), "", "pass"},
      {"a rule has no least part", usual_functions(50'000, 1100), "rules: [{match: probe, fail: +5%}]",
       "fail: fail probe"},
      {"a rule lifts the default", usual_functions(60'000),
       "total: none\nrules: [{match: render, fail: none}]", "pass"},
      {"a ceiling", usual_functions(), "total: {max: 99999}", "fail: fail Ir"},
      {"a ceiling on functions that did not change", usual_functions(), "functions: {max: 40%}",
       "fail: fail render"},
      {"a ceiling is not on a sum",
       {{"render", 50'000, 10}, {"lookup", 40'000, 100}, {"probe", 20'000, 2000, "lookup"}},
       "total: none\nfunctions: {fail: none, max: 55000}",
       "pass"},
      {"a fall", usual_functions(40'000), "", "pass: improved render"},
      {"a fall hides no rise", usual_functions(30'000, 2000), "", "fail: fail lookup, improved render"},
  });
}

TEST(Counts, AreBlamedWhereTheyWereDecided) {
  check({
      {"more calls", usual_functions(50'000, 3000), "", "fail: fail lookup, fail Ir"},
      {"dearer calls",
       {{"render", 50'000, 10}, {"lookup", 30'000, 100}, {"probe", 30'000, 1000, "lookup"}},
       "",
       "fail: fail probe, fail Ir"},
      {"inlined", {{"render", 50'000, 10}, {"lookup", 40'000, 100}}, "", "pass"},
      {"extracted",
       {{"render", 20'000, 10},
        {"shade", 30'000, 70, "render"},
        {"lookup", 30'000, 100},
        {"probe", 10'000, 1000, "lookup"}},
       "",
       "pass"},
      {"extracted and slower",
       {{"render", 20'000, 10},
        {"shade", 40'000, 70, "render"},
        {"lookup", 30'000, 100},
        {"probe", 10'000, 1000, "lookup"}},
       "",
       "fail: fail shade, fail Ir"},
      {"moved into a function with a rule",
       {{"render", 50'000, 10}, {"lookup", 40'000, 100}},
       "rules: [{match: lookup, fail: +1%}]",
       "pass"},
  });
}

TEST(Waivers, AcceptOneBoundedChangeWithAReason) {
  const auto slower = usual_functions(60'000);
  const std::string_view fails = "fail: fail render, fail Ir";
  check({
      {"holds", slower, "accept: [{function: render, from: 50000, up_to: 60000, reason: r}]",
       "pass: accepted render"},
      {"outgrown", slower, "accept: [{function: render, from: 50000, up_to: 59999, reason: r}]", fails},
      {"expired", slower,
       "accept: [{function: render, from: 50000, up_to: 60000, reason: r, expires: 2026-12-31}]", fails},
      {"placeholder", slower,
       "accept: [{function: render, from: 50000, up_to: 60000, reason: why this is worth it}]", fails},
      {"merged", slower, "accept: [{function: render, from: 40000, up_to: 60000, reason: r}]", fails},
      {"merged, then optimised", slower, "accept: [{function: render, from: 53000, up_to: 90000, reason: r}]",
       fails},
      {"another workload", slower,
       "accept: [{function: render, workload: w, from: 50000, up_to: 60000, reason: r}]", fails},
      {"on a callee", usual_functions(50'000, 3000),
       "accept: [{function: probe, metric: calls, from: 1000, up_to: 3000, reason: r}]",
       "pass: accepted probe"},
      {"beside another rise", usual_functions(60'000, 3000),
       "accept: [{function: render, from: 50000, up_to: 60000, reason: r}]",
       "fail: fail lookup, accepted render, fail Ir"},
      {"a total's covers no function", slower,
       "accept: [{total: Ir, from: 100000, up_to: 110000, reason: r}]", "fail: fail render, accepted Ir"},
  });
}

TEST(Waivers, ForAFunctionLowerTheTotalOfTheirEvent) {
  // The same instructions on both sides. `probe` makes one allocation a call.
  const auto side = [](double in_render, std::int64_t probes) {
    Profile profile =
        instructions({{"render", 50'000, 10}, {"lookup", 30'000, 100}, {"probe", 0, probes, "lookup"}});
    profile.add_metric({.name = "allocations", .unit = "count"});
    profile.runs[0].self[1] = {0, in_render, 100, static_cast<double>(probes)};
    return profile;
  };
  const auto with_waiver = [&](Profile candidate, std::string_view waiver) {
    return judged(
        workload(side(100, 1000), std::move(candidate)),
        fmt::format("allocations: {{fail: +0%}}\naccept: [{{{}, event: allocations, reason: r}}]", waiver));
  };
  constexpr std::string_view for_render = "function: render, from: 100, up_to: 200";
  EXPECT_EQ(with_waiver(side(200, 1000), for_render), "pass: accepted render");
  EXPECT_EQ(with_waiver(side(201, 1000), for_render), "fail: fail render, fail allocations");
  EXPECT_EQ(with_waiver(side(200, 1050), for_render), "fail: accepted render, fail lookup, fail allocations");
  EXPECT_EQ(with_waiver(side(100, 2000), "function: lookup, metric: total, from: 1000, up_to: 2000"),
            "pass: accepted lookup");
}

/// A loop of 1,000 rounds with a rare, long arm and a common, short one.
Profile usual_loop() { return source_lines(1, {{1000, 2}, {10, 12}, {990, 1}}, {1000, 10, 990}); }

TEST(SourceLines, FailOnlyOnGrowthThatLayoutCannotMake) {
  constexpr std::string_view doubt = "inconclusive: inconclusive f, inconclusive work";
  constexpr std::string_view fails = "fail: fail f, fail work";
  const auto against_loop = [](Profile candidate) {
    return judged(workload(usual_loop(), std::move(candidate)));
  };
  EXPECT_EQ(against_loop(source_lines(1, {{1000, 5}, {10, 12}, {990, 1}}, {1000, 10, 990})), doubt)
      << "more lines";
  EXPECT_EQ(against_loop(source_lines(1, {{1000, 2}, {10, 1}, {990, 12}}, {1000, 10, 990})), doubt)
      << "swapped arms";
  EXPECT_EQ(against_loop(source_lines(1, {{1000, 2}, {990, 12}, {10, 1}}, {1000, 990, 10})), fails)
      << "turned";
  EXPECT_EQ(against_loop(source_lines(1, {{2000, 2}, {20, 12}, {1980, 1}}, {2000, 20, 1980}, 2000)), fails)
      << "longer";
  EXPECT_EQ(against_loop(source_lines(1, {{1200, 1}, {12, 12}, {1188, 1}}, {1200, 12, 1188}, 1200)), doubt)
      << "longer, behind fewer lines";
  EXPECT_EQ(against_loop(source_lines(2, {{1000, 2}, {10, 12}, {990, 1}, {200, 1}}, {1000, 10, 990, 200})),
            doubt)
      << "a new test";
  EXPECT_EQ(
      against_loop(source_lines(2, {{1000, 2}, {10, 12}, {990, 1}, {200, 1}}, {1000, 10, 990, 200}, 1200)),
      fails)
      << "a new loop";
}

TEST(SourceLines, InDoubtAreSettledByOtherEvidence) {
  const auto wrapped = [] {
    return workload(usual_loop(), source_lines(1, {{1000, 5}, {10, 12}, {990, 1}}, {1000, 10, 990}));
  };
  const auto with_instructions = [&](double render) {
    Workload both = wrapped();
    both.base.profiles.push_back(instructions(usual_functions()));
    both.candidate.profiles.push_back(instructions(usual_functions(render)));
    return judged(std::move(both));
  };
  constexpr std::string_view harmless = "pass: warn f (measured), warn work (measured)";
  EXPECT_EQ(judged(timed(wrapped(), {}, {})), harmless);
  EXPECT_EQ(judged(timed(wrapped(), {}, {.cpu = 2, .elapsed = 2})), "fail: fail f, fail work, fail cpu_time");
  EXPECT_EQ(judged(timed(wrapped(), {}, {}, false)), "inconclusive: inconclusive f, inconclusive work");
  EXPECT_EQ(with_instructions(50'000), harmless);
  EXPECT_TRUE(with_instructions(60'000).starts_with("fail: "));
  EXPECT_EQ(
      judged(wrapped(), "", {.patch = parse_patch("+++ a.c\n@@ -1 +1,2 @@\n-a + b;\n+a\n+  + b;\n", "diff")}),
      "pass: warn f (reformatted), warn work (reformatted)");
  EXPECT_EQ(judged(wrapped(), "", {.patch = parse_patch("+++ a.c\n@@ -1,2 +1,2 @@\n-a;\n {\n+a;\n", "diff")}),
            "inconclusive: inconclusive f, inconclusive work");
}

}  // namespace
}  // namespace profgate::made_up
