#include "cli/stored_baselines.hpp"

#include <algorithm>
#include <set>

#include "profgate/history/baseline.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

/// One store may hold the suites of several programs.
std::string suite_key(const Provenance& provenance) {
  return provenance.harness.empty()
             ? ""
             : provenance.harness + '\n' +
                   std::string(provenance.command.empty() ? "" : base_name(provenance.command.front()));
}

}  // namespace

void add_stored_baselines(std::vector<Workload>& workloads, const std::string& store, const std::string& base,
                          bool each) {
  const StoreListing listing = list_store(store);
  const std::string commit = stored_name(listing, base);
  std::set<std::string> stored;
  for (const StoredRun& run : listing.runs) {
    if (is_named(run.label, commit)) {
      stored.insert(run.label.workload);
    }
  }
  const auto is_stored = [&](const Workload& one) {
    return stored.contains(one.candidate.provenance.workload);
  };
  const bool is_many =
      each || workloads.size() > 1 || !workloads.front().candidate.provenance.harness.empty();
  // A damaged file may be the very run that is missing.
  const bool may_be_new = is_many && listing.damaged.empty() && std::ranges::any_of(workloads, is_stored);
  std::set<std::pair<std::string, Shard>> parts;
  for (Workload& workload : workloads) {
    if (!may_be_new || is_stored(workload)) {
      workload.base = load_stored_baseline(store, listing, commit, workload.candidate);
    }
    parts.emplace(suite_key(workload.candidate.provenance), workload.candidate.provenance.shard);
  }
  for (const Workload& workload : workloads) {
    stored.erase(workload.candidate.provenance.workload);
  }
  Evidence wanted{.provenance = workloads.front().candidate.provenance};
  for (const std::string& name : is_many ? stored : std::set<std::string>()) {
    wanted.provenance.workload = name;
    Evidence removed = load_stored_baseline(store, listing, commit, wanted);
    if (std::ranges::any_of(parts, [&](const auto& part) {
          return part.first == suite_key(removed.provenance) && part.second.holds(name);
        })) {
      workloads.push_back({.name = name, .base = std::move(removed)});
    }
  }
}

}  // namespace profgate::cli
