// Makes one result of several: the workloads of one comparison, the shards of a suite, or saved results.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "profgate/report/result.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

void append_unseen(std::vector<std::string>& all, const std::vector<std::string>& more) {
  std::set<std::string> seen(all.begin(), all.end());
  std::ranges::copy_if(more, std::back_inserter(all),
                       [&](const std::string& text) { return seen.insert(text).second; });
}

/// Build settings first, then functions before totals, exact figures before noisy ones, then the largest
/// share of the program.
auto importance(const Finding& finding) {
  return std::tuple(finding.status, finding.build_settings.empty(), finding.function.empty(),
                    finding.interval.has_value(), -std::abs(finding.impact.value_or(0)));
}

/// Sorts them, and lists under the worst those that blame the same source function or build settings in other
/// workloads.
std::vector<Finding> one_for_each_cause(std::vector<Finding> findings) {
  for (std::size_t i = findings.size(); i-- > 0;) {
    std::ranges::move(std::exchange(findings[i].also, {}), std::back_inserter(findings));
  }
  std::ranges::stable_sort(findings, {}, importance);
  using Cause = std::tuple<Status, std::string, std::string, std::string, std::string>;
  std::map<std::pair<Cause, std::string>, std::size_t> times_in_workload;
  std::map<std::pair<Cause, std::size_t>, std::size_t> places;
  std::vector<Finding> causes;
  for (Finding& finding : findings) {
    std::size_t place = causes.size();
    if (!finding.function.empty() || !finding.build_settings.empty()) {
      const Cause cause{finding.status, finding.rule, finding.event,
                        plain_name(finding.function) + finding.build_settings, finding.location.file};
      place =
          places.try_emplace({cause, times_in_workload[{cause, finding.workload}]++}, place).first->second;
    }
    (place == causes.size() ? causes : causes[place].also).push_back(std::move(finding));
  }
  return causes;
}

/// How often each shard of a suite is there, by its index. The key is the suite's first shard.
std::map<Shard, std::map<std::uint32_t, std::size_t>> count_shards(const std::vector<Shard>& shards) {
  std::map<Shard, std::map<std::uint32_t, std::size_t>> suites;
  for (const Shard& shard : shards) {
    ++suites[{1, shard.count, shard.suite_size}][shard.index];
  }
  return suites;
}

void drop_whole_suites(std::vector<Shard>& shards) {
  const auto suites = count_shards(shards);
  std::set<Shard> whole;
  for (const auto& [suite, times] : suites) {
    if (times.size() == suite.count && std::ranges::all_of(times, [](auto one) { return one.second == 1; })) {
      whole.insert(suite);
    }
  }
  std::erase_if(shards, [&](const Shard& one) { return whole.contains({1, one.count, one.suite_size}); });
  std::ranges::sort(shards);
}

void require_one_comparison(const std::vector<Result>& parts) {
  for (const auto side : {&WorkloadResult::base, &WorkloadResult::candidate}) {
    std::set<std::string> commits;
    for (const Result& part : parts) {
      if (!part.shards.empty() && !part.workloads.empty()) {
        commits.insert((part.workloads.front().*side).commit);
      }
    }
    commits.erase("");
    if (commits.size() > 1) {
      throw Error(fmt::format("these shards measured different commits, {} and {}", excerpt(*commits.begin()),
                              excerpt(*commits.rbegin())),
                  "run every shard again, against the same baseline");
    }
  }
}

std::vector<Finding> idle_in_every_shard(const std::vector<Result>& parts) {
  const auto key = [](const Finding& idle) { return std::pair(idle.rule, idle.rule_location.line); };
  std::optional<std::vector<Finding>> common;
  for (const Result& part : parts) {
    if (part.shards.empty() && part.idle_rules.empty()) {
      continue;
    }
    std::set<std::pair<std::string, std::uint32_t>> here;
    std::ranges::transform(part.idle_rules, std::inserter(here, here.end()), key);
    std::erase_if(common ? *common : common.emplace(part.idle_rules),
                  [&](const Finding& idle) { return !here.contains(key(idle)); });
  }
  return common.value_or(std::vector<Finding>());
}

}  // namespace

Result merge_results(std::vector<Result> parts) {
  require_one_comparison(parts);
  Result whole{.idle_rules = idle_in_every_shard(parts)};
  std::vector<std::string> rules;
  std::vector<std::string> commands;
  for (Result& part : parts) {
    whole.verdict = std::max(whole.verdict, part.verdict);
    whole.fails_build = whole.fails_build || part.fails_build;
    std::ranges::move(part.findings, std::back_inserter(whole.findings));
    std::ranges::move(part.workloads, std::back_inserter(whole.workloads));
    std::ranges::move(part.new_workloads, std::back_inserter(whole.new_workloads));
    std::ranges::move(part.removed_workloads, std::back_inserter(whole.removed_workloads));
    std::ranges::copy(part.shards, std::back_inserter(whole.shards));
    std::ranges::move(part.warnings, std::back_inserter(whole.warnings));
    append_unseen(whole.rule_changes, part.rule_changes);
    append_unseen(rules, {part.rules});
    append_unseen(commands, {part.reproduce});
  }
  append_unseen(whole.warnings, std::exchange(whole.warnings, {}));
  drop_whole_suites(whole.shards);
  if (whole.shards.empty()) {
    if (std::ranges::count(whole.idle_rules, Status::fail, &Finding::status) > 0) {
      whole.verdict = Verdict::fail;
      whole.fails_build = true;
    }
    std::ranges::move(std::exchange(whole.idle_rules, {}), std::back_inserter(whole.findings));
  }
  whole.findings = one_for_each_cause(std::move(whole.findings));
  std::erase(rules, "");
  std::erase(commands, "");
  whole.rules = join(rules, ", ");
  whole.reproduce = join(commands, "; ");
  return whole;
}

void require_shards(const Result& result, bool may_lack) {
  constexpr std::size_t most_named = 10;
  const auto suites = count_shards(result.shards);
  for (const auto& [suite, times] : suites) {
    std::vector<std::string> missing;
    for (std::uint32_t index = 1; index <= suite.count && missing.size() < most_named; ++index) {
      if (!times.contains(index)) {
        missing.push_back(fmt::format("{}/{}", index, suite.count));
      }
    }
    const auto twice = std::ranges::find_if(times, [](auto one) { return one.second > 1; });
    if (twice != times.end()) {
      throw Error(fmt::format("shard {}/{} was given more than once", twice->first, suite.count),
                  "give one result for each shard; merge the shards of each suite on their own first");
    }
    if (!missing.empty() && !may_lack) {
      throw Error(
          fmt::format("there is no result for shard {}{}", join(missing, ", "),
                      suite.count - times.size() > missing.size() ? " and more" : ""),
          suites.size() > 1
              ? "these shards do not list the same suite; run them all on one commit, with one command"
              : "see why its job left none; --partial renders the shards that are there");
    }
  }
}

}  // namespace profgate
