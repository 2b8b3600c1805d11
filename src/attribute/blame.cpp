#include "profgate/attribute/blame.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <tuple>

#include "profgate/attribute/guilty_lines.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/symbols/source_map.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// Of the calls to functions that pass the test, those whose cost grew most.
std::optional<CallChange> most_grown_call(const Comparison& comparison, PairId caller, const auto& test) {
  std::optional<CallChange> worst;
  for (const CallChange& call : comparison.callees(caller)) {
    if (call.cost.growth() > (worst ? worst->cost.growth() : 0) && test(call)) {
      worst = call;
    }
  }
  return worst;
}

/// The library function to which most of the function's growth was owed before it was charged; or no_pair.
PairId charged_library(const Comparison& comparison, PairId id) {
  if (!comparison.has_edge_costs() ||
      comparison.recorded_change(id).growth() >= comparison.cost(id).growth() / 2) {
    return no_pair;
  }
  const auto call = most_grown_call(comparison, id,
                                    [&](const CallChange& one) { return comparison.is_library(one.callee); });
  return call ? call->callee : no_pair;
}

CallsChange calls_change(const Comparison& comparison, const CallChange& call) {
  return {std::string(comparison.symbol(call.caller)), std::string(comparison.symbol(call.callee)),
          call.calls, call.was_inlined || call.is_inlined};
}

/// Follows the growth down from the culprit, through library code and new code, to a copy.
std::optional<CallsChange> find_copies(const Comparison& comparison, PairId id, double growth) {
  constexpr int deepest = 12;
  for (int depth = 0; depth < deepest; ++depth) {
    const auto call = most_grown_call(comparison, id, [](const CallChange&) { return true; });
    const auto copy = most_grown_call(comparison, id, [&](const CallChange& one) {
      return (!one.calls || one.calls->growth() > 0) &&
             special_member(comparison.symbol(one.callee)) == SpecialMember::copy;
    });
    if (copy && copy->cost.growth() >= growth * constants::least_culprit_part) {
      return calls_change(comparison, *copy);
    }
    if (!call || !(comparison.is_library(call->callee) || comparison.started(call->callee))) {
      break;
    }
    id = call->callee;
  }
  return std::nullopt;
}

/// The user's own copy constructor or assignment, wherever the culprit's change makes it run.
std::optional<CallsChange> find_copying_member(const Comparison& comparison, const Cause& cause) {
  for (const PairId id : cause.members) {
    double growth = 0;
    for (const CallChange& call : comparison.callers(id)) {
      growth += call.cost.growth();
    }
    if (id != cause.culprit && comparison.extra_calls(id) > 0 &&
        growth >= cause.change.growth() * constants::least_culprit_part &&
        special_member(comparison.symbol(id)) == SpecialMember::copy) {
      return CallsChange{"", std::string(comparison.symbol(id)), comparison.calls(id),
                         comparison.calls_are_estimated(id)};
    }
  }
  return std::nullopt;
}

/// Of the calls into and out of the culprit that used to be inlined, the costliest, unless it is negligible.
std::optional<CallsChange> find_lost_inlining(const Comparison& comparison, PairId id, double growth) {
  auto calls = comparison.callers(id);
  std::ranges::copy(comparison.callees(id), std::back_inserter(calls));
  const auto worst = std::ranges::max_element(
      calls, {}, [](const CallChange& call) { return call.lost_inlining() ? call.cost.growth() : 0; });
  return worst != calls.end() && worst->lost_inlining() &&
                 worst->cost.growth() > growth / constants::negligible_ratio
             ? std::optional(calls_change(comparison, *worst))
             : std::nullopt;
}

std::vector<std::string> summed_symbols(const Comparison& comparison, std::vector<PairId> members) {
  std::ranges::stable_sort(members, std::greater<>(),
                           [&](PairId id) { return std::abs(comparison.cost(id).growth()); });
  std::vector<std::string> symbols(members.size());
  std::ranges::transform(members, symbols.begin(),
                         [&](PairId id) { return std::string(comparison.symbol(id)); });
  return symbols;
}

