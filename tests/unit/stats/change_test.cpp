#include "profgate/stats/change.hpp"

#include <gtest/gtest.h>

#include <random>

#include "profgate/stats/noise.hpp"

namespace profgate {

TEST(Change, AnExactFigureAtItsLimitDoesNotBreakIt) {
  EXPECT_EQ((Change{.base = 100, .candidate = 102}).p_growth_beyond(1.02), 1);
  EXPECT_EQ((Change{.base = 100, .candidate = 103}).p_growth_beyond(1.02), 0);
  EXPECT_EQ((Change{.base = 0, .candidate = 1}).p_growth_beyond(1.02), 0);
  EXPECT_EQ((Change{.base = 5, .candidate = 16}).p_above(16), 1);
}

TEST(Change, KeepsItsErrorRateOnPoissonCounts) {
  std::mt19937 random(1);  // NOLINT(*-msc51-cpp)
  for (const double mean : {5.0, 50.0, 5000.0}) {
    std::poisson_distribution<int> before(mean);
    std::poisson_distribution<int> after(mean * 1.05);
    int alarms = 0;
    for (int trial = 0; trial < 20000; ++trial) {
      const Change change{.base = 1.0 * before(random), .candidate = 1.0 * after(random), .grain = 1};
      alarms += change.p_growth_beyond(1.05) < 0.01 ? 1 : 0;
    }
    EXPECT_NEAR(alarms, 200, 100) << mean;
  }
}

TEST(NoiseModel, EqualRunsOfACountAreExact) {
  EXPECT_TRUE(NoiseModel().change({{0.1, 0.1, 0.1}, {0.3, 0.3}}).is_exact());
  EXPECT_FALSE(NoiseModel().change({{100, 101}, {100}}).is_exact());
}

TEST(NoiseModel, IsNeverBelowSamplingNoise) {
  EXPECT_GE(NoiseModel(0.01, 0).change({std::vector(50, 1.0), std::vector(50, 1.0)}).grain, 0.01);
}

TEST(PairedChange, IgnoresOneDisturbedRunAndSharedDrift) {
  const Change change = paired_change({{1, 2, 1, 3, 1, 1}, {1.1, 2.2, 1.1, 3.3, 0.4, 1.1}});
  EXPECT_NEAR(change.candidate / change.base, 1.1, 1e-9);
  EXPECT_LT(change.p_growth_beyond(1.05), 0.001);
}

TEST(Drift, FollowsClearEvidenceAndNeverAssumesAFasterMachine) {
  EXPECT_NEAR(estimate_drift(1.3, 1e-4, 0.1).factor, 1.3, 0.01);
  EXPECT_NEAR(estimate_drift(1.1, 0.04, 0.1).factor, 1, 0.01);
  EXPECT_EQ(estimate_drift(0.5, 1e-4, 0.1).factor, 1);
}

}  // namespace profgate
