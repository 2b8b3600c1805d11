#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "readers/format.hpp"
#include "readers/gmon/records.hpp"

namespace profgate::readers::gmon {
namespace {

Profile read_gmon_files(std::initializer_list<std::string> names, bool one_run) {
  std::vector<Input> files;
  for (const std::string& name : names) {
    files.push_back(Input::open("data/gmon/" + name));
  }
  return gmon_format.read({.files = files, .options = {.one_run = one_run}});
}

std::int64_t gmon_calls_of(const Profile& profile, std::string_view symbol) {
  const auto found = std::ranges::find(profile.functions, profile.strings.find(symbol), &Function::symbol);
  return profile.summed_calls().at(static_cast<std::size_t>(found - profile.functions.begin()));
}

TEST(Gmon, CountsWhatAChildInheritedOnce) {
  const Profile profile = read_gmon_files({"forks/gmon.child", "forks/gmon.parent"}, true);
  EXPECT_EQ(profile.runs.size(), 1U);
  EXPECT_EQ(gmon_calls_of(profile, "setup"), 100);
  EXPECT_EQ(gmon_calls_of(profile, "child_work"), 200);
  EXPECT_EQ(gmon_calls_of(profile, "parent_work"), 200);
  EXPECT_NEAR(sum(profile.summed_self(0)), 1.15, 1e-9);
  EXPECT_THAT(profile.warnings, testing::ElementsAre(testing::HasSubstr("forked child")));
}

TEST(Gmon, CountsEverySiblingAndEveryRepetition) {
  const Profile siblings =
      read_gmon_files({"forks/gmon.child", "forks/gmon.child", "forks/gmon.parent"}, true);
  EXPECT_EQ(gmon_calls_of(siblings, "setup"), 100);
  EXPECT_EQ(gmon_calls_of(siblings, "child_work"), 400);
  EXPECT_EQ(gmon_calls_of(read_gmon_files({"forks/gmon.parent", "forks/gmon.parent"}, true), "setup"), 200);
}

TEST(Gmon, KeepsRunsApartUnlessTheyAreOne) {
  for (const bool one_run : {false, true}) {
    const Profile profile =
        read_gmon_files({"three-runs/gmon.out.24648", "three-runs/gmon.out.24660"}, one_run);
    EXPECT_EQ(profile.runs.size(), one_run ? 1U : 2U);
    EXPECT_EQ(gmon_calls_of(profile, "fib"), 2 * 150049);
    EXPECT_DOUBLE_EQ(profile.metrics.front().sample_cost, 0.01);
    EXPECT_TRUE(profile.calls_exact);
  }
}

TEST(Gmon, ThreadsMakeCallsInexact) {
  EXPECT_FALSE(read_gmon_files({"threads/gmon.out"}, false).calls_exact);
}

TEST(Gmon, BinsFollowTheRuntimesArithmetic) {
  const Histogram histogram{.low = 0x1000, .high = 0x1000 + 0x15d8, .bin_count = 1400};
  constexpr std::uint64_t scale = 32814;
  for (std::uint64_t offset = 0; offset < 0x15d8; ++offset) {
    const auto bin = static_cast<std::uint32_t>(offset / 2 * scale / 65536);
    ASSERT_LE(histogram.bin_start(bin), histogram.low + offset);
    ASSERT_GT(histogram.bin_start(bin + 1), histogram.low + offset);
  }
  EXPECT_EQ((Histogram{.low = 0, .high = 3'000'000, .bin_count = 1000}.bin_start(999)), 2'997'000U);
}

TEST(Gmon, DoesNotTakeOtherFilesForItsOwn) {
  for (const std::string& content :
       {std::string(), std::string("gmon.out is written at exit"), std::string(5000, '\0'),
        std::string(5000, 'x'), std::string(Input::open("data/gmon/clones/app").content()),
        std::string(Input::open("data/stacks/cpu.pb.gz").content())}) {
    EXPECT_FALSE(gmon_format.sniff(content));
  }
}

}  // namespace
}  // namespace profgate::readers::gmon
