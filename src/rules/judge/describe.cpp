#include "rules/judge/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "profgate/diff/where.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::judging {
namespace {

std::string how_often(const BeforeAfter& calls) {
  const double ratio = calls.candidate / calls.base;
  const std::string amount =
      ratio >= 2 ? fmt::format("{}x as often", format_count(std::round(ratio * 10) / 10))
                 : fmt::format("{} {} often", format_share(std::abs(ratio - 1)), ratio > 1 ? "more" : "less");
  return fmt::format("{} ({})", amount, from_to(calls, "count"));
}

std::string cost_per_call(const Analysis& analysis, PairId id, const BeforeAfter& calls) {
  const Change change = analysis.change({&id, 1});
  const double expected = change.base * calls.candidate / calls.base;
  if (std::abs(change.candidate - expected) <= std::max(0.02 * expected, change.margin(0.025))) {
    return change.is_exact() ? "same cost per call" : "about the same cost per call";
  }
  return expected > 0 ? "cost per call " + format_change(expected, change.candidate)
                      : "with no cost seen before";
}

bool calls_on_both_sides(const std::optional<BeforeAfter>& calls) {
  return calls && calls->base > 0 && calls->candidate > 0;
}

/// Library cost is best told through the user's own function that is called more or less often, if any is.
PairId most_telling_member(const Analysis& analysis, const Cause& cause) {
  const Comparison& comparison = analysis.comparison();
  return *std::ranges::max_element(cause.members, {}, [&](PairId id) {
    const bool own_code = id != cause.culprit && comparison.extra_calls(id) * cause.change.growth() > 0 &&
                          !comparison.is_library(id);
    return std::tuple(own_code, id == cause.lead, std::abs(analysis.growth(id)));
  });
}

std::string through_others(const Analysis& analysis, const Cause& cause) {
  const Comparison& comparison = analysis.comparison();
  const PairId member = most_telling_member(analysis, cause);
  const std::string name = name_in_sentence(comparison, member);
  const auto calls = comparison.calls(member);
  if (!comparison.candidate().profile().names_exact && is_startup_stub(comparison.symbol(member))) {
    return fmt::format("its cost changed in a compiler clone that gprof lists as {}", name);
  }
  if (comparison.started(member) || comparison.stopped(member)) {
    return fmt::format("{} calls {}", comparison.started(member) ? "now" : "no longer", name) +
           (calls && calls->candidate > 0 ? fmt::format(" ({})", count_of(calls->candidate, "time")) : "");
  }
  if (calls_on_both_sides(calls) && comparison.extra_calls(member) != 0) {
    return fmt::format("calls {} {}, {}", name, how_often(*calls), cost_per_call(analysis, member, *calls));
  }
  return fmt::format("{}, which it uses, costs {}", name,
                     format_change(comparison.cost(member).base, comparison.cost(member).candidate));
}

/// The library function to which most of the function's growth was owed before it was charged.
std::string charged_library(const Comparison& comparison, PairId id) {
  const FunctionId function = comparison.pair(id).candidate;
  if (!comparison.has_edge_costs() || function == no_function ||
      comparison.recorded_change(id).growth() >= comparison.cost(id).growth() / 2) {
    return "";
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
  return worst == no_pair ? "" : fmt::format(", mostly inside {}", name_in_sentence(comparison, worst));
}

std::vector<std::string> path_names(const Side& side, FunctionId id) {
  constexpr std::size_t first_kept = 4;
  constexpr std::size_t last_kept = 12;
  const auto path = hot_path(side, id);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < path.size() && path.size() > 1; ++i) {
    if (i < first_kept || i + last_kept >= path.size()) {
      names.push_back(demangle(side.profile().symbol(path[i])));
    } else if (i == first_kept) {
      names.emplace_back("...");
    }
  }
  return names;
}

std::vector<std::string> borrowed_path(const Studies& studies, const std::string& function) {
  const std::vector patterns{NamePattern::exactly(function)};
  for (const auto& study : studies) {
    const Comparison& comparison = study->comparison();
    const auto found = comparison.has_call_graph() ? study->find(patterns).front() : std::vector<PairId>();
    if (found.size() == 1 && comparison.pair(found.front()).candidate != no_function) {
      return path_names(comparison.candidate(), comparison.pair(found.front()).candidate);
    }
  }
  return {};
}

std::string describe_rename(const Comparison& comparison, PairId id) {
  const auto [before, after, reason] = comparison.pair(id);
  const std::string name = name_in_sentence(comparison, id);
  if (reason == MatchReason::moved_file) {
    return fmt::format("{} moved to {}", name,
                       as_code(base_name(comparison.candidate().profile().file(after))));
  }
  const std::string old_name = as_code(plain_name(comparison.base().profile().symbol(before)));
  return old_name == name ? name + " changed its signature"
                          : fmt::format("{} was renamed {}", old_name, name);
}

}  // namespace

