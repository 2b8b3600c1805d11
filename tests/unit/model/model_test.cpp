#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "profgate/model/combine.hpp"
#include "profgate/model/working_set.hpp"
#include "profgate/util/ranking.hpp"

namespace profgate {
namespace {

TEST(ScaleToIterations, ScalesInlinedCallsWithTheOthersButKeepsThemInlined) {
  Profile profile{.iterations = 1000, .edges = {{0, 1, 3000, 0}, {0, 2, 0, 5000}, {0, 3, 0, 1}}};
  scale_to_iterations(profile, 100);
  EXPECT_THAT(profile.edges,
              testing::ElementsAre(testing::FieldsAre(0, 1, 300, 0), testing::FieldsAre(0, 2, 0, 500),
                                   testing::FieldsAre(0, 3, 0, 1)));
}

TEST(LargestFirst, OrdersEverySignAndSizeAndKeepsTies) {
  EXPECT_THAT(largest_first(Column{-0.0, 2.5, -1e300, 0, 1e-300, -3, 2.5, 1e300, -3.0000001}),
              testing::ElementsAre(7, 1, 6, 4, 0, 3, 5, 8, 2));
}

TEST(WorkingSet, KeepsTheOrderOfEqualCostsHoweverManyItTakes) {
  Column costs(10'000, 1);
  costs.back() = 10'001;
  std::vector<std::uint32_t> expected(5001);
  expected.front() = 9999;
  std::iota(expected.begin() + 1, expected.end(), 0);
  EXPECT_EQ(working_set(costs, 15'001 / 20'000.0), expected);
}

}  // namespace
}  // namespace profgate
