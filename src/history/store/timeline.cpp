// Lines up a workload's stored runs, function by function.
#include "history/timeline.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "history/store/run_file.hpp"
#include "profgate/match/match.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

/// The runs that are unpacked at once.
constexpr std::size_t batch_size = 8;

std::uint64_t function_key(const Profile& profile, FunctionId id) {
  const std::hash<std::string_view> hash;
  return hash_combine(hash_combine(0, hash(profile.symbol(id))), hash(base_name(profile.file(id))));
}

/// Each function's self cost in one run, or in one iteration of a benchmark.
Column mean_costs(const Profile& profile, std::size_t metric) {
  Column costs = profile.summed_self(metric);
  for (double& cost : costs) {
    cost /= static_cast<double>(profile.runs.size()) * static_cast<double>(profile.iterations);
  }
  return costs;
}

struct OpenedRun {
  Evidence evidence;
  std::vector<std::vector<std::uint64_t>> keys;  ///< [profile][function]
  std::string problem;
};

/// Follows the functions of one profiler's main cost.
class FunctionFollower {
 public:
  explicit FunctionFollower(const Policy& policy) : policy_(&policy) {}

  /// The quantity has room for run `index`.
  void add(Quantity& quantity, const std::shared_ptr<const Profile>& profile,
           std::span<const std::uint64_t> keys, std::size_t index) {
    const auto is_known = [&](std::uint64_t key) { return ids_.contains(key); };
    if (previous_profile_ && !std::ranges::all_of(keys, is_known) && has_lost_a_function(keys)) {
      follow_renames(quantity, *profile, keys);
    }
    const Column costs = mean_costs(*profile, 0);
    std::vector<Figures> now(quantity.functions.size());
    for (FunctionId row = 0; row < keys.size(); ++row) {
      const auto [entry, is_new] = ids_.try_emplace(keys[row], now.size());
      if (is_new) {
        quantity.functions.push_back(
            {std::string(profile->symbol(row)), std::string(base_name(profile->file(row)))});
        ignored_.push_back(!policy_->ignore.empty() &&
                           policy_->ignore.matches(NameForms(profile->symbol(row))));
        now.emplace_back();
      }
      now[entry->second] = {keys[row], now[entry->second].cost + costs[row]};
    }
    record(quantity, std::move(now), index, profile->cut_short);
    previous_profile_ = profile;
  }

  /// Of another metric of the profile that was added last.
  [[nodiscard]] double total(std::span<const std::uint64_t> keys, std::size_t metric) const {
    Column costs = mean_costs(*previous_profile_, metric);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      costs[row] = ignored_[ids_.at(keys[row])] ? 0 : costs[row];
    }
    return sum(costs);
  }

 private:
  struct Figures {
    std::uint64_t key = 0;  ///< 0 if the run lacks the function.
    double cost = 0;
  };

  /// A function has no values until it first costs something, which most of a large program's never do.
  void record(Quantity& quantity, std::vector<Figures> now, std::size_t index, bool cut_short) {
    double total = 0;
    for (std::size_t id = 0; id < now.size(); ++id) {
      auto& values = quantity.functions[id].values;
      if (ignored_[id] || (values.empty() && now[id].cost == 0)) {
        continue;
      }
      if (values.empty()) {
        values.assign(quantity.total.size(), missing);
        for (const std::size_t earlier : complete_runs_) {
          values[earlier] = 0;
        }
      }
      values[index] = cut_short && now[id].key == 0 ? missing : now[id].cost;
      total += now[id].cost;
    }
    if (!cut_short) {
      complete_runs_.push_back(index);
    }
    quantity.total[index] = previous_total_ = total;
    previous_ = std::move(now);
  }

  /// Matching takes long, so it is spent only on a function that is large enough to show a step.
  [[nodiscard]] bool has_lost_a_function(std::span<const std::uint64_t> keys) const {
    const boost::unordered_flat_set<std::uint64_t> present(keys.begin(), keys.end());
    return std::ranges::any_of(previous_, [&](const Figures& old) {
      return old.cost > constants::least_step_share * previous_total_ && !present.contains(old.key);
    });
  }

  void follow_renames(Quantity& quantity, const Profile& now, std::span<const std::uint64_t> keys) {
    const boost::unordered_flat_set<std::uint64_t> present(keys.begin(), keys.end());
    for (const FunctionPair& pair : match_functions(*previous_profile_, now, policy_->renames).pairs) {
      if (pair.base == no_function || pair.candidate == no_function) {
        continue;
      }
      const auto old_key = function_key(*previous_profile_, pair.base);
      if (present.contains(old_key) || !ids_.contains(old_key) || ids_.contains(keys[pair.candidate])) {
        continue;
      }
      const std::size_t id = ids_.at(old_key);
      ids_.erase(old_key);
      ids_.emplace(keys[pair.candidate], id);
      FunctionCosts& function = quantity.functions[id];
      function.former_symbols.push_back(std::exchange(function.symbol, now.symbol(pair.candidate)));
      std::erase(function.former_symbols, function.symbol);
      function.file = base_name(now.file(pair.candidate));
    }
  }

  const Policy* policy_;
  boost::unordered_flat_map<std::uint64_t, std::size_t> ids_;
  std::vector<bool> ignored_;  ///< [id]
  std::vector<std::size_t> complete_runs_;
  std::shared_ptr<const Profile> previous_profile_;
  std::vector<Figures> previous_;  ///< [id]
  double previous_total_ = 0;
};

class TimelineBuilder {
 public:
  TimelineBuilder(std::span<const StoredRun> runs, const Policy& policy)
      : policy_(&policy), most_runs_(runs.size()), timeline_{.name = runs.front().label.workload} {}