Location locate(const Scope& scope, const Profile& profile, std::string_view file, std::uint32_t line) {
  const bool in_base =
      std::ranges::any_of(scope.workload.base.profiles, [&](const Profile& p) { return &p == &profile; });
  const std::string& own_root =
      (in_base ? scope.workload.base : scope.workload.candidate).provenance.source_root;
  const std::string& root = own_root.empty() ? scope.options.source_root : own_root;
  const auto path = std::filesystem::path(file).lexically_normal();
  const auto relative = path.lexically_relative(root);
  const bool inside = path.is_absolute() && !relative.empty() && *relative.begin() != "..";
  return {.file = (inside ? relative : path).string(), .line = file.empty() ? 0 : line};
}

Location locate(const Scope& scope, const Comparison& comparison, PairId id) {
  const auto [profile, function] = comparison.newest(id);
  return locate(scope, profile, profile.file(function), profile.functions[function].line);
}

std::string name_in_sentence(const Comparison& comparison, PairId id) {
  return as_code(plain_name(comparison.symbol(id)));
}

std::string from_to(const BeforeAfter& values, std::string_view unit) {
  return fmt::format("{} -> {}", format_amount(values.base, unit), format_amount(values.candidate, unit));
}

std::string what_changed(const Analysis& analysis, PairId id) {
  const Comparison& comparison = analysis.comparison();
  const auto calls = comparison.calls(id);
  if (comparison.stopped(id)) {
    return calls ? "no longer runs" : "is no longer seen";
  }
  const std::string library = charged_library(comparison, id);
  if (comparison.started(id)) {
    return (calls ? "did not run in the baseline, and is now called " + count_of(calls->candidate, "time")
                  : "was not seen in the baseline") +
           library;
  }
  const Change change = analysis.change({&id, 1});
  if (change.base == 0 && change.candidate > 0) {
    return "had no cost of its own in the baseline" + library;
  }
  if (!calls_on_both_sides(calls)) {
    return "its own cost is " + format_change(change.base, change.candidate) + library;
  }
  if (comparison.extra_calls(id) == 0) {
    return fmt::format("cost per call {}{}, same calls ({})", format_change(change.base, change.candidate),
                       library, format_count(calls->candidate));
  }
  return fmt::format("is called {}, {}{}", how_often(*calls), cost_per_call(analysis, id, *calls), library);
}

std::string what_changed(const Analysis& analysis, const Cause& cause) {
  std::string text =
      cause.lead == cause.culprit ? what_changed(analysis, cause.lead) : through_others(analysis, cause);
  const Comparison& comparison = analysis.comparison();
  if (const PairId other = most_telling_member(analysis, cause);
      cause.lead == cause.culprit && other != cause.lead &&
      analysis.growth(other) / cause.change.growth() > 0.1) {
    text += "; " + through_others(analysis, cause);
  }
  const double direction = cause.change.growth() < 0 ? -1 : 1;
  const auto by_growth = [&](PairId id) { return direction * analysis.growth(id); };
  const PairId offset = *std::ranges::min_element(cause.members, {}, by_growth);
  if (-by_growth(offset) > std::abs(cause.change.growth()) / 5) {
    text += fmt::format("; the figures are net of cost that moved {} {}", direction > 0 ? "from" : "to",
                        name_in_sentence(comparison, offset));
  } else if (comparison.started(cause.culprit) && cause.change.base > 0) {
    const PairId largest =
        *std::ranges::max_element(cause.members, {}, [&](PairId id) { return comparison.cost(id).base; });
    text += fmt::format("; the figures include {}", name_in_sentence(comparison, largest));
  }
  return text;
}

