#include "profgate/counter/counter.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "profgate/util/temporary_folder.hpp"

namespace profgate::counter {
namespace {

TEST(Counter, MarkersDivideTheCountsIntoRegions) {
  if (!available()) {
    GTEST_SKIP() << "there is no counter for this processor";
  }
  const TemporaryFolder folder;
  const std::string program = folder.path() / "markers";
  ASSERT_TRUE(capture_output({"cc", "-O2", "-pthread", "data/counter/markers.c", "-o", program}));
  using enum Marker::Action;
  const CountedRun run = run_counted(
      {.words = {program}},
      {.markers = {
           {"mark_begin", begin}, {"mark_end", end}, {"mark_pause", pause}, {"mark_resume", resume}}});
  ASSERT_EQ(run.unsupported, "");
  ASSERT_EQ(run.images.size(), 1U);

  std::vector<Cost> regions;
  for (const Part& part : run.images.front().parts) {
    if (part.kind == Part::Kind::region) {
      regions.push_back(part.total);
    }
  }
  const auto allocating = [](unsigned times) { return testing::Field(&Cost::allocations, times); };
  // An empty region holds only the call that ends it. A helper thread's work counts while a region runs.
  EXPECT_THAT(regions, testing::ElementsAre(Cost{.instructions = 1}, allocating(30), allocating(7),
                                            allocating(8), allocating(2000), allocating(3)));
}

}  // namespace
}  // namespace profgate::counter
