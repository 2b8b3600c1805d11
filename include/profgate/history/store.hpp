// A folder of runs: STORE/WORKLOAD/MACHINE/DATE-COMMIT-HASH.run. A file is never changed, and only a run's
// own file is ever deleted, so no order of adding, pruning and merging takes away what another run needs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/evidence.hpp"

namespace profgate {

inline constexpr std::string_view default_workload = "default";

/// What a run is filed under. Empty text means unknown.
struct RunLabel {
  std::string workload;
  std::string machine;
  std::string cpu;
  std::string compiler;
  std::string commit;
  std::optional<std::int64_t> date;  ///< Seconds since 1970.
  std::vector<std::string> tags;
  std::string build;  ///< The shell command that built the program.

  // From git, where it knew the commit.
  /// The commit's date, raised where need be to lie after that of each ancestor.
  std::optional<std::int64_t> graph_date;
  std::string sole_parent;  ///< Empty for a merge.
};

/// The run that creep is measured from.
struct Pin {
  std::size_t run = 0;
  bool is_exact = true;  ///< False if it stands in for a commit or a day that has no run.
};

/// The compiler that the recording or any of its profiles names; empty if none does.
[[nodiscard]] std::string compiler_of(const Evidence& evidence);

struct StoredRun {
  RunLabel label;
  std::string path;
  std::uint64_t bytes = 0;
  std::uint64_t sequence = 0;  ///< Orders the runs of one second.
  std::uint64_t identity = 0;  ///< A hash of the measurements and the label, without tags.
  std::string base_path;       ///< The shared file that it is a difference from; empty if it stands alone.
  bool is_on_side_branch = false;  ///< See follow_commit_graph.
};

struct DamagedRun {
  std::string path;
  std::string message;  ///< Names the file.
};

struct StoreListing {
  std::vector<StoredRun> runs;    ///< By workload, then by date, which each has.
  std::vector<StoredRun> copies;  ///< Further files with the identity of one of `runs`, which has their tags.
  std::vector<DamagedRun> damaged;
  std::vector<std::string> debris;  ///< Half-written files, of jobs that were killed long ago.
};

/// Checks every file's checksum. Throws only if `store` is not a readable folder.
[[nodiscard]] StoreListing list_store(const std::string& store);

struct AddedRun {
  std::string path;
  bool is_new = false;
};

/// Stores the evidence, unless the store has it already; a large run loses its line costs. Without a date,
/// the run is dated now. Throws if the evidence cannot be trusted.
AddedRun add_to_store(const std::string& store, Evidence evidence, RunLabel label);

/// For adding many runs: it looks into each workload's folder only once.
class StoreWriter {
 public:
  explicit StoreWriter(std::string store) : store_(std::move(store)) {}

  /// As add_to_store.
  AddedRun add(Evidence evidence, RunLabel label);

 private:
  std::vector<std::string> files_starting(const std::string& workload, const std::string& prefix);

  std::string store_;
  std::map<std::string, std::multimap<std::string, std::string>> files_;  ///< By folder, then by name.
};

/// Throws if the run or its base file is damaged.
[[nodiscard]] Evidence load_stored_run(const StoredRun& run);
/// Adds it as further runs, unless it counted a benchmark over another number of iterations.
void add_stored_run(Evidence& into, const StoredRun& run);

struct Retention {
  std::size_t keep = 0;                ///< The newest runs of each workload and machine that always stay.
  std::optional<std::int64_t> before;  ///< If set, only older runs go.
  std::string since;                   ///< The pin, as in TrendPolicy; its runs stay.
};

/// The debris, and the runs that `retention` lets go. Tagged runs and damaged files are never among them.
[[nodiscard]] std::vector<std::string> expired_files(const StoreListing& listing, const Retention& retention);

/// True if `given` is the commit, or one of them abbreviates the other.
[[nodiscard]] bool names_commit(std::string_view given, std::string_view commit);
/// By its commit, or by one of its tags.
[[nodiscard]] bool is_named(const RunLabel& label, const std::string& name);

}  // namespace profgate
