#include "history/store/counts.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>

#include "profgate/readers/load.hpp"
#include "profgate/snapshot/snapshot.hpp"

namespace profgate::history {
namespace {

TEST(StoredCounts, ComeBackWholeAgainstAnyBase) {
  const std::vector<std::string> paths{
      "data/gcov/versions/gcc-11", "data/gcov/versions/gcc-12-three-runs", "data/callgrind/plain",
      "data/gprof-text/brief.txt", "data/snapshot/version-1.snapshot",     "data/stacks/work.folded"};
  std::vector<Evidence> runs;
  std::ranges::transform(paths, std::back_inserter(runs),
                         [](const std::string& path) { return load_evidence(path); });
  for (const Evidence& run : runs) {
    for (const Evidence& base : runs) {
      SCOPED_TRACE(run.source + " against " + base.source);
      Evidence rest = copy_evidence(run);
      const std::string counts = take_counts(rest, base);
      Evidence whole = copy_evidence(rest);
      restore_counts(whole, base, counts);
      EXPECT_TRUE(encode_snapshot(whole) == encode_snapshot(run));
    }
  }
}

}  // namespace
}  // namespace profgate::history
