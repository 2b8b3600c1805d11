#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profgate/policy/load.hpp"
#include "profgate/policy/values.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/util/error.hpp"

namespace profgate::language_test {

TEST(RulesLanguage, ReadsEveryKey) {
  const Policy policy = parse_policy(R"yaml(
extends: strict
hot: 90%
total: {fail: +0.25%, max: "1,000,000"}
total_time: {warn: none}
peak_memory: none
functions: {warn: +1000}
rules:
  - name: probes
    match: [key_equal, /^hash/]
    file: "src/**"
    caller: Index::find_slot
    metric: calls
    fail: +20%
    min_impact: 1%
  - {match: render, metric: total, event: time, max: 16ms}
charge_to_caller: ["absl::*"]
ignore: test_*
renames: {checksum: compute_digest}
accept:
  - {function: "f(char*)", file: a.c, workload: w, metric: share, from: 10%, up_to: 12.5%, reason: r,
     expires: 2028-02-29}
  - {total: time, from: 1.5s, up_to: 1600ms, reason: r}
trend: {step: {fail: none}, recent_runs: 3, since: 1.10}
policy: {different_run_counts: ignore, confidence: none}
)yaml",
                                     "r.yml");
  EXPECT_EQ(policy.hot, 0.9);
  EXPECT_EQ(policy.total.warn->text, "+0.5%");
  EXPECT_EQ(policy.total.fail->value, 0.0025);
  EXPECT_EQ(policy.total.max->value, 1e6);
  EXPECT_FALSE(policy.total_time.warn);
  EXPECT_EQ(policy.total_time.fail->value, 0.03);
  EXPECT_FALSE(policy.peak_memory.warn || policy.peak_memory.fail);
  EXPECT_EQ(policy.functions.warn->unit, Limit::Unit::count);
  EXPECT_EQ(policy.min_impact, 0.005);

  ASSERT_EQ(policy.rules.size(), 2);
  EXPECT_TRUE(policy.rules[0].match.matches(NameForms("hash_word")));
  EXPECT_TRUE(policy.rules[0].file.matches("src/a.cpp"));
  EXPECT_TRUE(policy.rules[0].caller.matches(NameForms("search::Index::find_slot(int)")));
  EXPECT_EQ(policy.rules[0].measure, Measure::calls);
  EXPECT_EQ(policy.rules[0].min_impact, 0.01);
  EXPECT_EQ(policy.rules[0].position.line, 9);
  EXPECT_EQ(policy.rules[1].name, "render");
  EXPECT_EQ(policy.rules[1].limits.max->value, 0.016);

  EXPECT_TRUE(policy.charge_to_caller.matches(NameForms("absl::Hash")));
  EXPECT_TRUE(policy.charge_to_caller.matches(NameForms("malloc")));
  EXPECT_FALSE(policy.charge_to_caller.matches(NameForms("my::absl::Hash")));
  EXPECT_TRUE(policy.ignore.matches(NameForms("suite::test_a")));
  EXPECT_EQ(policy.renames.at(0).to, "compute_digest");
  EXPECT_EQ(waiver_text(policy.waivers.at(0)),
            R"y({function: "f(char*)", file: "a.c", metric: share, workload: w, from: 0.1, up_to: 0.125, )y"
            R"(reason: r, expires: "2028-02-29"})");
  EXPECT_EQ(waiver_text(policy.waivers.at(1)), "{total: time, from: 1.5s, up_to: 1.6s, reason: r}");

  EXPECT_FALSE(policy.trend.step.fail);
  EXPECT_EQ(policy.trend.creep.fail->value, 0.03);
  EXPECT_EQ(policy.trend.recent_runs, 3);
  EXPECT_EQ(policy.trend.since, "1.10");
  EXPECT_EQ(policy.inconclusive, Reaction::fail);
  EXPECT_EQ(policy.different_run_counts, Reaction::ignore);
  EXPECT_FALSE(policy.confidence);
}

TEST(RulesLanguage, AmountsHaveUnits) {
  using Unit = Limit::Unit;
  const std::vector<std::tuple<std::string, Unit, double>> good{
      {"+5 %", Unit::fraction, 0.05}, {"250us", Unit::seconds, 0.00025}, {"2min", Unit::seconds, 120},
      {"1.5 KiB", Unit::bytes, 1536}, {"2MB", Unit::bytes, 2e6},         {"1_000", Unit::count, 1000},
      {"+1e6", Unit::count, 1e6},
  };
  for (const auto& [text, unit, value] : good) {
    SCOPED_TRACE(text);
    ASSERT_TRUE(parse_amount(text));
    EXPECT_EQ(parse_amount(text)->unit, unit);
    EXPECT_EQ(parse_amount(text)->value, value);
  }
  for (const auto* text :
       {"", "%", "-5%", "+-5", "2,5%", "1,500ms", "0,500", "1,00", "nan", "inf", "1e99", "5x"}) {
    EXPECT_FALSE(parse_amount(text)) << text;
  }
}

Waiver waiver_of(const std::string& function, const std::string& reason = "r") {
  return {.function = function, .from = 1, .up_to = 2, .reason = reason};
}

