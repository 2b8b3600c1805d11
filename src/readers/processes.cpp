#include "readers/processes.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "profgate/model/combine.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"

namespace profgate::readers {
namespace {

/// What a process spent its cost on.
class Job {
 public:
  explicit Job(const Profile& profile) {
    if (profile.metrics.empty()) {
      return;
    }
    const Column self = profile.summed_self(0);
    const double total = sum(self);
    const bool is_exact = profile.metrics.front().kind == MetricKind::exact;
    least_telling_share_ =
        total > 0 ? constants::least_job_samples * profile.metrics.front().sample_cost / total : 0;
    for (FunctionId id = 0; id < self.size(); ++id) {
      const auto symbol = profile.symbol(id);
      // An address that stands for a name may change from run to run.
      if (self[id] > 0 && total > 0 && !symbol.starts_with("0x")) {
        shares_[symbol] += self[id] / total;
        note_forking(symbol, is_exact ? self[id] : 0);
      }
    }
  }

  /// A forked child inherits its parent's counts, so the two may be much alike. But the parent went on to
  /// fork again, or to wait.
  [[nodiscard]] std::pair<double, bool> place_in_family() const {
    return {fork_cost_, fork_cost_ > 0 && waits_};
  }

  [[nodiscard]] bool is_like(const Job& other) const {
    return std::max(share_foreign_to(other), other.share_foreign_to(*this)) <= constants::most_foreign_share;
  }

 private:
  void note_forking(std::string_view symbol, double cost) {
    symbol = symbol.substr(0, symbol.find('@'));
    if (symbol == "fork" || symbol == "_Fork" || symbol == "__libc_fork") {
      fork_cost_ += cost;
    }
    waits_ = waits_ || symbol == "wait4" || symbol == "waitpid" || symbol == "waitid" || symbol == "wait";
  }

  /// The share of its cost that is in functions which `other` hardly runs.
  [[nodiscard]] double share_foreign_to(const Job& other) const {
    double foreign = 0;
    for (const auto& [symbol, share] : shares_) {
      const auto same = other.shares_.find(symbol);
      const double there = same == other.shares_.end() ? 0 : same->second;
      const bool is_telling = share >= std::max(least_telling_share_, other.least_telling_share_);
      foreign += is_telling && share > constants::negligible_ratio * there ? share : 0;
    }
    return foreign;
  }

  boost::unordered_flat_map<std::string_view, double, std::hash<std::string_view>> shares_;
  double least_telling_share_ = 0;
  double fork_cost_ = 0;
  bool waits_ = false;
};

/// The processes that did one job, in order.
using Peers = std::vector<std::size_t>;

std::vector<Peers> group_by_job(std::span<const Profile> processes,
                                std::span<const std::string_view> commands) {
  constexpr std::size_t most_compared = 64;
  std::vector<Peers> groups;
  std::map<std::pair<std::string_view, std::pair<double, bool>>, std::vector<std::pair<Job, std::size_t>>>
      known;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    Job job(processes[i]);
    auto& jobs = known[{commands[i], job.place_in_family()}];
    const auto compared = first_items(jobs, most_compared);
    const auto same = std::ranges::find_if(compared, [&](const auto& one) { return one.first.is_like(job); });
    if (same == compared.end()) {
      jobs.emplace_back(std::move(job), groups.size());
      groups.push_back({i});
    } else {
      groups[same->second].push_back(i);
    }
  }
  return groups;
}

bool splits_a_command(std::span<const Peers> groups, std::span<const std::string_view> commands) {
  std::map<std::string_view, std::size_t> jobs;
  return std::ranges::any_of(groups, [&](const Peers& peers) { return ++jobs[commands[peers.front()]] > 1; });
}

}  // namespace

Profile combine_processes(std::vector<Profile> processes, const ReadOptions& options,
                          std::vector<std::string_view> commands) {
  commands.resize(processes.size());
  std::vector<Peers> groups;
  if (options.one_run || processes.size() == 1) {
    Peers& all = groups.emplace_back(processes.size());
    std::iota(all.begin(), all.end(), 0);
  } else {
    groups = group_by_job(processes, commands);
  }
  std::size_t run_count = options.one_run ? 1 : 0;
  for (const Peers& peers : groups) {
    run_count = std::gcd(run_count, peers.size());
  }
  const bool is_inferred = splits_a_command(groups, commands);
  std::vector<std::optional<Profile>> runs(run_count);
  for (const Peers& peers : groups) {
    for (std::size_t i = 0; i < peers.size(); ++i) {
      Profile& profile = processes[peers[i]];
      if (auto& run = runs[i * run_count / peers.size()]) {
        add_part(*run, std::move(profile));
      } else {
        run = std::move(profile);
      }
    }
  }
  Profile whole = std::move(runs.front()).value();
  for (auto& run : std::span(runs).subspan(1)) {
    add_runs(whole, std::move(run).value());
  }
  if (is_inferred) {
    whole.warn(fmt::format(
        "These {} profiles did different jobs, so they were added up as the processes of {}. If they are "
        "separate workloads, give each a folder and use `--each`.",
        processes.size(), count_of(static_cast<double>(run_count), "run")));
  }
  return whole;
}

}  // namespace profgate::readers
