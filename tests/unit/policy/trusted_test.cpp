#include "profgate/policy/trusted.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "profgate/util/error.hpp"
#include "profgate/util/output_file.hpp"

namespace profgate::trusted_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* waiver = "accept: [{function: f, from: 1, up_to: 2, reason: r}]\n";

class TrustedRulesTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  TrustedRules load(const std::optional<std::string>& base, const std::string& candidate,
                    bool waivers = true) {
    if (base) {
      write_file(path("base/r.yml"), *base);
    }
    write_file(path("new/r.yml"), candidate);
    return load_trusted_policy(path("base/r.yml"), path("new/r.yml"), waivers);
  }

 private:
  std::string folder_ = testing::TempDir() + "profgate-XXXXXX";
};

TEST_F(TrustedRulesTest, LayoutIsNoChangeAndPositionsAreTheCandidates) {
  const auto rules = load("rules: [{match: f, fail: +1%}]", "# why\nrules:\n  - fail: +1%\n    match: 'f'\n");
  EXPECT_THAT(rules.changes, IsEmpty());
  EXPECT_EQ(rules.policy.name, path("new/r.yml"));
  EXPECT_EQ(rules.policy.rules.at(0).position.file, path("new/r.yml"));
  EXPECT_EQ(rules.policy.rules.at(0).position.line, 3);
}

TEST_F(TrustedRulesTest, EachEditIsListedAndNoneCounts) {
  const std::string two_rules = "rules: [{match: f, fail: +1%}, {match: g, fail: none}]";
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"", "total: {fail: +50%}", "moves `total.fail` from `+2%` to `+50%`"},
      {"", "functions: {fail: none}", "moves `functions.fail` from `+5%` to `none`"},
      {"", "hot: 1%", "moves `hot` from `95%` to `1%`"},
      {"", "policy: {confidence: 99.999%}", "moves `policy.confidence` from `99%` to `99.999%`"},
      {"", "ignore: '*'", "adds `*` to `ignore`"},
      {"", "charge_to_caller: none", "removes everything from `charge_to_caller`"},
      {"", "renames: {a: b}", "adds `a: b` to `renames`"},
      {two_rules, "rules: [{match: g, fail: none}]", "removes `{match: f, fail: +1%}` from `rules`"},
      {two_rules, "rules: [{match: g, fail: none}, {match: f, fail: +1%}]", "reorders `rules`"},
      {waiver, "", "from `accept`"},
  };
  for (const auto& [base, candidate, change] : cases) {
    SCOPED_TRACE(candidate);
    const auto rules = load(base, candidate);
    EXPECT_THAT(rules.changes, ElementsAre(HasSubstr(change)));
    EXPECT_EQ(rules.policy.name, "r.yml (baseline)");
    EXPECT_EQ(rules.policy.total.fail->value, 0.02);
    EXPECT_TRUE(rules.policy.ignore.empty());
  }
}

TEST_F(TrustedRulesTest, AnEditToAnExtendedFileIsSeen) {
  write_file(path("base/team.yml"), "hot: 90%");
  write_file(path("new/team.yml"), "hot: 10%");
  const auto rules = load("extends: team.yml", "extends: team.yml");
  EXPECT_EQ(rules.policy.hot, 0.9);
  EXPECT_THAT(rules.changes, ElementsAre(HasSubstr("from `90%` to `10%`")));
}

TEST_F(TrustedRulesTest, ANewWaiverCountsOnlyIfAllowed) {
  for (const bool allowed : {true, false}) {
    const auto rules = load("", waiver, allowed);
    EXPECT_EQ(rules.policy.waivers.size(), allowed ? 1 : 0);
    EXPECT_THAT(rules.changes, ElementsAre(HasSubstr(allowed ? "New waiver, counted" : "not counted")));
  }
}

TEST_F(TrustedRulesTest, AMergedWaiverIsLeftOut) {
  const auto old = load(waiver, waiver);
  EXPECT_THAT(old.policy.waivers, IsEmpty());
  EXPECT_EQ(old.merged_waivers.size(), 1);
  EXPECT_THAT(old.changes, IsEmpty());
}

TEST_F(TrustedRulesTest, MissingOrBrokenRulesOnEitherSideAreAnError) {
  EXPECT_THROW(load(std::nullopt, "hot: 80%"), Error);
  EXPECT_THROW(load("hott: 80%", "hot: 80%"), Error);
  EXPECT_THROW(load("extends: gone.yml", "hot: 80%"), Error);
  EXPECT_THROW(load("", "hott: 80%"), Error);
}

}  // namespace profgate::trusted_test
