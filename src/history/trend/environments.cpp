#include "history/trend/environments.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>

#include "profgate/stats/change_points.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

/// Whether one commit gave different totals with one compiler, in two runs that are `related`.
bool repeats_differently(const Gauge& gauge, std::span<const RunLabel> labels, const auto& related) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> first_runs;
  for (std::size_t run = 0; run < labels.size(); ++run) {
    if (!labels[run].commit.empty() && !std::isnan(gauge.total[run])) {
      const auto first =
          first_runs.try_emplace({labels[run].commit, labels[run].compiler}, run).first->second;
      if (related(first, run) &&
          std::abs(gauge.total[run] - gauge.total[first]) > 0.001 * gauge.total[first]) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::vector<double> values_in(std::span<const double> values, std::span<const std::size_t> runs) {
  std::vector<double> present;
  present.reserve(runs.size());
  for (const std::size_t run : runs) {
    if (!std::isnan(values[run])) {
      present.push_back(values[run]);
    }
  }
  return present;
}

double level_in(std::span<const double> values, std::span<const std::size_t> runs) {
  if (runs.size() == 1) {
    return std::isnan(values[runs[0]]) ? 0 : values[runs[0]];
  }
  return median_level(values_in(values, runs));
}

Environments::Environments(const Gauge& gauge, std::span<const RunLabel> labels, std::size_t recent_runs)
    : of(labels.size()) {
  // Exact counts are taken to be the same on any processor, until one commit shows otherwise.
  const bool by_processor =
      gauge.kind != GaugeKind::exact || repeats_differently(gauge, labels, [&](std::size_t a, std::size_t b) {
        return labels[a].cpu != labels[b].cpu;
      });
  std::map<std::array<std::string_view, 3>, std::size_t> known;
  std::vector<std::size_t> last_place;
  for (std::size_t run = 0; run < labels.size(); ++run) {
    if (std::isnan(gauge.total[run])) {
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
      gauge.kind == GaugeKind::exact &&
      !repeats_differently(gauge, labels, [&](std::size_t a, std::size_t b) { return of[a] == of[b]; });
  // Runs without this gauge count too, so that a step ages after the gauge is no longer measured.
  std::vector<std::size_t> later(groups.size() + 1);
  for (first_recent = labels.size(); first_recent > 0; --first_recent) {
    const std::size_t run = first_recent - 1;
    if (++later[std::isnan(gauge.total[run]) ? groups.size() : of[run]] > recent_runs) {
      break;
    }
  }
}

std::string describe_change(const RunLabel& from, const RunLabel& to) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view what, std::string RunLabel::* field) {
    const auto shown = [](const std::string& name) {
      return name.empty() ? "an unknown one" : as_code(name);
    };
    if (from.*field != to.*field) {
      parts.push_back(
          fmt::format("the {} changed from {} to {}", what, shown(from.*field), shown(to.*field)));
    }
  };
  add("machine", from.machine == to.machine ? &RunLabel::cpu : &RunLabel::machine);
  add("compiler", &RunLabel::compiler);
  return join(parts, ", and ");
}

}  // namespace profgate::history
