#include "rules/judge/findings.hpp"

#include <algorithm>

#include "profgate/diff/where.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate::judging {
namespace {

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

/// Takes a hot path or a place that the finding lacks from a study that has it.
void borrow_from_other_studies(Finding& finding, const Scope& scope, const Studies& studies,
                               const Study& own) {
  const std::vector patterns{NamePattern::exactly(finding.function)};
  for (const auto& study : studies) {
    const Comparison& comparison = study->comparison();
    const bool has_path =
        finding.path.empty() && !own.comparison().has_call_graph() && comparison.has_call_graph();
    if (study.get() == &own || (!has_path && finding.location.line != 0)) {
      continue;
    }
    const auto found = study->find(patterns).front();
    if (found.size() != 1 || comparison.pair(found.front()).candidate == no_function) {
      continue;
    }
    if (has_path) {
      finding.path = path_names(comparison.candidate(), comparison.pair(found.front()).candidate);
    }
    if (const Location place = locate(scope, comparison, found.front());
        finding.location.line == 0 && place.line != 0) {
      finding.location = place;
    }
  }
}

}  // namespace

Location locate(const Scope& scope, const Profile& profile, std::string_view file, std::uint32_t line) {
  const bool in_base =
      std::ranges::any_of(scope.workload.base.profiles, [&](const Profile& p) { return &p == &profile; });
  const std::string& own_root =
      (in_base ? scope.workload.base : scope.workload.candidate).provenance.source_root;
  const std::string& root = own_root.empty() ? scope.options.source_root : own_root;
  return location_under(root, file, line);
}

Location locate(const Scope& scope, const Comparison& comparison, PairId id) {
  const auto [profile, function] = comparison.newest(id);
  return locate(scope, profile, profile.file(function), profile.functions[function].line);
}

Finding finding_for(const Scope& scope, const Figure& figure, const Breach& breach, std::string rule) {
  Finding finding{.status = breach.status,
                  .workload = scope.workload.name,
                  .rule = std::move(rule),
                  .limit = breach.text(),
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
  finding.path = path_names(side, function);
  borrow_from_other_studies(finding, scope, studies, study);
  auto grown = finding.event == comparison.metric().name
                   ? grown_lines(comparison, id, members, scope.options.patch)
                   : std::vector<GrownLine>();
  // A line inlined from the standard library is nothing that the user can edit.
  const double least = grown.empty() ? 0 : grown.front().cost.growth() / 50;
  std::erase_if(grown, [&](const GrownLine& line) {
    return contains(line.file, "/include/c++/") || line.cost.growth() < least;
  });
  for (const GrownLine& line : first_items(grown, most_lines)) {
    finding.lines.push_back(
        {locate(scope, side.profile(), line.file, line.line), line.cost.base, line.cost.candidate});
  }
  if (!finding.lines.empty()) {
    finding.location = finding.lines.front().location;
  }
  const auto edit = study.suspects().nearest(id, members);
  if (!edit) {
    return;
  }
  finding.suspect = {edit->name.empty() ? demangle(comparison.symbol(edit->function)) : edit->name,
                     {edit->file, edit->line}};
  if (edit->function == id) {
    finding.location = finding.lines.empty() ? finding.suspect->location : finding.location;
  } else if (comparison.started(id) && comparison.calls(id)) {
    // Code that is not edited, and only now runs, is slow because of the edit that reaches it.
    finding.location = finding.suspect->location;
    finding.cause += "; it is not edited, so the line shown is the suspect's";
  }
}

}  // namespace profgate::judging
