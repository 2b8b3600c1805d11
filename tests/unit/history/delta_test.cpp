#include "history/store/delta.hpp"

#include <gtest/gtest.h>
#include <protozero/exception.hpp>

#include <algorithm>
#include <random>

namespace profgate::history {
namespace {

std::string random_bytes(std::size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  return bytes;
}

TEST(Delta, RestoresTheTargetAndHoldsOnlyWhatIsNew) {
  const std::string base = random_bytes(100'000, 1);
  const std::vector<std::tuple<std::string_view, std::string, std::size_t>> cases{
      {"the same", base, 20},
      {"empty", "", 10},
      {"an insertion", base.substr(0, 777) + "new" + base.substr(777), 30},
      {"halves swapped", base.substr(50'001) + base.substr(0, 50'001), 30},
      {"unrelated", random_bytes(1000, 2), 1010},
      {"more copies than a delta may make", base + base + base, 100'030},
  };
  for (const auto& [why, target, largest] : cases) {
    const std::string delta = encode_delta(base, target);
    EXPECT_TRUE(apply_delta(base, delta) == target) << why;
    EXPECT_LE(delta.size(), largest) << why;
  }
}

TEST(Delta, RefusesAShorterBaseAndACutDelta) {
  const std::string base = random_bytes(1000, 1);
  const std::string delta = encode_delta(base, "new" + base);
  EXPECT_THROW((void)apply_delta(base.substr(1), delta), protozero::exception);
  EXPECT_THROW((void)apply_delta(base, delta.substr(0, 2)), protozero::exception);
}

}  // namespace
}  // namespace profgate::history