/// The text with "NEW" and "OLD" in place of two waivers.
std::string spelled_out(std::string text) {
  for (const auto& [mark, function] : {std::pair{"NEW", "fresh"}, std::pair{"OLD", "stale"}}) {
    if (const auto at = text.find(mark); at != std::string::npos) {
      text.replace(at, 3, waiver_text(waiver_of(function)));
    }
  }
  return text;
}

TEST(AddWaivers, KeepsEveryOtherByte) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "accept:\n  - NEW\n"},
      {"# only a comment", "# only a comment\naccept:\n  - NEW\n"},
      {"hot: 90% # c\r\n", "hot: 90% # c\r\naccept:\r\n  - NEW\r\n"},
      {"# c\rhot: 90%\r", "# c\rhot: 90%\raccept:\r  - NEW\r"},
      {"---\n  hot: 90%\n...\n", "---\n  hot: 90%\n  accept:\n    - NEW\n...\n"},
      {"accept:", "accept:\n  - NEW\n"},
      {"accept:  # c\nhot: 90%\n", "accept:  # c\n  - NEW\nhot: 90%\n"},
      {"accept: ~ # c\n", "accept: # c\n  - NEW\n"},
      {"\"accept\": null\n", "\"accept\":\n  - NEW\n"},
      {"accept: [ ] # c\nhot: 90%", "accept: # c\n  - NEW\nhot: 90%"},
      {"accept: [OLD] # ]\n", "accept: [NEW, OLD] # ]\n"},
      {"accept: [ # c\n  OLD\n]\n", "accept: [ # c\n  NEW,\n  OLD\n]\n"},
      {"accept: [\n]\n", "accept: [\n  NEW,\n]\n"},
      {"accept:\n- OLD", "accept:\n- OLD\n- NEW\n"},
      {"accept: &a\n  - OLD\n", "accept: &a\n  - OLD\n  - NEW\n"},
      {"# caf\xc3\xa9\naccept:\n    - OLD\n\n# on hot\nhot: 90%\n",
       "# caf\xc3\xa9\naccept:\n    - OLD\n    - NEW\n\n# on hot\nhot: 90%\n"},
      {"accept:\n  - function: f\n    from: 1\n    up_to: 2\n    reason: |\n      a\n\n      # b\n",
       "accept:\n  - function: f\n    from: 1\n    up_to: 2\n    reason: |\n      a\n\n      # b\n  - NEW\n"},
      {"{}", "{accept: [NEW]}"},
      {"{\n  \"hot\": \"90%\"\n}\n", "{\n  accept: [NEW],\n  \"hot\": \"90%\"\n}\n"},
      {"{accept: null, hot: 90%}", "{accept: [NEW], hot: 90%}"},
      {"{accept: []}", "{accept: [NEW]}"},
  };
  const std::vector waivers{waiver_of("fresh")};
  for (const auto& [before, after] : cases) {
    SCOPED_TRACE(before);
    EXPECT_EQ(add_waivers(spelled_out(before), "r.yml", waivers), spelled_out(after));
  }
}

TEST(AddWaivers, AnyNameOrReasonStaysText) {
  for (const std::string text :
       {"a\"}\nhot: 1%\n#", "*star", "???", "/re/", "back\\slash\\*", "null", "none", "~", "it's: [x], {y}",
        "&a !b", "\x1b[31m\x7f", "caf\xc3\xa9\xc2\xa0\xe2\x80\x9cq\xe2\x80\xa8z", "f(char*)"}) {
    SCOPED_TRACE(text);
    const std::vector waivers{waiver_of(text, text)};
    const Policy policy = parse_policy(add_waivers("", "r.yml", waivers), "r.yml");
    EXPECT_EQ(policy.waivers.at(0).function, text);
    EXPECT_EQ(policy.waivers.at(0).reason, text);
  }
}

TEST(AddWaivers, RefusesALayoutThatItCannotExtend) {
  const std::vector waivers{waiver_of("f")};
  for (const auto* text : {"accept: none\n", "accept:\n  null\n"}) {
    EXPECT_THAT([&] { return add_waivers(text, "r.yml", waivers); },
                testing::ThrowsMessage<Error>(testing::StartsWith("cannot add waivers to r.yml")));
  }
}

TEST(SetBounds, CoversTheCandidateAndItsNoise) {
  const auto text = [](Waiver waiver, BeforeAfter value, double margin,
                       std::optional<Interval> interval = {}) {
    set_bounds(waiver, value, interval, margin);
    return waiver_text(waiver);
  };
  EXPECT_EQ(text({.function = "f", .measure = Measure::calls}, {109457, 578863}, 0.01),
            "{function: f, metric: calls, from: 109457, up_to: 584652}");
  EXPECT_EQ(text({.event = "time"}, {1, 1.25}, 0, Interval{0, 0.5}), "{total: time, from: 1s, up_to: 1.5s}");
  EXPECT_EQ(text({.event = "time"}, {6.94739e-8, 5.78974e-5}, 0),
            "{total: time, from: 69.4739ns, up_to: 57.8974us}");
  EXPECT_EQ(text({.function = "f", .measure = Measure::per_call}, {1.0 / 3, 0.25}, 0),
            "{function: f, metric: per_call, from: 0.333333, up_to: 0.333337}");
  EXPECT_EQ(text({.event = "work", .accepts_fall = true}, {9000, 1000}, 0.01),
            "{total: work, from: 9000, down_to: 990}");
}

}  // namespace profgate::language_test
