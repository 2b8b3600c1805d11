#include "profgate/util/command.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace profgate {
namespace {

TEST(WithoutShell, TakesOverWhatTheShellWouldOnlyPassOn) {
  const ProcessRequest plain = without_shell(
      {.words = {"sh", "-c", R"(cd build && SIZE=3 ./bench "a b" --filter=BM_* [fast] '{1,2}' >/dev/null)"}});
  EXPECT_THAT(plain.words, testing::ElementsAre("./bench", "a b", "--filter=BM_*", "[fast]", "{1,2}"));
  EXPECT_EQ(plain.folder, "build");
  EXPECT_THAT(plain.environment, testing::ElementsAre("SIZE=3"));
}

TEST(WithoutShell, KeepsAShellThatWouldExpandSomething) {
  for (const char* line :
       {"./bench in{1,2}.txt", "./bench --size={1..3}", "./bench *.txt", R"(./bench "$N")", "./bench 'a"}) {
    EXPECT_THAT(without_shell({.words = {"bash", "-c", line}}).words,
                testing::ElementsAre("bash", "-c", line));
  }
}

}  // namespace
}  // namespace profgate
