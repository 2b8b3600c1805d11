#include "profgate/diff/side.hpp"

#include <algorithm>
#include <tuple>

#include "diff/library_cost.hpp"
#include "profgate/stats/noise.hpp"

namespace profgate {

Side::Side(const Profile& profile, std::size_t metric, const FunctionTest& is_library)
    : profile_(&profile),
      metric_(metric),
      costs_(profile.functions.size()),
      calls_(profile.summed_calls()),
      inlined_(costs_.size()) {
  for (const Edge& edge : profile.edges) {
    if (edge.inlined > 0) {
      inlined_[edge.callee] = true;
      calls_[edge.callee] =
          edge.calls == unknown_calls ? calls_[edge.callee] : add_calls(calls_[edge.callee], edge.inlined);
    }
  }
  if (!profile.metrics[metric].has_self && !profile.inclusive.empty()) {
    Column means = profile.inclusive[metric];
    std::ranges::transform(means, means.begin(),
                           [&](double sum) { return sum / static_cast<double>(runs()); });
    charged_.assign(runs(), means);
  } else if (!profile.edge_costs.empty()) {
    for (const Run& run : profile.runs) {
      charged_.push_back(run.self[metric]);
    }
    for (FunctionId id = 0; id < costs_.size(); ++id) {
      library_.push_back(is_library(profile, id));
    }
    charged_ = charge_library_cost(graph(), metric, library_, std::move(charged_));
  }
  for (FunctionId id = 0; id < costs_.size(); ++id) {
    // Summing differences keeps the mean of equal runs exact.
    const double first = cost_in_run(0, id);
    double more = 0;
    for (std::size_t run = 1; run < runs(); ++run) {
      more += cost_in_run(run, id) - first;
    }
    costs_[id] = first + more / static_cast<double>(runs());
  }
}

double Side::cost_in_run(std::size_t run, FunctionId id) const {
  return charged_.empty() || id == no_function ? recorded_cost_in_run(run, id)
                                               : unless_negligible(per_iteration(charged_[run][id]));
}

double Side::recorded_cost_in_run(std::size_t run, FunctionId id) const {
  return id == no_function ? 0 : unless_negligible(per_iteration(profile_->runs[run].self[metric_][id]));
}

const CallGraph& Side::graph() const { return graph_ ? *graph_ : graph_.emplace(*profile_); }

const InclusiveCosts& Side::inclusive() const {
  return inclusive_ ? *inclusive_ : inclusive_.emplace(inclusive_costs(graph(), metric_));
}

template <class Row>
std::vector<Row> Side::rows_of(FunctionId id, const std::vector<Row>& table, FunctionId Row::* function,
                               std::optional<RowsByFunction>& index) const {
  if (id == no_function || metric_ != 0) {
    return {};
  }
  std::vector<Row> own;
  for (const std::uint32_t row : (index ? *index : index.emplace(*profile_, table, function)).of(id)) {
    own.push_back(table[row]);
    own.back().cost = per_run(own.back().cost);
  }
  std::ranges::stable_sort(
      own, {}, [&](const Row& row) { return std::tuple(profile_->strings.text(row.file), row.line); });
  return own;
}

std::vector<LineCost> Side::lines(FunctionId id) const {
  return rows_of(id, profile_->lines, &LineCost::function, lines_);
}

std::vector<CallSite> Side::call_sites(FunctionId id) const {
  auto sites = rows_of(id, profile_->call_sites, &CallSite::caller, call_sites_);
  for (CallSite& site : sites) {
    site.calls =
        site.calls / static_cast<std::int64_t>(runs()) / static_cast<std::int64_t>(profile_->iterations);
  }
  return sites;
}

}  // namespace profgate
