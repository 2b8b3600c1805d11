#include "profgate/attribute/guilty_lines.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// Drops the lines that cost the same on both sides: first from both ends, then wherever they are.
void drop_unchanged(std::vector<LineCost>& before, std::vector<LineCost>& after) {
  const auto same = [](const LineCost& a, const LineCost& b) { return a.cost == b.cost; };
  const auto head = std::ranges::mismatch(before, after, same);
  before.erase(before.begin(), head.in1);
  after.erase(after.begin(), head.in2);
  while (!before.empty() && !after.empty() && same(before.back(), after.back())) {
    before.pop_back();
    after.pop_back();
  }
  if (before.size() == after.size()) {
    return;
  }
  std::map<double, int> unpaired;
  std::map<double, int> paired;
  for (const LineCost& line : before) {
    ++unpaired[line.cost];
  }
  std::erase_if(after,
                [&](const LineCost& line) { return unpaired[line.cost]-- > 0 && ++paired[line.cost] > 0; });
  std::erase_if(before, [&](const LineCost& line) { return paired[line.cost]-- > 0; });
}

bool changes_line(std::span<const PatchedFile> patch, std::string_view file, std::uint32_t line) {
  return std::ranges::any_of(patch, [&](const PatchedFile& patched) {
    return base_name(patched.path) == base_name(file) &&
           std::ranges::binary_search(patched.lines, line, {}, &ChangedLine::line);
  });
}

/// Lines of the function's own file count from its first line; inlined ones keep their numbers.
std::pair<std::string_view, std::int64_t> place_in_function(const Profile& profile, const LineCost& line) {
  const Function& function = profile.functions[line.function];
  if (line.file == function.file) {
    return {"", std::int64_t{line.line} - function.line};
  }
  return {base_name(profile.strings.text(line.file)), line.line};
}

std::vector<GrownLine> own_lines(const Comparison& comparison, PairId id,
                                 std::span<const PatchedFile> patch) {
  const Profile& candidate = comparison.candidate().profile();
  auto before = comparison.base().lines(comparison.pair(id).base);
  auto after = comparison.candidate().lines(comparison.pair(id).candidate);
  if (!comparison.is_sampled()) {
    const auto is_old = [&](const LineCost& line) {
      return !changes_line(patch, candidate.strings.text(line.file), line.line);
    };
    // Old lines get the first claim on the baseline's counts.
    const auto edited =
        after.size() > before.size() ? std::ranges::stable_partition(after, is_old).begin() : after.end();
    std::vector<LineCost> edited_lines(edited, after.end());
    after.erase(edited, after.end());
    drop_unchanged(before, after);
    after.insert(after.end(), edited_lines.begin(), edited_lines.end());
    drop_unchanged(before, after);
  }
  const bool in_step = !comparison.is_sampled() && before.size() == after.size();
  std::map<std::pair<std::string_view, std::int64_t>, double> base_cost_at;
  for (const LineCost& line : before) {
    base_cost_at[place_in_function(comparison.base().profile(), line)] += line.cost;
  }
  std::vector<GrownLine> lines;
  for (std::size_t i = 0; i < after.size(); ++i) {
    const BeforeAfter cost{in_step ? before[i].cost : base_cost_at[place_in_function(candidate, after[i])],
                           after[i].cost};
    lines.push_back({candidate.strings.text(after[i].file), after[i].line, cost});
  }
  return lines;
}

/// The sites that call one function, on both sides.
struct SitesOfCallee {
  std::vector<CallSite> before;
  std::vector<CallSite> after;

  /// Where sites came or went, those that make as many calls as before are the old ones.
  void drop_unchanged() {
    if (before.size() == after.size()) {
      return;
    }
    std::multimap<std::int64_t, CallSite> unpaired;
    for (const CallSite& site : std::exchange(before, {})) {
      unpaired.emplace(site.calls, site);
    }
    std::erase_if(after, [&](const CallSite& site) { return !unpaired.extract(site.calls).empty(); });
    std::ranges::transform(unpaired, std::back_inserter(before),
                           [](const auto& entry) { return entry.second; });
  }
};