FunctionChange function_change(const Attribution& attribution, PairId id) {
  const Comparison& comparison = attribution.comparison();
  const PairId library = charged_library(comparison, id);
  return {.symbol = std::string(comparison.symbol(id)),
          .cost = attribution.change({&id, 1}),
          .calls = comparison.calls(id),
          .calls_changed = comparison.extra_calls(id) != 0,
          .calls_estimated = comparison.calls_are_estimated(id),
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
        std::ranges::count(comparison.callers(telling), cause.culprit, &CallChange::caller) > 0;
    blame.affected_is_misnamed =
        !comparison.candidate().profile().names_exact && is_startup_stub(comparison.symbol(telling));
  }
  if (const PairId offset = std::ranges::min(cause.members, {}, part); -part(offset) > least) {
    blame.offset_by = comparison.symbol(offset);
  } else if (blame.culprit.started && cause.change.base > least) {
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
    blame.summed = summed_symbols(comparison, {cause->members.begin(), cause->members.end()});
  }
  if (const double growth = cause ? cause->change.growth() : blame.culprit.cost.growth();
      growth > 0 && comparison.has_edge_costs()) {
    blame.copies = find_copies(comparison, culprit, growth);
    blame.copies = blame.copies || cause == nullptr ? blame.copies : find_copying_member(comparison, *cause);
    blame.not_inlined = find_lost_inlining(comparison, culprit, growth);
  }
  return blame;
}

void trace(Blame& blame, const Comparison& comparison, PairId culprit, const Cause* cause,
           const Suspects& suspects, const SourceRoots& roots) {
  constexpr std::size_t most_lines = 5;
  constexpr std::size_t most_suspects = 4;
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
    return is_system_header(line.file) || line.cost.growth() < least;
  });
  for (const GrownLine& line : first_items(grown, most_lines)) {
    const PatchedFile* file = find_patched(suspects.patch(), line.file);
    const bool edited = file != nullptr && std::ranges::any_of(file->lines, [&](const ChangedLine& change) {
                          return change.added && change.line == line.line;
                        });
    blame.lines.push_back(
        {location_under(roots.candidate, line.file, line.line), line.cost.base, line.cost.candidate, edited});
  }
  if (!blame.lines.empty()) {
    blame.location = blame.lines.front().location;
  }
  const auto ranked = suspects.likeliest(culprit, members);
  const PairId edited = ranked.empty() ? no_pair : ranked.front();
  if (edited != no_pair) {
    blame.suspect = suspects.edit_in(edited, edited == culprit ? blame.location.line : 0);
    // Code that is not edited, and only now runs, is slow because of the edit that reaches it.
    blame.located_at_suspect = edited != culprit && blame.culprit.started && blame.culprit.calls;
    if (blame.located_at_suspect || (edited == culprit && blame.lines.empty())) {
      blame.location = blame.suspect->location;
    }
  }
  if (edited == culprit) {
    return;
  }
  auto edits = few_edits(suspects.patch(), comparison.candidate().profile().units);
  for (const PairId id : first_items(ranked, edits.empty() ? most_suspects : 0)) {
    edits.push_back(suspects.edit_in(id, 0));
  }
  add_distant_edits(std::move(edits), blame.location.file, blame.suspect, blame.other_edits);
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

void add_distant_edits(std::vector<Suspect> edits, std::string_view near, std::optional<Suspect>& suspect,
                       std::vector<Suspect>& others) {
  const auto stands_out = [&](const Suspect& edit) {
    return edits.size() == 1 ||
           (base_name(edit.location.file) == base_name(near) && edit.change.substr(1).starts_with(" #"));
  };
  if (!suspect && std::ranges::count_if(edits, stands_out) == 1) {
    suspect = *std::ranges::find_if(edits, stands_out);
  }
  others = std::move(edits);
  std::erase_if(others, [&](const Suspect& other) {
    return suspect && other.location.file == suspect->location.file &&
           (other.location.line == suspect->location.line || other.function == plain_name(suspect->function));
  });
}

}  // namespace profgate
