#include "history/trend/environments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "profgate/stats/constants.hpp"

namespace profgate::history {
namespace {

/// Whether one commit gave different totals with one compiler, in two runs that are `related`.
bool repeats_differently(const Quantity& quantity, std::span<const RunLabel> labels, const auto& related) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> first_runs;
  for (std::size_t run = 0; run < labels.size(); ++run) {
    if (!labels[run].commit.empty() && !std::isnan(quantity.total[run])) {
      const auto first =
          first_runs.try_emplace({labels[run].commit, labels[run].compiler}, run).first->second;
      if (related(first, run) && std::abs(quantity.total[run] - quantity.total[first]) >
                                     constants::repeat_tolerance * quantity.total[first]) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::vector<double> values_in(std::span<const double> values, Runs runs) {
  std::vector<double> present;
  present.reserve(runs.size());
  for (const std::size_t run : runs) {
    if (!std::isnan(values[run])) {
      present.push_back(values[run]);
    }
  }
  return present;
}

double level_in(std::span<const double> values, Runs runs) {
  if (runs.size() == 1) {
    return std::isnan(values[runs[0]]) ? 0 : values[runs[0]];
  }
  return median_level(values_in(values, runs));
}

Environments::Environments(const Quantity& quantity, std::span<const RunLabel> labels,
                           std::size_t recent_runs)
    : of(labels.size()) {
  // Exact counts are taken to be the same on any processor, until one commit shows otherwise.
  const bool by_processor =
      !quantity.is_exact() || repeats_differently(quantity, labels, [&](std::size_t a, std::size_t b) {
        return labels[a].cpu != labels[b].cpu;
      });
  std::map<std::array<std::string_view, 3>, std::size_t> known;
  std::vector<std::size_t> last_place;
  for (std::size_t run = 0; run < labels.size(); ++run) {
    if (std::isnan(quantity.total[run])) {
      continue;
    }
    const RunLabel& label = labels[run];
    const std::string_view named_machine = label.machine == label.cpu ? std::string_view() : label.machine;
    const std::string_view cpu = by_processor ? label.cpu : std::string_view();
    const auto [entry, is_new] = known.try_emplace({label.compiler, named_machine, cpu}, known.size());
    of[run] = entry->second;
    groups.resize(known.size());
    last_place.resize(known.size());
    if (!runs.empty() &&
        (is_new || runs.size() - last_place[of[run]] > std::max(recent_runs, known.size()))) {
      arrivals.push_back(runs.size());
    }
    last_place[of[run]] = runs.size();
    groups[of[run]].push_back(run);
    runs.push_back(run);
  }
  counts_repeat =
      quantity.is_exact() &&
      !repeats_differently(quantity, labels, [&](std::size_t a, std::size_t b) { return of[a] == of[b]; });
  // Runs without this quantity count too, so that a step ages after the quantity is no longer measured.
  std::vector<std::size_t> later(groups.size() + 1);
  for (first_recent = labels.size(); first_recent > 0; --first_recent) {
    const std::size_t run = first_recent - 1;
    if (++later[std::isnan(quantity.total[run]) ? groups.size() : of[run]] > recent_runs) {
      break;
    }
  }
}

}  // namespace profgate::history
