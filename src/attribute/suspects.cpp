#include "profgate/attribute/suspects.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "attribute/edits.hpp"
#include "attribute/flow_changes.hpp"
#include "profgate/attribute/guilty_lines.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// How an edited function bears on a culprit, likeliest first.
enum class Relation {
  itself,
  starts_it,
  grew_with_it,
  caller,
  changed_callee,
  callee,
  changed_nearby,
  unrelated
};

struct Distance {
  int up = 0;    ///< Along the hot path.
  int down = 0;  ///< From there. Library frames count for nothing.
};

boost::unordered_flat_map<PairId, Distance> distances_from(const Comparison& comparison, FunctionId culprit) {
  constexpr int most_steps_down = 2;
  const Side& side = comparison.candidate();
  const auto& pair_of = comparison.matching().of_candidate;
  boost::unordered_flat_map<PairId, Distance> distances;
  auto path = hot_path(side, culprit);
  std::ranges::reverse(path);
  for (int up = 0; const FunctionId caller : path) {
    distances.try_emplace(pair_of[caller], Distance{up++});
  }
  for (int up = 0; up < std::ssize(path) && side.has_call_graph(); ++up) {
    std::vector<std::pair<FunctionId, int>> queue{{path[up], 0}};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const auto [caller, steps] = queue[next];
      for (const std::uint32_t index : side.graph().edges_from(caller)) {
        const FunctionId callee = side.profile().edges[index].callee;
        const int down = steps + (comparison.is_library(pair_of[callee]) ? 0 : 1);
        if (down <= most_steps_down && distances.try_emplace(pair_of[callee], Distance{up, down}).second) {
          queue.emplace_back(callee, down);
        }
      }
    }
  }
  return distances;
}

/// An edit that leaves the cost of each call as it was has probably changed nothing. Samples cannot tell.
bool runs_differently(const Comparison& comparison, PairId id) {
  const BeforeAfter& cost = comparison.cost(id);
  const BeforeAfter calls = comparison.calls(id).value_or(BeforeAfter{1, 1});
  return comparison.is_sampled() || calls.base == 0 ||
         std::abs(cost.candidate * calls.base - cost.base * calls.candidate) >
             constants::least_call_change * cost.base * calls.candidate;
}

Suspect suspect_at(std::string_view name, const PatchedFile& file, const ChangedLine& change) {
  return {std::string(name.empty() ? base_name(file.path) : name),
          {file.path, change.line},
          (change.added ? "+ " : "- ") + std::string(trim(change.text))};
}

/// A header, unlike a unit, may bear on code that ran without having any of its own.
bool is_idle_unit(std::string_view path, std::span<const BuildUnit> units) {
  const bool is_unit =
      path.ends_with(".c") || path.ends_with(".cc") || path.ends_with(".cpp") || path.ends_with(".cxx");
  return is_unit && !units.empty() && std::ranges::none_of(units, [&](const BuildUnit& unit) {
           return base_name(unit.source) == base_name(path);
         });
}

std::string_view enclosing_name(const ChangedLine& change) {
  constexpr std::string_view define = "define ";
  for (const std::string_view text : {trim(change.text), trim(change.within)}) {
    if (text.starts_with('#') && trim(text.substr(1)).starts_with(define)) {
      const std::string_view name = trim(trim(text.substr(1)).substr(define.size()));
      return {name.begin(), std::ranges::find_if_not(name, is_identifier_part)};
    }
  }
  return defined_name(change.within);
}

}  // namespace

std::vector<Suspect> few_edits(std::span<const PatchedFile> patch, std::span<const BuildUnit> units) {
  constexpr std::uint32_t most_lines_apart = 10;
  constexpr std::size_t most_places = 6;
  std::vector<Suspect> places;
  for (const PatchedFile& file : patch) {
    const bool is_source = is_source_file(file.path);
    if (!(is_source || is_build_file(file.path)) || is_idle_unit(file.path, units)) {
      continue;
    }
    const ChangedLine* last = nullptr;
    for (const ChangedLine& change : file.lines) {
      const Suspect suspect = suspect_at(is_source ? enclosing_name(change) : "", file, change);
      if (last == nullptr || change.line - last->line > most_lines_apart) {
        places.push_back(suspect);
      } else if (change.added && places.back().change.starts_with('-') &&
                 places.back().location.line == change.line) {
        places.back() = suspect;  // The line that replaces a deleted one says more.
      }
      last = &change;
    }
    if (places.size() > most_places) {
      return {};
    }
  }
  return places;
}

