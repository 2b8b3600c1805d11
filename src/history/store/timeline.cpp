// Lines up the summaries of a workload's runs, function by function.
#include "history/timeline.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "history/store/run_file.hpp"
#include "history/store/summary.hpp"
#include "profgate/match/match.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

/// Matching needs both runs in full, so it is spent only on a function with this share of the total.
constexpr double least_followed_share = 0.0005;
/// The runs that are unpacked at once.
constexpr std::size_t batch_size = 8;

std::uint64_t function_key(std::string_view symbol, std::string_view file) {
  const std::hash<std::string_view> hash;
  return hash_combine(hash_combine(0, hash(symbol)), hash(file));
}

struct OpenedRun {
  std::string bytes;
  std::vector<SummaryTable> tables;
  std::vector<std::vector<std::uint64_t>> keys;  ///< [table][row]
  std::string problem;
};

void open_summary(const StoredRun& run, std::string_view base, OpenedRun& opened) {
  opened.bytes = RunFile(run.path).summary(base);
  opened.tables = decode_summary(opened.bytes, run.path);
  for (const SummaryTable& table : opened.tables) {
    auto& keys = opened.keys.emplace_back(table.costs.size());
    std::ranges::transform(table.symbols, table.files, keys.begin(), function_key);
  }
}

class GaugeBuilder {
 public:
  GaugeBuilder(const SummaryTable& first, std::size_t most_runs, const Policy& policy)
      : policy_(&policy),
        most_runs_(most_runs),
        gauge_{.name = first.tool.empty() ? first.event : "total " + first.event,
               .tool = first.tool,
               .event = first.event,
               .unit = first.unit} {
    gauge_.kind = first.exact ? GaugeKind::exact : GaugeKind::time;
    if (gauge_.tool.empty() && first.unit == "bytes") {
      gauge_.kind = GaugeKind::memory;
    }
    gauge_.total.assign(most_runs, missing);
  }

  [[nodiscard]] bool takes(const SummaryTable& table) const {
    return table.tool == gauge_.tool && table.event == gauge_.event && table.unit == gauge_.unit;
  }

