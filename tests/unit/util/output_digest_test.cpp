#include "profgate/util/output_digest.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

namespace profgate::output_digest_test {

std::uint64_t digest_of(std::string_view text, std::size_t piece = std::string_view::npos) {
  OutputDigest digest({"/src/old", "/tmp/checkout"});
  for (; !text.empty(); text.remove_prefix(std::min(piece, text.size()))) {
    digest.add(text.substr(0, piece));
  }
  return digest.finish();
}

using Pairs = std::vector<std::pair<std::string_view, std::string_view>>;

TEST(OutputDigest, LeavesOutWhatDiffersBetweenEqualRuns) {
  for (const auto& [one, other] : Pairs{
           {"done in 1.25 s", "done in 980ms"},
           {"BM_sort     1204 ns", "BM_sort       96 ns"},
           {"took 12", "took 3 seconds"},
           {"real\t0m1.204s", "real\t0m0.096s"},
           {"Time (ms): 12.5", "Time (ms): 3"},
           {R"({"elapsed_ms": 1.2e+03})", R"({"elapsed_ms": 96})"},
           {"80.5 MB/s", "1.2 GB/s"},
           {"1,200 records per second", "9,800 records per second"},
           {"[2024-05-17T09:30:01.25Z] start", "[2024-05-18T23:01:59.99Z] start"},
           {"Fri May 17 09:30:01 2024", "Sat Jun  1 19:00:00 2024"},
           {"at 0x7f1e0fcbe010", "at 0x55d0c0a011c9"},
           {"read /src/old/input.txt", "read /tmp/checkout/input.txt"},
       }) {
    EXPECT_EQ(digest_of(one), digest_of(other)) << one;
  }
}

TEST(OutputDigest, KeepsEverythingElse) {
  for (const auto& [one, other] : Pairs{
           {"processed 1500 records", "processed 10000 records"},
           {"1500 steps in 3 ms", "10000 steps in 3 ms"},
           {"time: 3, sum 17", "time: 3, sum 18"},
           {"repeated 3 times 5", "repeated 3 times 6"},
           {"0.125", "0.25"},
           {"a\nb\n", "b\na\n"},
           {"", "error\n"},
       }) {
    EXPECT_NE(digest_of(one), digest_of(other)) << one;
  }
}

TEST(OutputDigest, DoesNotDependOnHowTheTextArrives) {
  const std::string text = "first in 12 ms\n" + std::string(200'000, 'x') + " 3 s\nlast 4 ms";
  for (const std::size_t piece : {1U, 7U, 4096U, 65536U}) {
    EXPECT_EQ(digest_of(text, piece), digest_of(text)) << piece;
  }
}

TEST(OutputDigest, StillCountsTheLinesOfLargeOutput) {
  const std::string large(5'000'000, 'x');
  EXPECT_NE(digest_of(large + "\n"), digest_of(large + "\n\n"));
}

}  // namespace profgate::output_digest_test
