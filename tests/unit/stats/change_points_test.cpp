#include "profgate/stats/change_points.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace profgate::change_point_tests {
namespace {

using Series = std::vector<double>;
using Indexes = std::vector<std::size_t>;

Indexes indexes_of(const Series& values, const ChangePointOptions& options = {}) {
  Indexes indexes;
  for (const ChangePoint& point : find_change_points(values, options)) {
    indexes.push_back(point.index);
  }
  return indexes;
}

/// 200 values around 1000, of which `shape` gives the distance in deviations from the index and a normal
/// draw.
Series draw_series(std::mt19937_64& random, const std::function<double(std::size_t, double)>& shape) {
  std::normal_distribution<> normal;
  Series values(200);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = std::round(1000 + 20 * shape(i, normal(random)));
  }
  return values;
}

TEST(ChangePoints, AreCertainWithoutNoise) {
  struct Case {
    std::string_view why;
    Series values;
    bool exact;
    Indexes expected;
  };
  const std::vector<Case> cases{
      {"empty", {}, false, {}},
      {"one value", {5}, true, {}},
      {"flat", Series(30, 7), false, {}},
      {"two exact values", {100, 101}, true, {1}},
      {"two values that may be noisy", {100, 110}, false, {}},
      {"a column that holds its level", {9, 9, 9, 9, 9, 9, 9, 10}, false, {7}},
      {"a one-run excursion of counts", {9, 9, 9, 12, 9, 9, 9, 9}, true, {3, 4}},
      {"a coarse clock", {9, 9, 9, 10, 9, 9, 9, 9, 9, 9, 9, 9, 9, 10}, false, {}},
      {"counts that grow every run", {10, 11, 12, 13, 14, 15, 16, 17}, true, {1, 2, 3, 4, 5, 6, 7}},
      {"counts that jitter", {1000, 1002, 999, 1001, 998, 1002, 1000, 1001, 999, 1100}, true, {9}},
      {"missing values", {5, NAN, 5, NAN, NAN, 6}, true, {5}},
      {"from zero", {0, 0, 0, 0, 0, 3, 3}, false, {5}},
      {"short and clear", {100, 101, 99, 100, 150, 151, 149}, false, {4}},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(
        indexes_of(c.values, {.repeatability = c.exact ? Repeatability::exact : Repeatability::unknown}),
        c.expected)
        << c.why;
  }
}

TEST(ChangePoints, SpanMissingValues) {
  const auto points = find_change_points(Series{5, 5, NAN, NAN, 8}, {.repeatability = Repeatability::exact});
  ASSERT_EQ(points.size(), 1U);
  EXPECT_EQ(points[0].previous, 1U);
  EXPECT_EQ(points[0].before, 5);
  EXPECT_EQ(points[0].after, 8);
}

TEST(ChangePoints, AreRareInNoiseAndDrift) {
  std::mt19937_64 random(1);
  double carried = 0;
  const std::vector<std::pair<std::string_view, std::function<double(std::size_t, double)>>> kinds{
      {"normal", [](std::size_t, double z) { return z; }},
      {"heavy tails", [&](std::size_t, double) { return std::student_t_distribution<>(3)(random); }},
      {"spikes", [&](std::size_t, double z) { return z + (random() % 50 == 0 ? 15 : 0); }},
      {"correlated", [&](std::size_t, double z) { return carried = 0.5 * carried + 0.87 * z; }},
      {"drift", [](std::size_t i, double z) { return z + 0.03 * static_cast<double>(i); }},
  };
  for (const auto& [why, shape] : kinds) {
    std::size_t alarms = 0;
    for (int i = 0; i < 200; ++i) {
      alarms += indexes_of(draw_series(random, shape)).size();
    }
    EXPECT_LE(alarms, 8U) << why;
  }
}

TEST(ChangePoints, AreFoundNearASmallOrFreshStep) {
  std::mt19937_64 random(2);
  for (const auto& [size, at, least] : {std::tuple(1, 100U, 140), {2, 100U, 190}, {5, 197U, 180}}) {
    const auto shape = [height = size, start = at](std::size_t i, double z) {
      return z + (i >= start ? height : 0);
    };
    const auto is_near = [start = at](std::size_t index) { return index + 5 >= start && index <= start + 5; };
    int found = 0;
    for (int i = 0; i < 200; ++i) {
      found += std::ranges::any_of(indexes_of(draw_series(random, shape)), is_near) ? 1 : 0;
    }
    EXPECT_GE(found, least) << size << " deviations at " << at;
  }
}

TEST(ChangePoints, TakeThreeHighValuesForSpikesOnceTheLevelIsBack) {
  const auto excursion = [](std::size_t end, double later) {
    std::mt19937_64 random(4);
    return indexes_of(draw_series(random, [=](std::size_t i, double z) {
      const double height = i < end ? 30 : later;
      return z + (i < 100 ? 0 : height);
    }));
  };
  EXPECT_EQ(excursion(103, 0), Indexes{});
  EXPECT_EQ(excursion(104, 0), (Indexes{100, 104}));
  EXPECT_EQ(excursion(103, 5), (Indexes{100, 103}));
}

TEST(ChangePoints, NeedMoreEvidenceAtAStricterLevel) {
  std::mt19937_64 random(3);
  const Series values = draw_series(random, [](std::size_t i, double z) { return z + (i >= 100 ? 1.2 : 0); });
  EXPECT_EQ(indexes_of(values).size(), 1U);
  EXPECT_EQ(indexes_of(values, {.significance = 1e-30}), Indexes{});
}

TEST(ChangePoints, NeedThreeValuesFromAClockEvenIfItRepeats) {
  Series ticks(20, 10);
  ticks.push_back(12);
  EXPECT_EQ(indexes_of(ticks, {.repeatability = Repeatability::noisy}), Indexes{});
  ticks.resize(23, 12);
  EXPECT_EQ(indexes_of(ticks, {.repeatability = Repeatability::noisy}), Indexes{20});
}

}  // namespace
}  // namespace profgate::change_point_tests
