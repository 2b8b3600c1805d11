#include "profgate/util/process.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

namespace profgate {
namespace {

TEST(Process, SaysHowItEnded) {
  const std::vector<std::pair<ProcessRequest, std::string>> cases = {
      {{.words = {"true"}}, "exited with status 0"},
      {{.words = {"sh", "-c", "exit 127"}}, "exited with status 127"},
      {{.words = {"sh", "-c", "kill -KILL $$"}}, "was killed by signal 9 (Killed)"},
      {{.words = {"sleep", "600"}, .timeout_seconds = 0.05}, "timed out"},
      {{.words = {"./no-such-program"}}, "could not be started: No such file or directory"},
      {{.words = {"true"}, .folder = "no-such-folder"}, "could not be started: No such file or directory"},
  };
  for (const auto& [request, ending] : cases) {
    EXPECT_EQ(run_process(request).describe_ending(), ending);
  }
}

TEST(Process, TakesAFolderAndChangesToTheEnvironment) {
  const auto result = run_process({.words = {"sh", "-c", "echo $(pwd) $A ${HOME-unset}; echo aside >&2; cat"},
                                   .folder = "/",
                                   .environment = {"A=b=c", "HOME"},
                                   .capture = true});
  EXPECT_EQ(result.output, "/ b=c unset\n");
  EXPECT_EQ(result.log, "aside\n");
}

TEST(Process, KeepsOnlyTheTailOfALongLog) {
  const auto result = run_process({.words = {"seq", "100000"}});
  EXPECT_THAT(result.log, testing::AllOf(testing::EndsWith("\n100000\n"), testing::SizeIs(4096)));
  EXPECT_THAT(capture_output({"seq", "100000"}), testing::Optional(testing::SizeIs(588894)));
  EXPECT_EQ(capture_output({"false"}), std::nullopt);
}

TEST(Process, NoticesAThreadThatCameAndWentBetweenTwoSamples) {
  const auto threaded_programs = [](const std::string& middle) {
    const std::string script = "import threading, time; time.sleep(0.15); " + middle + "; time.sleep(0.1)";
    const auto result = run_process({.words = {"/usr/bin/python3", "-c", script}, .measured = true});
    EXPECT_TRUE(result.succeeded()) << result.log;
    return result.threaded_programs;
  };
  EXPECT_THAT(threaded_programs("threading.Thread().start()"), testing::SizeIs(1));
  EXPECT_THAT(threaded_programs("sum(range(3000000))"), testing::IsEmpty());
}

TEST(Process, LeavesNoDescendantBehind) {
  for (const char* script : {"sleep 600 & echo $!", "setsid sleep 600 & echo $!; wait"}) {
    const auto result = run_process({.words = {"sh", "-c", script}, .timeout_seconds = 1, .capture = true});
    EXPECT_EQ(::kill(std::stoi(result.output), 0), -1) << script;
    EXPECT_EQ(result.status.left_running, result.succeeded());
  }
}

}  // namespace
}  // namespace profgate
