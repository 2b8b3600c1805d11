// Decides what may be deleted from a store. A base file never may: another clone could be adding a run that
// needs it, and git would merge the two without a word.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "profgate/history/commits.hpp"
#include "profgate/history/store.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace history {
namespace {

bool has_noisy_figures(const Evidence& evidence) {
  return !evidence.usage.empty() || std::ranges::any_of(evidence.profiles, [](const Profile& profile) {
    return profile.metrics.front().kind != MetricKind::exact;
  });
}

/// The identities of the runs that show each workload's pinned level.
std::set<std::uint64_t> pinned_runs(std::span<const StoredRun> runs, const PinFinder& pins) {
  std::map<std::string, std::vector<const StoredRun*>> workloads;
  for (const StoredRun& run : runs) {
    if (is_in_trend(run, pins)) {
      workloads[run.label.workload].push_back(&run);
    }
  }
  std::set<std::uint64_t> pinned;
  for (const auto& [name, own] : workloads) {
    std::vector<RunLabel> labels(own.size());
    std::ranges::transform(own, labels.begin(), &StoredRun::label);
    if (const auto pin = pins.find(labels)) {
      const std::size_t width =
          has_noisy_figures(load_stored_run(*own[pin->run])) ? constants::level_runs : 1;
      for (std::size_t i = pin->run; i < std::min(own.size(), pin->run + width); ++i) {
        pinned.insert(own[i]->identity);
      }
    }
  }
  return pinned;
}

}  // namespace
}  // namespace history

std::vector<std::string> expired_files(const StoreListing& listing, const Retention& retention) {
  const auto pinned = history::pinned_runs(listing.runs, PinFinder(retention.since));
  if (!retention.since.empty() && pinned.empty() && !listing.runs.empty()) {
    throw Error("cannot tell which run the pin " + excerpt(retention.since) + " names, so nothing is deleted",
                "prune in a checkout that has that reference, or give --since its commit or date");
  }
  std::map<std::tuple<std::string, std::string, bool>, std::size_t> newer;
  std::set<std::uint64_t> expired;
  for (std::size_t i = listing.runs.size(); i-- > 0;) {
    const StoredRun& run = listing.runs[i];
    if (newer[{run.label.workload, run.label.machine, run.is_on_side_branch}]++ >= retention.keep &&
        run.label.tags.empty() && !pinned.contains(run.identity) &&
        (!retention.before || run.label.date < retention.before)) {
      expired.insert(run.identity);
    }
  }
  std::vector<std::string> paths = listing.debris;
  for (const auto* runs : {&listing.runs, &listing.copies}) {
    for (const StoredRun& run : *runs) {
      if (expired.contains(run.identity)) {
        paths.push_back(run.path);
      }
    }
  }
  return paths;
}

}  // namespace profgate