std::optional<Suspect> settings_edit(std::span<const PatchedFile> patch, const SettingsChange& change) {
  const auto names_any = [](std::string_view text, const auto& words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
  };
  static constexpr auto hints = std::to_array<std::string_view>(
      {"FLAGS", "BUILD_TYPE", "buildtype", "compile_options", "copts", "COMPILER", "CC", "CXX"});
  std::optional<Suspect> best;
  std::tuple<bool, bool, bool> best_rank;
  for (const PatchedFile& file : patch) {
    for (const ChangedLine& line :
         std::span(file.lines).first(is_build_file(file.path) ? file.lines.size() : 0)) {
      const std::tuple rank(names_any(line.text, line.added ? change.added : change.dropped),
                            names_any(line.text, hints), line.added);
      if (!trim(line.text).starts_with('#') && (std::get<0>(rank) || std::get<1>(rank)) && rank > best_rank) {
        best = suspect_at("", file, line);
        best_rank = rank;
      }
    }
  }
  return best;
}

Suspects::Suspects(const Comparison& comparison, std::span<const PatchedFile> patch)
    : comparison_(&comparison), patch_(patch), edits_(find_edits(comparison, patch)) {}

std::vector<PairId> Suspects::likeliest(PairId culprit, std::span<const PairId> members) const {
  const Comparison& comparison = *comparison_;
  const FunctionId function = comparison.pair(culprit).candidate;
  if (edits_.empty() || function == no_function) {
    return {};
  }
  const Side& side = comparison.candidate();
  const auto distances = distances_from(comparison, function);
  const auto counts = execution_counts(side, function);
  const auto remoteness = [&](PairId id) {
    const FunctionId edited = comparison.pair(id).candidate;
    const auto found = distances.find(id);
    const Distance distance = found == distances.end() ? Distance{} : found->second;
    const double calls = side.calls(edited).value_or(0);
    const bool shares_file = side.profile().file(edited) == side.profile().file(function);
    const bool changed = runs_differently(comparison, id);
    // Without a call graph, a callee is known only by being called as often as one of the culprit's lines
    // ran.
    const bool is_callee = side.has_call_graph()
                               ? distance.up == 0 && distance.down > 0
                               : std::ranges::count(counts, calls, &CountedLines::count) > 0;
    Relation relation = changed && (found != distances.end() || !side.has_call_graph() || shares_file)
                            ? Relation::changed_nearby
                            : Relation::unrelated;
    if (id == culprit) {
      relation = Relation::itself;
    } else if (comparison.started(culprit) && distance.up == 1 && distance.down == 0) {
      relation = Relation::starts_it;
    } else if (changed && std::ranges::count(members, id) > 0) {
      relation = Relation::grew_with_it;
    } else if (distance.up > 0 && distance.down == 0) {
      // Far up the path lies `main`, which is above everything and explains little.
      relation = distance.up <= 2 ? Relation::caller : Relation::changed_nearby;
    } else if (is_callee) {
      relation = changed ? Relation::changed_callee : Relation::callee;
    }
    return std::tuple(relation, !shares_file, distance.up + distance.down,
                      -std::abs(comparison.cost(id).growth()), id);
  };
  std::vector<decltype(remoteness(culprit))> ranks;
  ranks.reserve(edits_.size());
  for (const auto& [id, edits] : edits_) {
    ranks.push_back(remoteness(id));
  }
  std::erase_if(ranks, [](const auto& rank) { return std::get<Relation>(rank) == Relation::unrelated; });
  std::ranges::sort(ranks);
  std::vector<PairId> ids(ranks.size());
  std::ranges::transform(ranks, ids.begin(), [](const auto& rank) { return std::get<PairId>(rank); });
  return ids;
}

Suspect Suspects::edit_in(PairId id, std::uint32_t line) const {
  const FunctionEdits& edits = edits_.at(id);
  const ChangedLine* nearest = std::ranges::min(edits.lines, {}, [&](const ChangedLine* change) {
    return std::tuple(trim(change->text).starts_with('#'), std::abs(std::int64_t{change->line} - line),
                      !change->added);
  });
  return suspect_at(edits.inlined_name.empty() ? demangle(comparison_->symbol(id)) : edits.inlined_name,
                    *edits.file, *nearest);
}

}  // namespace profgate
