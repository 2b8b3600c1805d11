#include <gtest/gtest.h>

#include "profgate/record/run_context.hpp"
#include "profgate/record/sequential.hpp"

namespace profgate {
namespace {

TEST(SequentialTest, SpendsNoMoreThanTheWholeErrorRate) {
  double spent = final_error_share;
  for (std::size_t pairs = 1; pairs <= most_pairs; ++pairs) {
    spent += error_share_after(pairs);
  }
  EXPECT_NEAR(spent, 1, 1e-12);
}

TEST(ShellWords, NeedsNoShellForAPathWithPlainArguments) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases = {
      {"./app", {"./app"}},
      {" build/app\t-n=3  x ", {"build/app", "-n=3", "x"}},
      {"'/my dir/app' '' a'$b *'c", {"/my dir/app", "", "a$b *c"}},
      {R"(./app "x y" 'it'"'"'s')", {"./app", "x y", "it's"}},
  };
  for (const auto& [line, words] : cases) {
    EXPECT_EQ(shell_words(line), words);
  }
}

TEST(ShellWords, LeavesAllElseToTheShell) {
  for (const char* line : {"", "exit 3", "A=b/c ./app", "./app *.txt", "./app < in", "./app 'open",
                           "./a\n./b", "./app \"$N y\"", "./app \"open", "~/app", "./app $N"}) {
    EXPECT_EQ(shell_words(line), (std::vector<std::string>{"/bin/sh", "-c", line}));
  }
}

TEST(Launcher, KeepsOurOwnMemoryOutOfThePeak) {
  Launcher launcher;
  const double before = launcher.run({.words = {"true"}}).status.peak_bytes;
  const std::string ballast(std::size_t{64} << 20U, 'x');
  EXPECT_LT(launcher.run({.words = {"true"}}).status.peak_bytes,
            before + static_cast<double>(ballast.size()) / 4);
  EXPECT_GE(run_process({.words = {"true"}}).status.peak_bytes, static_cast<double>(ballast.size()));
}

}  // namespace
}  // namespace profgate
