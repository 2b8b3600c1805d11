#include "report/trend/tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "profgate/stats/change_points.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/trend/names.hpp"
#include "report/trend/wording.hpp"

namespace profgate::report::trend {
namespace {

/// Each bar is the median of its runs. The full height is at least 5% of the level, so that noise stays low.
std::string sparkline(std::span<const double> values) {
  static constexpr std::array<std::string_view, 8> bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::size_t widest = 24;
  std::vector<double> present;
  std::ranges::copy_if(values, std::back_inserter(present), [](double value) { return !std::isnan(value); });
  if (present.empty()) {
    return {};
  }
  std::vector<double> levels(std::min(widest, present.size()));
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const std::size_t begin = i * present.size() / levels.size();
    levels[i] =
        median_level(std::span(present).subspan(begin, (i + 1) * present.size() / levels.size() - begin));
  }
  levels.back() = present.back();
  const auto [low, high] = std::ranges::minmax(levels);
  const double height = std::max({high - low, 0.05 * std::abs(high), 1e-300});
  std::string line;
  for (const double level : levels) {
    line += bars.at(static_cast<std::size_t>(std::lround((level - low) / height * (bars.size() - 1))));
  }
  return line;
}

struct PlacedSeries {
  const WorkloadTrend* workload;
  const TrendSeries* series;
};

std::vector<PlacedSeries> series_where(const TrendResult& result, const auto& wanted) {
  std::vector<PlacedSeries> found;
  for (const WorkloadTrend& workload : result.workloads) {
    for (const TrendSeries& series : workload.series) {
      if (wanted(series)) {
        found.push_back({&workload, &series});
      }
    }
  }
  return found;
}

Table series_table(const TrendResult& result, std::string title, std::span<const PlacedSeries> all,
                   std::size_t most) {
  Table table{.headings = {{std::move(title)},
                           {"History"},
                           {"Now", true},
                           {"Change", true},
                           {"Of the program", true},
                           {"Since"}}};
  for (const auto [workload, series] : first_items(all, most)) {
    table.rows.push_back({{subject(result, *workload, *series)},
                          {sparkline(series->values)},
                          {format_amount(series->newest_level, series->unit)},
                          {format_change(series->pinned_level, series->newest_level)},
                          {series->is_function ? format_change(series->impact) + " " + series->event : ""},
                          {as_code(run_name(*workload, workload->pinned()))}});
  }
  table.drop_empty_columns();
  return table;
}

}  // namespace

Table totals(const TrendResult& result, std::size_t most) {
  auto all = series_where(
      result, [](const TrendSeries& series) { return !series.is_function && !is_always_zero(series); });
  if (all.size() > most) {
    std::ranges::stable_sort(all, std::greater{},
                             [](const PlacedSeries& one) { return std::abs(one.series->impact); });
  }
  return series_table(result, all.size() > most ? "Series that changed most" : "Series", all, most);
}

Table movers(const TrendResult& result, std::size_t most) {
  // A sampled function's levels differ by chance, so it needs a step to count as moving.
  auto moved = series_where(result, [](const TrendSeries& series) {
    return series.is_function && std::abs(series.impact) >= 0.001 &&
           (series.exact || !series.change_points.empty());
  });
  std::ranges::stable_sort(moved, std::greater{},
                           [](const PlacedSeries& one) { return std::abs(one.series->impact); });
  return series_table(result, "Function", moved, most);
}

Table earlier_changes(const TrendResult& result, std::span<const Notice> notices, std::size_t most,
                      std::string_view commit_url) {
  Table table{.headings = {{"Status"}, {"Series"}, {"Change", true}, {"Between"}, {"Why"}}};
  for (const Notice& notice : notices) {
    const LevelChange& change = *notice.change;
    if (!notice.is_new() && table.rows.size() < most) {
      const bool names_cause = note_of(notice).empty() && !change.contributors.empty();
      table.rows.push_back(
          {status_phrase(change.status),
           {subject(result, *notice.workload, *notice.series)},
           {change_words(notice)},
           commit_range(notice, commit_url),
           {names_cause ? function_code(change.contributors.front().function) : note_of(notice)}});
    }
  }
  table.drop_empty_columns();
  return table;
}

}  // namespace profgate::report::trend