Finding finding_for(const Scope& scope, const Figure& figure, const Breach& breach, std::string rule) {
  Finding finding{.status = breach.status,
                  .workload = scope.workload.name,
                  .rule = std::move(rule),
                  .limit = (breach.is_ceiling ? "max " : "") + breach.limit.text,
                  .metric = std::string(name_of(figure.measure)),
                  .event = figure.event,
                  .unit = figure.unit,
                  .base = figure.value().base,
                  .candidate = figure.value().candidate,
                  .interval = LimitTest(scope).interval(figure)};
  if (figure.program.base > 0) {
    finding.impact = figure.extra_cost / figure.program.base;
  }
  return finding;
}

void name_function(Finding& finding, const Scope& scope, const Comparison& comparison, PairId id) {
  finding.function = demangle(comparison.symbol(id));
  if (const FunctionId before = comparison.pair(id).base; before != no_function) {
    const std::string old_name = demangle(comparison.base().profile().symbol(before));
    finding.base_function = old_name == finding.function ? "" : old_name;
  }
  finding.location = locate(scope, comparison, id);
}

void trace_function(Finding& finding, const Scope& scope, const Studies& studies, const Study& study,
                    PairId id, std::span<const PairId> members) {
  constexpr std::size_t most_lines = 5;
  const Comparison& comparison = study.comparison();
  const Side& side = comparison.candidate();
  const FunctionId function = comparison.pair(id).candidate;
  if (function == no_function || finding.status == Status::improved) {
    return;
  }
  finding.path =
      side.has_call_graph() ? path_names(side, function) : borrowed_path(studies, finding.function);
  auto grown = finding.event == comparison.metric().name ? grown_lines(comparison, id, scope.patch)
                                                         : std::vector<GrownLine>();
  // A line inlined from the standard library is nothing that the user can edit.
  const double least = grown.empty() ? 0 : grown.front().cost.growth() / 50;
  std::erase_if(grown, [&](const GrownLine& line) {
    return contains(line.file, "/include/c++/") || line.cost.growth() < least;
  });
  for (const GrownLine& line : std::span(grown).first(std::min(grown.size(), most_lines))) {
    finding.lines.push_back(
        {locate(scope, side.profile(), line.file, line.line), line.cost.base, line.cost.candidate});
  }
  if (!finding.lines.empty()) {
    finding.location = finding.lines.front().location;
  }
  if (const auto edit = study.suspects().nearest(id, members)) {
    finding.suspect = {edit->name.empty() ? demangle(comparison.symbol(edit->function)) : edit->name,
                       {edit->file, edit->line}};
    if (finding.lines.empty() && edit->function == id) {
      finding.location = finding.suspect->location;
    }
  }
}

std::vector<std::string> harmless_changes(const Study& study, std::span<const Finding> findings) {
  constexpr std::size_t most_listed = 8;
  const Analysis& analysis = study.main();
  const Comparison& comparison = study.comparison();
  constexpr double least_samples = 20;
  const double least = std::max(0.01 * comparison.total().base,
                                least_samples * comparison.base().per_run(comparison.metric().sample_cost));
  const auto is_accused = [&](PairId id) {
    const std::string name = demangle(comparison.symbol(id));
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.status != Status::improved && finding.function == name;
    });
  };
  std::vector<std::pair<double, std::string>> notes;
  for (PairId id = 0; id < comparison.size(); ++id) {
    const auto& cost = comparison.cost(id);
    if (comparison.pair(id).reason > MatchReason::alias && std::min(cost.base, cost.candidate) > least &&
        !comparison.is_library(id) && !is_accused(id)) {
      notes.emplace_back(cost.base, describe_rename(comparison, id));
    }
  }
  const auto growth = [&](PairId id) { return comparison.cost(id).growth(); };
  for (const auto& members : analysis.moves()) {
    const auto [giver, taker] = std::ranges::minmax(members, {}, growth);
    if (const double moved = std::min(-growth(giver), growth(taker));
        moved > least && least > 0 && !is_accused(taker)) {
      notes.emplace_back(
          moved,
          fmt::format("{} of the program moved from {} to {}", format_share(moved / comparison.total().base),
                      name_in_sentence(comparison, giver), name_in_sentence(comparison, taker)));
    }
  }
  std::ranges::sort(notes, std::greater<>());
  std::vector<std::string> sentences(std::min(notes.size(), most_listed));
  std::ranges::transform(std::span(notes).first(sentences.size()), sentences.begin(),
                         [](auto& note) { return std::move(note.second); });
  return sentences;
}

}  // namespace profgate::judging