std::vector<GrownLine> calling_lines(const Comparison& comparison, PairId id,
                                     std::span<const PairId> members) {
  if (comparison.base().profile().call_sites.empty()) {
    return {};
  }
  std::map<PairId, SitesOfCallee> by_callee;
  for (const CallSite& site : comparison.base().call_sites(comparison.pair(id).base)) {
    by_callee[comparison.matching().of_base[site.callee]].before.push_back(site);
  }
  for (const CallSite& site : comparison.candidate().call_sites(comparison.pair(id).candidate)) {
    by_callee[comparison.matching().of_candidate[site.callee]].after.push_back(site);
  }
  const boost::unordered_flat_set<PairId> affected(members.begin(), members.end());
  std::vector<GrownLine> lines;
  for (auto& [callee, sites] : by_callee) {
    const bool bears_on_it = affected.contains(callee) || comparison.is_library(callee) ||
                             comparison.started(callee) || comparison.extra_calls(callee) > 0;
    if (callee == id || !bears_on_it) {
      continue;
    }
    if (!comparison.is_sampled()) {
      sites.drop_unchanged();
    }
    for (std::size_t i = 0; i < sites.after.size(); ++i) {
      const CallSite& site = sites.after[i];
      lines.push_back({comparison.candidate().profile().strings.text(site.file),
                       site.line,
                       {i < sites.before.size() ? sites.before[i].cost : 0, site.cost}});
    }
  }
  return lines;
}

}  // namespace

std::vector<FunctionId> hot_path(const Side& side, FunctionId id) {
  std::vector path{id};
  boost::unordered_flat_set<FunctionId> visited{id};
  const auto& edges = side.profile().edges;
  while (side.has_call_graph() && side.profile().symbol(path.back()) != "main") {
    const auto rank = [&](std::uint32_t index) {
      const auto& costs = side.inclusive().edges;
      return std::tuple(!visited.contains(edges[index].caller), costs.empty() ? 0 : costs[index],
                        edges[index].calls);
    };
    const auto callers = side.graph().edges_to(path.back());
    const auto best = std::ranges::max_element(callers, {}, rank);
    if (best == callers.end() || !visited.insert(edges[*best].caller).second) {
      break;
    }
    path.push_back(edges[*best].caller);
  }
  std::ranges::reverse(path);
  return path;
}

bool runs_alike(const Comparison& comparison, PairId id) {
  // Two inlined copies of one function differ in their moves and spills. This bears on a name, not a verdict.
  constexpr double least_alike_share = 0.75;
  std::map<std::pair<std::string_view, std::int64_t>, BeforeAfter> costs;
  BeforeAfter whole;
  const auto add = [&](const Side& side, FunctionId function, double BeforeAfter::* slot) {
    for (const LineCost& line : side.lines(function)) {
      costs[place_in_function(side.profile(), line)].*slot += line.cost;
      whole.*slot += line.cost;
    }
  };
  add(comparison.base(), comparison.pair(id).base, &BeforeAfter::base);
  add(comparison.candidate(), comparison.pair(id).candidate, &BeforeAfter::candidate);
  if (whole.base == 0 || whole.candidate == 0) {
    return true;
  }
  double shared = 0;
  for (const auto& [place, cost] : costs) {
    shared += std::min(cost.base / whole.base, cost.candidate / whole.candidate);
  }
  return shared > least_alike_share;
}

std::vector<GrownLine> grown_lines(const Comparison& comparison, PairId id, std::span<const PairId> members,
                                   std::span<const PatchedFile> patch) {
  if (comparison.base().profile().lines.empty()) {
    return {};
  }
  std::map<std::pair<std::string_view, std::uint32_t>, BeforeAfter> costs;
  for (const auto& lines : {own_lines(comparison, id, patch), calling_lines(comparison, id, members)}) {
    for (const GrownLine& line : lines) {
      costs[{line.file, line.line}] += line.cost;
    }
  }
  std::vector<GrownLine> grown;
  for (const auto& [place, cost] : costs) {
    if (cost.growth() > 0 && place.second != 0) {
      grown.push_back({place.first, place.second, cost});
    }
  }
  std::ranges::stable_sort(grown, std::greater<>(), [](const GrownLine& line) { return line.cost.growth(); });
  return grown;
}

}  // namespace profgate
