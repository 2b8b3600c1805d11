#include "profgate/attribute/blame.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <tuple>

#include "profgate/attribute/guilty_lines.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// The library function to which most of the function's growth was owed before it was charged; or no_pair.
PairId charged_library(const Comparison& comparison, PairId id) {
  const FunctionId function = comparison.pair(id).candidate;
  if (!comparison.has_edge_costs() || function == no_function ||
      comparison.recorded_change(id).growth() >= comparison.cost(id).growth() / 2) {
    return no_pair;
  }
  const Side& side = comparison.candidate();
  PairId worst = no_pair;
  double most = 0;
  for (const std::uint32_t index : side.graph().edges_from(function)) {
    const PairId callee = comparison.matching().of_candidate[side.profile().edges[index].callee];
    for (const CallerChange& entry :
         comparison.is_library(callee) ? comparison.callers(callee) : std::vector<CallerChange>()) {
      if (entry.caller == id && entry.cost.growth() > most) {
        most = entry.cost.growth();
        worst = callee;
      }
    }
  }
  return worst;
}

FunctionChange function_change(const Attribution& attribution, PairId id) {
  const Comparison& comparison = attribution.comparison();
  const PairId library = charged_library(comparison, id);
  return {.symbol = std::string(comparison.symbol(id)),
          .cost = attribution.change({&id, 1}),
          .calls = comparison.calls(id),
          .calls_changed = comparison.extra_calls(id) != 0,
          .started = comparison.started(id),
          .stopped = comparison.stopped(id),
          .library = library == no_pair ? "" : std::string(comparison.symbol(library))};
}

void add_affected(Blame& blame, const Attribution& attribution, const Cause& cause) {
  const Comparison& comparison = attribution.comparison();
  const double whole = cause.change.growth();
  const auto part = [&](PairId id) { return comparison.cost(id).growth() * (whole < 0 ? -1 : 1); };
  // Library cost is best told through the user's own function that is called more or less often, if any is.
  const PairId telling = std::ranges::max(cause.members, {}, [&](PairId id) {
    const bool own_code =
        id != cause.culprit && comparison.extra_calls(id) * whole > 0 && !comparison.is_library(id);
    return std::tuple(own_code, id == cause.lead, std::abs(part(id)));
  });
  const double least = std::abs(whole) / constants::negligible_ratio;
  blame.culprit_leads = cause.lead == cause.culprit;
  if (!blame.culprit_leads || (telling != cause.lead && part(telling) > least)) {
    blame.affected = function_change(attribution, telling);
    blame.calls_affected =
        std::ranges::count(comparison.callers(telling), cause.culprit, &CallerChange::caller) > 0;
    blame.affected_is_misnamed =
        !comparison.candidate().profile().names_exact && is_startup_stub(comparison.symbol(telling));
  }
  if (const PairId offset = std::ranges::min(cause.members, {}, part); -part(offset) > least) {
    blame.offset_by = comparison.symbol(offset);
  } else if (blame.culprit.started && cause.change.base > 0) {
    blame.includes = comparison.symbol(
        std::ranges::max(cause.members, {}, [&](PairId id) { return comparison.cost(id).base; }));
  }
}

std::vector<std::string> path_symbols(const Side& side, FunctionId id) {
  std::vector<std::string> symbols;
  for (const FunctionId function : hot_path(side, id)) {
    symbols.emplace_back(side.profile().symbol(function));
  }
  return symbols.size() > 1 ? symbols : std::vector<std::string>();
}

}  // namespace

Location location_under(std::string_view root, std::string_view file, std::uint32_t line) {
  const bool is_tidy = !contains(file, "./") && !contains(file, "//");
  std::string path = is_tidy ? std::string(file) : std::filesystem::path(file).lexically_normal().string();
  if (!root.empty() && path.starts_with(root) && path.compare(root.size(), 1, "/") == 0) {
    path.erase(0, root.size() + 1);
  }
  return {std::move(path), file.empty() ? 0 : line};
}

Location locate(const Comparison& comparison, PairId id, const SourceRoots& roots) {
  const auto [profile, function] = comparison.newest(id);
  return location_under(comparison.pair(id).candidate == no_function ? roots.base : roots.candidate,
                        profile.file(function), profile.functions[function].line);
}

Blame blame_for(const Attribution& attribution, PairId culprit, const Cause* cause,
                const SourceRoots& roots) {
  const Comparison& comparison = attribution.comparison();
  Blame blame{.culprit = function_change(attribution, culprit),
              .location = locate(comparison, culprit, roots)};
  if (const FunctionId before = comparison.pair(culprit).base; before != no_function) {
    blame.base_symbol = comparison.base().profile().symbol(before);
  }
  if (cause != nullptr) {
    add_affected(blame, attribution, *cause);
  }
  return blame;
}

void trace(Blame& blame, const Comparison& comparison, PairId culprit, const Cause* cause,
           const Suspects& suspects, const SourceRoots& roots) {
  constexpr std::size_t most_lines = 5;
  constexpr double least_part_of_worst_line = 0.02;
  const FunctionId function = comparison.pair(culprit).candidate;
  if (function == no_function) {
    return;
  }
  const auto members = cause ? std::span(cause->members) : std::span<const PairId>();
  blame.path = path_symbols(comparison.candidate(), function);
  auto grown = grown_lines(comparison, culprit, members, suspects.patch());
  const double least = grown.empty() ? 0 : grown.front().cost.growth() * least_part_of_worst_line;
  // A line inlined from the standard library is nothing that the user can edit.
  std::erase_if(grown, [&](const GrownLine& line) {
    return contains(line.file, "/include/c++/") || line.cost.growth() < least;
  });
  for (const GrownLine& line : first_items(grown, most_lines)) {
    blame.lines.push_back(
        {location_under(roots.candidate, line.file, line.line), line.cost.base, line.cost.candidate});
  }
  if (!blame.lines.empty()) {
    blame.location = blame.lines.front().location;
  }
  const auto edit = suspects.nearest(culprit, members);
  if (!edit) {
    blame.suspect = only_suspect(suspects.patch());
    return;
  }
  blame.suspect = {edit->name.empty() ? demangle(comparison.symbol(edit->function)) : edit->name,
                   {edit->file, edit->line}};
  // Code that is not edited, and only now runs, is slow because of the edit that reaches it.
  blame.located_at_suspect = edit->function != culprit && blame.culprit.started && blame.culprit.calls;
  if (blame.located_at_suspect || (edit->function == culprit && blame.lines.empty())) {
    blame.location = blame.suspect->location;
  }
}

void trace_in_other(Blame& blame, const Comparison& comparison, PairId culprit, const SourceRoots& roots) {
  const FunctionId function = comparison.pair(culprit).candidate;
  if (function != no_function && blame.path.empty()) {
    blame.path = path_symbols(comparison.candidate(), function);
  }
  if (const Location place = locate(comparison, culprit, roots);
      blame.location.line == 0 && place.line != 0) {
    blame.location = place;
  }
}

std::optional<Suspect> only_suspect(std::span<const PatchedFile> patch) {
  const auto edit = only_edit(patch);
  return edit ? std::optional(Suspect{edit->name, {edit->file, edit->line}}) : std::nullopt;
}

}  // namespace profgate
