// Figures of every size that a snapshot may hold, against each other.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "fuzz/downstream.hpp"
#include "profgate/util/error.hpp"

namespace profgate::fuzz {
namespace {

constexpr std::array magnitudes{0.0, 5e-324, 1e-305, 1e-160, 1e-29, 1.0, 1e39};

Evidence evidence_costing(double cost, double sample_cost) {
  Profile profile{.tool = "perf", .metrics = {{"time", "seconds", MetricKind::sampled, sample_cost}}};
  profile.functions = {{profile.strings.intern("main")}, {profile.strings.intern("parse")}};
  Evidence evidence{.provenance = {.pairing = 1}};
  for (const double run : {1.0, 2.0, 3.0}) {
    profile.add_run().self = {{cost, cost * run}};
    evidence.usage.push_back({cost * run, cost});
  }
  evidence.profiles.push_back(std::move(profile));
  return evidence;
}

TEST(Magnitudes, NoneBreaksTheStatistics) {
  for (const double sample_cost : magnitudes) {
    for (const double base : magnitudes) {
      for (const double candidate : magnitudes) {
        SCOPED_TRACE(fmt::format("{} against {}, in samples of {}", candidate, base, sample_cost));
        try {
          check_result(judge_pair(evidence_costing(base, sample_cost),
                                  evidence_costing(candidate, sample_cost), default_policy()),
                       0);
        } catch (const Error& error) {
          EXPECT_LT(std::min(base, candidate), 1e-30)
              << "only a side without cost may be refused: " << error.what();
        }
      }
    }
  }
}

TEST(Magnitudes, NegativeTimeIsRefusedOnEitherSide) {
  const Evidence sound = evidence_costing(1, 0.01);
  const Evidence negative = evidence_costing(-1, 0.01);
  EXPECT_THROW(static_cast<void>(judge_pair(negative, sound, default_policy())), Error);
  EXPECT_THROW(static_cast<void>(judge_pair(sound, negative, default_policy())), Error);
}

}  // namespace
}  // namespace profgate::fuzz