  void add(const StoredRun& run, OpenedRun opened) {
    Evidence& evidence = opened.evidence;
    for (std::size_t i = 0; i < evidence.profiles.size(); ++i) {
      if (evidence.profiles[i].metrics.front().has_self && !opened.keys[i].empty()) {
        add_profile(std::make_shared<const Profile>(std::move(evidence.profiles[i])), opened.keys[i]);
      }
    }
    add_usage(evidence, &ProcessUsage::cpu_seconds, {"cpu_time", "seconds"}, RuleKind::total_time);
    add_usage(evidence, &ProcessUsage::elapsed_seconds, {"elapsed_time", "seconds"}, RuleKind::elapsed_time);
    add_usage(evidence, &ProcessUsage::peak_bytes, {"peak_memory", "bytes"}, RuleKind::peak_memory);
    timeline_.runs.push_back(run.label);
    timeline_.stored.push_back(run);
    timeline_.provenance = std::move(evidence.provenance);
  }

  [[nodiscard]] Timeline finish() && {
    for (Quantity& quantity : timeline_.quantities) {
      quantity.total.resize(timeline_.runs.size());
      for (FunctionCosts& function : quantity.functions) {
        function.values.resize(function.values.empty() ? 0 : timeline_.runs.size());
      }
    }
    std::ranges::stable_sort(timeline_.quantities, {}, [](const Quantity& quantity) {
      return std::tuple(!quantity.is_exact(), quantity.tool.empty(), quantity.rule);
    });
    return std::move(timeline_);
  }

 private:
  /// Its index, made on first use.
  std::size_t place_of(const std::string& tool, const Metric& metric, RuleKind rule) {
    auto& quantities = timeline_.quantities;
    const auto [entry, is_new] =
        places_.try_emplace({tool, metric.name, metric.unit, rule}, quantities.size());
    if (is_new) {
      const bool is_exact = !tool.empty() && metric.kind == MetricKind::exact;
      quantities.push_back({.name = tool.empty() ? metric.name : "total " + metric.name,
                            .tool = tool,
                            .event = metric.name,
                            .unit = metric.unit,
                            .rule = rule,
                            .repeatability = is_exact ? Repeatability::exact : Repeatability::noisy,
                            .total = std::vector(most_runs_, missing)});
    }
    return entry->second;
  }

  void add_profile(const std::shared_ptr<const Profile>& profile, std::span<const std::uint64_t> keys) {
    const Metric& main = profile->metrics.front();
    const std::size_t place = place_of(
        profile->tool, main, main.kind == MetricKind::exact ? RuleKind::total : RuleKind::total_time);
    FunctionFollower& follower = followers_.try_emplace(place, *policy_).first->second;
    follower.add(timeline_.quantities[place], profile, keys, timeline_.runs.size());
    for (const std::string_view event : side_event_names) {
      if (const std::size_t metric = profile->find_metric(event).value_or(0); metric > 0) {
        const std::size_t side = place_of(profile->tool, profile->metrics[metric], RuleKind::side_event);
        timeline_.quantities[side].total[timeline_.runs.size()] = follower.total(keys, metric);
      }
    }
  }

  void add_usage(const Evidence& evidence, double ProcessUsage::* figure, const Metric& metric,
                 RuleKind rule) {
    Column figures(evidence.usage.size());
    std::ranges::transform(evidence.usage, figures.begin(), figure);
    if (const double middle = median_level(figures); middle > 0) {
      const std::size_t place = place_of("", metric, rule);
      timeline_.quantities[place].total[timeline_.runs.size()] = middle;
    }
  }

  const Policy* policy_;
  std::size_t most_runs_;
  Timeline timeline_;
  std::map<std::tuple<std::string, std::string, std::string, RuleKind>, std::size_t> places_;
  std::map<std::size_t, FunctionFollower> followers_;  ///< By the quantity's index.
};

/// `bases` keeps the base files from one batch to the next.
std::vector<OpenedRun> open_batch(std::span<const StoredRun> batch, std::map<std::string, BaseFile>& bases) {
  std::erase_if(bases, [&](const auto& base) {
    return std::ranges::count(batch, base.first, &StoredRun::base_path) == 0;
  });
  for (const StoredRun& run : batch) {
    if (const auto [base, is_new] = bases.try_emplace(run.base_path); is_new) {
      base->second = read_base(run.base_path);
    }
  }
  std::vector<OpenedRun> opened(batch.size());
  parallel_for(batch.size(), [&](std::size_t i) {
    try {
      opened[i].evidence = RunFile(batch[i].path).evidence(bases.at(batch[i].base_path));
    } catch (const Error& error) {
      opened[i].problem = error.what();
    }
    for (const Profile& profile : opened[i].evidence.profiles) {
      auto& keys = opened[i].keys.emplace_back(profile.functions.size());
      for (FunctionId id = 0; id < keys.size(); ++id) {
        keys[id] = function_key(profile, id);
      }
    }
  });
  return opened;
}

}  // namespace

Timeline read_store_timeline(std::span<const StoredRun> runs, const Policy& policy,
                             std::vector<DamagedRun>& damaged) {
  TimelineBuilder builder(runs, policy);
  std::map<std::string, BaseFile> bases;
  for (std::size_t first = 0; first < runs.size(); first += batch_size) {
    const auto batch = runs.subspan(first, std::min(batch_size, runs.size() - first));
    auto opened = open_batch(batch, bases);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (opened[i].problem.empty()) {
        builder.add(batch[i], std::move(opened[i]));
      } else {
        damaged.push_back({.path = batch[i].path, .message = opened[i].problem});
      }
    }
  }
  return std::move(builder).finish();
}

}  // namespace profgate::history
