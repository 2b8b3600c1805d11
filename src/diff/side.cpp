#include "profgate/diff/side.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "diff/library_cost.hpp"

namespace profgate {

Side::Side(const Profile& profile, std::size_t metric, const FunctionTest& is_library)
    : profile_(&profile), metric_(metric), costs_(profile.functions.size()), calls_(profile.summed_calls()) {
  if (!profile.metrics[metric].has_self && !profile.inclusive.empty()) {
    Column means = profile.inclusive[metric];
    std::ranges::transform(means, means.begin(), [&](double sum) { return per_run(sum); });
    charged_.assign(runs(), means);
  } else if (!profile.edge_costs.empty()) {
    charged_ = charge_library_cost(graph(), metric, is_library);
  }
  for (FunctionId id = 0; id < costs_.size(); ++id) {
    // Summing differences keeps the mean of equal runs exact.
    const double first = cost_in_run(0, id);
    double more = 0;
    for (std::size_t run = 1; run < runs(); ++run) {
      more += cost_in_run(run, id) - first;
    }
    costs_[id] = first + per_run(more);
  }
}

double Side::cost_in_run(std::size_t run, FunctionId id) const {
  return charged_.empty() || id == no_function ? recorded_cost_in_run(run, id) : charged_[run][id];
}

double Side::recorded_cost_in_run(std::size_t run, FunctionId id) const {
  return id == no_function ? 0 : profile_->runs[run].self[metric_][id];
}

std::optional<double> Side::calls(FunctionId id) const {
  if (id == no_function) {
    return 0;
  }
  return calls_[id] == unknown_calls ? std::nullopt : std::optional(per_run(calls_[id]));
}

const CallGraph& Side::graph() const { return graph_ ? *graph_ : graph_.emplace(*profile_); }

const InclusiveCosts& Side::inclusive() const {
  return inclusive_ ? *inclusive_ : inclusive_.emplace(inclusive_costs(graph(), metric_));
}

std::vector<CallSite> Side::call_sites(FunctionId id) const {
  std::vector<CallSite> own;
  for (CallSite site : profile_->call_sites) {
    if (site.caller == id && metric_ == 0) {
      site.calls /= static_cast<std::int64_t>(runs());
      site.cost = per_run(site.cost);
      own.push_back(site);
    }
  }
  std::ranges::sort(own, {}, [&](const CallSite& site) {
    return std::tuple(profile_->strings.text(site.file), site.line);
  });
  return own;
}

std::vector<LineCost> Side::lines(FunctionId id) const {
  const auto& all = profile_->lines;
  const auto function_of = [&](std::uint32_t index) { return all[index].function; };
  if (lines_by_function_.size() != all.size()) {
    // A counting sort: there may be millions of lines.
    std::vector<std::uint32_t> next(profile_->functions.size() + 1);
    for (const LineCost& line : all) {
      ++next[line.function + 1];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    lines_by_function_.resize(all.size());
    for (std::uint32_t index = 0; index < all.size(); ++index) {
      lines_by_function_[next[function_of(index)]++] = index;
    }
  }
  std::vector<LineCost> own;
  for (const std::uint32_t index :
       std::ranges::equal_range(lines_by_function_, metric_ == 0 ? id : no_function, {}, function_of)) {
    own.push_back(all[index]);
    own.back().cost = per_run(own.back().cost);
  }
  std::ranges::sort(own, {}, [&](const LineCost& line) {
    return std::tuple(profile_->strings.text(line.file), line.line);
  });
  return own;
}

}  // namespace profgate
