// Runs each fuzz target on its seeds, and on the inputs that once showed a fault.
#include <gtest/gtest.h>

#include <algorithm>

#include "fuzz/fixtures.hpp"
#include "fuzz/targets.hpp"

namespace profgate::fuzz {
namespace {

TEST(FuzzTargets, EachAcceptsSomeInputThatItStartsFrom) {
  for (const Target& target : targets()) {
    SCOPED_TRACE(target.name);
    const auto is_accepted = [&](const std::string& input) { return try_input(target, input); };
    EXPECT_TRUE(std::ranges::any_of(target.seeds(), is_accepted) ||
                std::ranges::any_of(kept_cases(target), is_accepted));
  }
}

TEST(FuzzTargets, KeptCasesShowNoFault) {
  const auto paths = paths_under("data/fuzz");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const auto target = std::ranges::find_if(targets(), [&](const Target& each) {
      return path.starts_with("data/fuzz/" + std::string(each.name) + "/");
    });
    if (!path.ends_with("README.md")) {
      ASSERT_NE(target, targets().end());
      EXPECT_NO_THROW(try_input(*target, content_of(path)));
    }
  }
}

}  // namespace
}  // namespace profgate::fuzz
