#include "profgate/readers/load.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/output_file.hpp"

namespace profgate {
namespace {

class SnapshotFolder : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  void save(const std::string& file, const Provenance& provenance) const {
    Evidence evidence = load_evidence("data/gprof-text/brief.txt");
    evidence.provenance = provenance;
    write_file(folder / file, encode_workloads({&evidence, 1}));
  }

  void expect_refusal(const std::string& cure) const {
    EXPECT_THAT([&] { return load_evidence(folder); },
                testing::Throws<Error>(testing::Property(&Error::cure, testing::HasSubstr(cure))));
  }

  std::filesystem::path folder = testing::TempDir() + "profgate-snapshots-" + std::to_string(::getpid());
};

TEST_F(SnapshotFolder, HoldsRepeatedRunsButNotCopies) {
  save("a", {.workload = "ingest", .recorded_at = 1});
  save("b", {.workload = "ingest", .recorded_at = 2});
  save("copy-of-b", {.workload = "ingest", .recorded_at = 2});
  const Evidence evidence = load_evidence(folder);
  EXPECT_EQ(evidence.provenance.workload, "ingest");
  EXPECT_EQ(evidence.profiles.at(0).runs.size(), 2U);
}

TEST_F(SnapshotFolder, RefusesSeveralWorkloads) {
  save("a", {.workload = "ingest"});
  save("b", {.workload = "query"});
  expect_refusal("--each");
}

TEST_F(SnapshotFolder, RefusesSeveralCommits) {
  save("a", {.commit = "1111111"});
  save("b", {.commit = "2222222"});
  expect_refusal("remove the old ones");
}

}  // namespace
}  // namespace profgate
