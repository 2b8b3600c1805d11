// Finds where the levels of a quantity's series change.
#include <algorithm>
#include <cmath>
#include <set>

#include "history/trend/analysis.hpp"
#include "profgate/model/working_set.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::history {
namespace {

/// Counts that repeat need no detector: as for `compare`, every change is real.
std::vector<ChangePoint> every_change(std::span<const double> values) {
  std::vector<ChangePoint> points;
  for (std::size_t i = 1, previous = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) {
      if (!std::isnan(values[previous]) && values[i] != values[previous]) {
        points.push_back({.index = i, .previous = previous, .before = values[previous], .after = values[i]});
      }
      previous = i;
    }
  }
  return points;
}

/// `tested` series share the error rate.
std::vector<Shift> find_shifts(const QuantityContext& context, std::span<const double> series,
                               double significance, std::size_t tested) {
  const Quantity& quantity = context.quantity;
  std::vector<Shift> shifts;
  for (const Window& runs : context.environments.groups) {
    const auto present = values_in(series, runs);
    if (present.empty() ||
        std::ranges::max(present) - std::ranges::min(present) <
            constants::least_step_share * std::ranges::min(values_in(quantity.total, runs))) {
      continue;
    }
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(), [&](std::size_t run) { return series[run]; });
    const auto points = context.environments.counts_repeat
                            ? every_change(values)
                            : find_change_points(values, {significance, quantity.repeatability});
    for (std::size_t i = 0; i < points.size(); ++i) {
      const ChangePoint& point = points[i];
      const std::size_t reach = quantity.is_exact() && point.p_value == 0 ? 1 : constants::compared_runs;
      const std::size_t start = i == 0 ? 0 : points[i - 1].index;
      const std::size_t end = i + 1 < points.size() ? points[i + 1].index : runs.size();
      const auto before = last_items(std::span(runs).subspan(start, point.previous + 1 - start), reach);
      const auto after = first_items(std::span(runs).subspan(point.index, end - point.index), reach);
      if (std::abs(point.after - point.before) >=
          constants::least_step_share * quantity.total[before.back()]) {
        shifts.push_back({.before = {before.begin(), before.end()},
                          .after = {after.begin(), after.end()},
                          .levels = {point.before, point.after},
                          .confidence = 1 - std::min(1.0, point.p_value * static_cast<double>(tested))});
      }
    }
  }
  std::ranges::stable_sort(shifts, {}, [](const Shift& shift) { return shift.after.front(); });
  return shifts;
}

/// Those that are hot over the whole history or in the recent runs, and any that could break a limit.
std::vector<std::size_t> hot_functions(const QuantityContext& context) {
  const Quantity& quantity = context.quantity;
  const Policy& policy = context.judge.policy();
  std::set<std::size_t> hot;
  Column always(quantity.functions.size());
  Column lately(quantity.functions.size());
  for (std::size_t id = 0; id < quantity.functions.size(); ++id) {
    const auto& values = quantity.functions[id].values;
    bool is_large = false;
    for (std::size_t run = 0; run < values.size(); ++run) {
      if (values[run] > 0) {
        always[id] += values[run];
        lately[id] += context.is_recent(run) ? values[run] : 0;
        is_large |= policy.min_impact > 0 && values[run] >= policy.min_impact * quantity.total[run];
      }
    }
    if (is_large) {
      hot.insert(id);
    }
  }
  for (const Column* costs : {&always, &lately}) {
    const auto members = working_set(*costs, policy.hot);
    hot.insert(members.begin(), members.end());
  }
  return {hot.begin(), hot.end()};
}

}  // namespace

std::size_t QuantityContext::level_width() const { return quantity.is_exact() ? 1 : constants::level_runs; }

std::vector<Shift> total_shifts(const QuantityContext& context) {
  return find_shifts(context, context.quantity.total, context.significance, context.totals);
}

std::map<std::size_t, std::vector<Shift>> function_shifts(const QuantityContext& context) {
  const auto hot = hot_functions(context);
  const std::size_t tested = hot.size() * context.totals;
  std::map<std::size_t, std::vector<Shift>> shifts;
  for (const std::size_t id : hot) {
    shifts.try_emplace(id);
  }
  parallel_for(hot.size(), [&](std::size_t i) {
    if (const auto& values = context.quantity.functions[hot[i]].values; !values.empty()) {
      shifts.at(hot[i]) =
          find_shifts(context, values, context.significance / static_cast<double>(tested), tested);
    }
  });
  return shifts;
}

}  // namespace profgate::history