  void add(const SummaryTable& table, std::span<const std::uint64_t> keys, const StoredRun& run,
           std::size_t index) {
    const auto is_known = [&](std::uint64_t key) { return tracks_.contains(key); };
    if (previous_run_ && !std::ranges::all_of(keys, is_known) && has_lost_a_function(keys)) {
      follow_renames(keys, run);
    }
    std::vector<Figures> now(gauge_.functions.size());
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const auto [entry, is_new] = tracks_.try_emplace(keys[row], now.size());
      if (is_new) {
        add_track(table.symbols[row], table.files[row]);
        now.emplace_back();
      }
      Figures& figures = now[entry->second];
      figures.key = keys[row];
      figures.cost += table.costs[row];
    }
    record(std::move(now), index, table.cut_short);
    previous_run_ = &run;
  }

  [[nodiscard]] Gauge finish(std::size_t runs) && {
    gauge_.total.resize(runs);
    std::erase_if(gauge_.functions,
                  [&](const Track& track) { return gauge_.tool.empty() || track.values.empty(); });
    for (Track& track : gauge_.functions) {
      track.values.resize(runs);
    }
    return std::move(gauge_);
  }

 private:
  struct Figures {
    std::uint64_t key = 0;  ///< 0 if the run lacks the function.
    double cost = 0;
  };

  void add_track(std::string_view symbol, std::string_view file) {
    gauge_.functions.push_back({.symbol = std::string(symbol), .file = std::string(file)});
    ignored_.push_back(!gauge_.tool.empty() && !policy_->ignore.empty() &&
                       policy_->ignore.matches(NameForms(symbol)));
  }

  /// A track has no values until it first costs something, which most functions of a large program never do.
  void record(std::vector<Figures> now, std::size_t index, bool cut_short) {
    double total = 0;
    for (std::size_t id = 0; id < now.size(); ++id) {
      auto& values = gauge_.functions[id].values;
      if (ignored_[id] || (values.empty() && now[id].cost == 0)) {
        continue;
      }
      if (values.empty()) {
        values.assign(most_runs_, missing);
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
    gauge_.total[index] = previous_total_ = total;
    previous_ = std::move(now);
  }

  [[nodiscard]] bool has_lost_a_function(std::span<const std::uint64_t> keys) const {
    const boost::unordered_flat_set<std::uint64_t> present(keys.begin(), keys.end());
    return std::ranges::any_of(previous_, [&](const Figures& old) {
      return old.cost > least_followed_share * previous_total_ && !present.contains(old.key);
    });
  }

  void follow_renames(std::span<const std::uint64_t> keys, const StoredRun& run) {
    const std::array evidence{load_stored_run(*previous_run_), load_stored_run(run)};
    const auto old = std::ranges::find(evidence[0].profiles, gauge_.tool, &Profile::tool);
    const auto now = std::ranges::find(evidence[1].profiles, gauge_.tool, &Profile::tool);
    if (old == evidence[0].profiles.end() || now == evidence[1].profiles.end()) {
      return;
    }
    const boost::unordered_flat_set<std::uint64_t> present(keys.begin(), keys.end());
    for (const FunctionPair& pair : match_functions(*old, *now, policy_->renames).pairs) {
      if (pair.base == no_function || pair.candidate == no_function) {
        continue;
      }
      const auto file = base_name(now->file(pair.candidate));
      const auto old_key = function_key(old->symbol(pair.base), base_name(old->file(pair.base)));
      const auto new_key = function_key(now->symbol(pair.candidate), file);
      if (present.contains(old_key) || !tracks_.contains(old_key) || tracks_.contains(new_key)) {
        continue;
      }
      const std::size_t id = tracks_.at(old_key);
      tracks_.erase(old_key);
      tracks_.emplace(new_key, id);
      Track& track = gauge_.functions[id];
      track.former_symbols.push_back(std::exchange(track.symbol, now->symbol(pair.candidate)));
      std::erase(track.former_symbols, track.symbol);
      track.file = file;
    }
  }

  const Policy* policy_;
  std::size_t most_runs_;
  Gauge gauge_;
  boost::unordered_flat_map<std::uint64_t, std::size_t> tracks_;
  std::vector<bool> ignored_;  ///< [track]
  std::vector<std::size_t> complete_runs_;
  const StoredRun* previous_run_ = nullptr;
  std::vector<Figures> previous_;  ///< [track]
  double previous_total_ = 0;
};

/// `bases` keeps the summaries of the base files from one batch to the next.
std::vector<OpenedRun> open_batch(std::span<const StoredRun> batch,
                                  std::map<std::string, std::string>& bases) {
  std::erase_if(bases, [&](const auto& base) {
    return std::ranges::count(batch, base.first, &StoredRun::base_path) == 0;
  });
  for (const StoredRun& run : batch) {
    if (const auto [base, is_new] = bases.try_emplace(run.base_path); is_new && !run.base_path.empty()) {
      base->second = RunFile(run.base_path).summary({});
    }
  }
  std::vector<OpenedRun> opened(batch.size());
  parallel_for(batch.size(), [&](std::size_t i) {
    try {
      open_summary(batch[i], bases.at(batch[i].base_path), opened[i]);
    } catch (const Error& error) {
      opened[i].problem = error.what();
    }
  });
  return opened;
}

}  // namespace

Timeline read_store_timeline(std::span<const StoredRun> runs, const Policy& policy,
                             std::vector<DamagedRun>& damaged) {
  Timeline timeline{.name = runs.front().label.workload};
  std::vector<GaugeBuilder> builders;
  std::map<std::string, std::string> bases;
  for (std::size_t first = 0; first < runs.size(); first += batch_size) {
    const auto batch = runs.subspan(first, std::min(batch_size, runs.size() - first));
    const auto opened = open_batch(batch, bases);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (!opened[i].problem.empty()) {
        damaged.push_back({.path = batch[i].path, .message = opened[i].problem});
        continue;
      }
      for (std::size_t t = 0; t < opened[i].tables.size(); ++t) {
        const SummaryTable& table = opened[i].tables[t];
        const auto known =
            std::ranges::find_if(builders, [&](const auto& builder) { return builder.takes(table); });
        GaugeBuilder& builder =
            known == builders.end() ? builders.emplace_back(table, runs.size(), policy) : *known;
        builder.add(table, opened[i].keys[t], batch[i], timeline.runs.size());
      }
      timeline.runs.push_back(batch[i].label);
      timeline.stored.push_back(batch[i]);
    }
  }
  for (GaugeBuilder& builder : builders) {
    timeline.gauges.push_back(std::move(builder).finish(timeline.runs.size()));
  }
  std::ranges::stable_sort(timeline.gauges, {}, &Gauge::kind);
  return timeline;
}

}  // namespace profgate::history
