#include "profgate/match/match.hpp"

#include <gtest/gtest.h>

#include "profgate/match/normalise.hpp"

namespace profgate::match_test {
namespace {

struct Row {
  std::string_view symbol;
  std::string_view file;
  std::int64_t calls;
  double cost;
};

Profile profile_of(const std::vector<Row>& rows, std::vector<Edge> edges = {}) {
  Profile profile{.edges = std::move(edges)};
  profile.add_metric({.name = "time"});
  Run& run = profile.add_run();
  for (const Row& row : rows) {
    const FunctionId id =
        profile.add_function({profile.strings.intern(row.symbol), profile.strings.intern(row.file)});
    run.calls[id] = row.calls;
    run.self[0][id] = row.cost;
  }
  return profile;
}

}  // namespace

TEST(Normalise, FoldsClonesWithoutCountingACallTwice) {
  Profile profile = profile_of({{"f", "", 10, 1},
                                {"f.part.0", "a.c", 7, 2},
                                {"f.constprop.0.isra.0", "a.c", 5, 4},
                                {"mcount", "", 0, 8},
                                {"g.lto_priv.0", "", 1, 16}},
                               {{0, 1, 7}});
  for (int pass = 0; pass < 2; ++pass) {
    normalise(profile);
    ASSERT_EQ(profile.functions.size(), 2U);
    EXPECT_EQ(profile.runs[0].calls[0], 15);
    EXPECT_EQ(profile.runs[0].self[0][0], 7);
    EXPECT_EQ(profile.symbol(1), "g");
  }
}

TEST(Normalise, FoldsDestructorVariantsButNotSameNamedStatics) {
  Profile profile = profile_of(
      {{"_ZN3BoxD0Ev", "", 3, 1}, {"_ZN3BoxD2Ev", "", 5, 1}, {"s", "a.c", 1, 1}, {"s.isra.0", "b.c", 1, 1}},
      {{0, 1, 3}});
  normalise(profile);
  ASSERT_EQ(profile.functions.size(), 3U);
  EXPECT_EQ(profile.runs[0].calls[0], 5);
}

TEST(Match, RecordsWhy) {
  struct Case {
    Row base;
    Row candidate;
    MatchReason reason;
  };
  const std::vector<Case> cases{
      {{"f", "/a/src/x.c", 1, 1}, {"f", "/b/src/x.c", 9, 9}, MatchReason::symbol},
      {{"_Z1fi", "", 1, 1}, {"f(int)", "", 9, 9}, MatchReason::signature},
      {{"f", "x.c", 1, 1}, {"f", "y.c", 1, 1}, MatchReason::moved_file},
      {{"_Z1fi", "", 1, 1}, {"_Z1fl", "", 9, 9}, MatchReason::signature},
      {{"a::f()", "", 1, 1}, {"b::f()", "", 9, 9}, MatchReason::scope},
      {{"f", "x.c", 77, 1}, {"g", "x.c", 77, 9}, MatchReason::neighbours},
      {{"checksum", "", 1, 1}, {"digest", "", 9, 9}, MatchReason::declared},
      {{"f", "", 1, 1}, {"g", "", 9, 1}, MatchReason::none},
  };
  for (const Case& c : cases) {
    const Matching matching =
        match_functions(profile_of({c.base}), profile_of({c.candidate}), {{"checksum", "digest"}});
    EXPECT_EQ(matching.pairs[0].reason, c.reason) << c.base.symbol << " and " << c.candidate.symbol;
  }
}

TEST(Match, TellsSameNamedStaticsApartByFolderOrElseByCalls) {
  EXPECT_EQ(match_functions(profile_of({{"s", "/a/x/u.c", 1, 1}, {"s", "/a/y/u.c", 2, 2}}),
                            profile_of({{"s", "/b/y/u.c", 1, 1}, {"s", "/b/x/u.c", 2, 2}}))
                .pairs[0]
                .candidate,
            1U);
  EXPECT_EQ(match_functions(profile_of({{"s", "", 40, 9}, {"s", "", 700, 1}}),
                            profile_of({{"s", "", 700, 9}, {"s", "", 40, 1}}))
                .pairs[0]
                .candidate,
            1U);
}

}  // namespace profgate::match_test
