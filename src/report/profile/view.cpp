#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <tuple>

#include "profgate/match/normalise.hpp"
#include "profgate/model/working_set.hpp"
#include "profgate/report/profile_view.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

void divide_column(Column& column, double divisor) {
  for (double& value : column) {
    value /= divisor;
  }
}

void measure_costs(ProfileView& view) {
  const Profile& profile = *view.profile;
  for (std::size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    Column self = profile.metrics[metric].has_self ? profile.summed_self(metric) : Column();
    InclusiveCosts all = inclusive_costs(view.graph, metric);
    const bool only_inclusive = self.empty() && !all.functions.empty();
    view.whole.push_back((only_inclusive ? std::ranges::max(all.functions) : sum(self)) / view.divisor);
    for (Column* column : {&self, &all.functions, &all.edges}) {
      divide_column(*column, view.divisor);
    }
    view.self.push_back(std::move(self));
    view.all.push_back(std::move(all));
  }
  view.calls = profile.summed_calls();
}

void rank_functions(ProfileView& view) {
  const auto at = [](const Column& column, FunctionId id) { return column.empty() ? 0 : column[id]; };
  const auto weight = [&](FunctionId id) {
    return std::tuple(at(view.costs(), id), at(view.all[view.metric].functions, id),
                      std::max<std::int64_t>(view.calls[id], 0));
  };
  view.ranked.resize(view.calls.size());
  std::iota(view.ranked.begin(), view.ranked.end(), 0);
  std::ranges::stable_sort(view.ranked, [&](FunctionId a, FunctionId b) {
    const auto order = weight(a) <=> weight(b);
    return std::is_neq(order) ? std::is_gt(order) : view.profile->symbol(a) < view.profile->symbol(b);
  });
  const auto never_ran = std::ranges::stable_partition(
      view.ranked, [&](FunctionId id) { return weight(id) != std::tuple(0, 0, 0); });
  view.ran = view.ranked.size() - never_ran.size();
}

void list_cycles(ProfileView& view) {
  const Components components = find_components(view.graph);
  std::vector<std::size_t> number(components.sizes.size());  // From 1.
  for (const FunctionId id : view.ranked) {
    if (const std::uint32_t component = components.of[id]; components.sizes[component] > 1) {
      if (number[component] == 0) {
        view.cycles.emplace_back();
        number[component] = view.cycles.size();
      }
      view.cycles[number[component] - 1].push_back(id);
    }
  }
}

void size_working_set(ProfileView& view) {
  if (view.self[view.metric].empty() || view.whole[view.metric] <= 0) {
    return;
  }
  const bool weighted = view.ranking_metric().name == "work";
  Column blocks;
  blocks.reserve(view.profile->blocks.size());
  for (const Block& block : view.profile->blocks) {
    blocks.push_back(static_cast<double>(block.count) * (weighted ? block.weight : 1));
  }
  // Each share's set lies within the next larger one's, so only the first sort sees every cost.
  const auto shrink = [](Column& costs, double wanted) {
    Column kept;
    for (const std::uint32_t index : working_set(costs, std::min(1.0, wanted / sum(costs)))) {
      kept.push_back(costs[index]);
    }
    costs = std::move(kept);
    return costs.size();
  };
  Column functions = view.self[view.metric];
  const double all_functions = sum(functions);
  const double all_blocks = sum(blocks);
  for (const double share : {0.999, 0.99, 0.9, 0.5}) {
    view.working_set.push_back(
        {.share = share,
         .functions = shrink(functions, share * all_functions),
         .blocks = all_blocks > 0 ? std::optional(shrink(blocks, share * all_blocks)) : std::nullopt});
  }
  std::ranges::reverse(view.working_set);
}

ProfileView view_profile(const Profile& profile, const ViewOptions& options) {
  ProfileView view{.profile = &profile,
                   .graph = CallGraph(profile),
                   .metric = profile.find_metric(options.event).value_or(0),
                   .divisor = options.raw ? 1
                                          : std::max(1.0, static_cast<double>(profile.runs.size()) *
                                                              static_cast<double>(profile.iterations))};
  measure_costs(view);
  rank_functions(view);
  list_cycles(view);
  size_working_set(view);
  Column line_costs;
  std::ranges::transform(profile.lines, std::back_inserter(line_costs), &LineCost::cost);
  view.hot_lines = working_set(line_costs, 1);
  return view;
}

void require_event(const Evidence& evidence, std::string_view event) {
  std::vector<std::string> events;
  for (const Profile& profile : evidence.profiles) {
    std::ranges::transform(profile.metrics, std::back_inserter(events), &Metric::name);
  }
  if (!event.empty() && std::ranges::find(events, event) == events.end()) {
    throw Error(fmt::format("{} has no event {}", evidence.source, excerpt(event)),
                events.empty() ? "it holds only process usage" : "choose from " + join(events, ", "));
  }
}

}  // namespace

Location ProfileView::locate(StringId file, std::uint32_t line) const {
  return location_under(source_root, profile->strings.text(file), line);
}

EvidenceView view_evidence(Evidence& evidence, const ViewOptions& options) {
  require_event(evidence, options.event);
  EvidenceView view{.evidence = &evidence, .options = options, .warnings = evidence.warnings};
  for (Profile& profile : evidence.profiles) {
    if (!options.raw) {
      normalise(profile);
    }
    for (const Defect& defect : profile.defects) {
      profile.warn(defect.cure.empty() ? defect.cause : defect.cause + "; " + defect.cure);
    }
    view.warnings.insert(view.warnings.end(), profile.warnings.begin(), profile.warnings.end());
    const std::string& own_root = evidence.provenance.source_root;
    view.profiles.push_back(view_profile(profile, options));
    view.profiles.back().source_root = own_root.empty() ? options.source_root : own_root;
  }
  std::ranges::stable_sort(view.profiles, {}, [&](const ProfileView& one) {
    return std::pair(one.ranking_metric().name != options.event, one.ranking_metric().kind);
  });
  return view;
}

}  // namespace profgate
