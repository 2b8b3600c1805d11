#include "profgate/history/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "profgate/history/commits.hpp"
#include "profgate/history/store.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace history {
namespace {

/// Keeps the runs that are `wanted`, unless that is none of them.
void prefer(std::vector<StoredRun>& runs, const auto& wanted) {
  if (std::ranges::any_of(runs, wanted, &StoredRun::label)) {
    std::erase_if(runs, [&](const StoredRun& run) { return !wanted(run.label); });
  }
}

bool all_share(const std::vector<StoredRun>& runs, std::string RunLabel::* field) {
  return std::ranges::all_of(runs,
                             [&](const StoredRun& run) { return run.label.*field == runs[0].label.*field; });
}

}  // namespace
}  // namespace history

std::string stored_name(const StoreListing& listing, const std::string& given) {
  const bool is_stored =
      std::ranges::any_of(listing.runs, [&](const StoredRun& run) { return is_named(run.label, given); });
  const auto commit = is_stored ? std::nullopt : find_commit(given);
  return commit ? commit->hash : given;
}

Evidence load_stored_baseline(const std::string& store, const StoreListing& listing,
                              const std::string& commit, const Evidence& candidate) {
  using namespace history;
  const std::string& workload = candidate.provenance.workload;
  std::vector<StoredRun> runs;
  std::ranges::copy_if(listing.runs, std::back_inserter(runs), [&](const StoredRun& run) {
    return (workload.empty() || run.label.workload == workload) && is_named(run.label, commit);
  });
  if (runs.empty()) {
    throw Error(fmt::format("{} has no run of commit {}{}", store, excerpt(commit),
                            workload.empty() ? "" : " for the workload " + excerpt(workload)),
                listing.damaged.empty() ? "'profgate history list' shows what it has"
                                        : listing.damaged.back().message);
  }
  prefer(runs, [&](const RunLabel& label) { return label.commit == commit; });
  if (!std::ranges::all_of(runs, [&](const StoredRun& run) {
        return run.label.commit == runs[0].label.commit ||
               names_commit(run.label.commit, runs[0].label.commit);
      })) {
    throw Error(fmt::format("{} names several commits in {}", excerpt(commit), store),
                "give more of the hash");
  }
  prefer(runs, [](const RunLabel& label) { return label.workload == default_workload; });
  if (!all_share(runs, &RunLabel::workload)) {
    throw Error(fmt::format("{} has several workloads at commit {}", store, excerpt(commit)),
                "choose one with --name");
  }

  const std::string compiler = compiler_of(candidate);
  prefer(runs, [&](const RunLabel& label) { return label.compiler == compiler; });
  prefer(runs, [&](const RunLabel& label) { return label.cpu == candidate.provenance.cpu; });
  const RunLabel newest = runs.back().label;
  prefer(runs, [&](const RunLabel& label) {
    return label.machine == newest.machine && label.cpu == newest.cpu && label.compiler == newest.compiler;
  });

  Evidence baseline = load_stored_run(runs.front());
  for (std::size_t i = 1; i < runs.size(); ++i) {
    add_stored_run(baseline, runs[i]);
  }
  baseline.source = store;
  for (const DamagedRun& damaged : listing.damaged) {
    baseline.warnings.push_back(damaged.message);
  }
  return baseline;
}

}  // namespace profgate
