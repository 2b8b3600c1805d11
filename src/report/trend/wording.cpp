#include "report/trend/wording.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"
#include "report/describe/describers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report::trend {
namespace {

/// "the compiler changed from `gcc 12` to `gcc 13`"
std::string environment_words(const RunLabel& from, const RunLabel& to) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view what, std::string RunLabel::* field) {
    const auto shown = [](const std::string& name) {
      return name.empty() ? "an unknown one" : as_code(name);
    };
    if (from.*field != to.*field) {
      parts.push_back(
          fmt::format("the {} changed from {} to {}", what, shown(from.*field), shown(to.*field)));
    }
  };
  add("machine", from.machine == to.machine ? &RunLabel::cpu : &RunLabel::machine);
  add("compiler", &RunLabel::compiler);
  return join(parts, ", and ");
}

std::string finding_note(const KeptDecision& finding) {
  const Decision& decision = finding.decision;
  const Doubt doubt =
      decision.status == Status::inconclusive && decision.breach ? decision.breach->doubt : Doubt::none;
  if (doubt != Doubt::none) {
    static const std::map<Doubt, std::string_view> causes{
        {Doubt::source_layout, "gcov cannot tell this growth from reformatting"},
        {Doubt::new_branches, "the growth is in branches that the optimiser may merge"},
        {Doubt::other_libc,
         "the C library chose other routines, as on another processor, or its loader had more to do"}};
    const std::string_view cause =
        causes.contains(doubt) ? causes.at(doubt) : "the figures vary from run to run";
    return fmt::format("not proven: {}; `profgate run` settles it by measuring both commits", cause);
  }
  if (decision.status == Status::accepted && !decision.waiver && !finding.blame) {
    return "the growth of its functions is accepted";
  }
  return describe_decision(*finding.policy, decision, nullptr).advice;
}

bool has_steps_apart(const Notice& notice) {
  const LevelChange& change = *notice.change;
  return format_change(change.before, change.after) !=
         format_change(change.before, change.after - change.set_apart);
}

}  // namespace

std::string_view status_word(TrendStatus status) {
  static constexpr std::array<std::string_view, 9> words{
      "fail", "warn", "old", "accepted", "reverted", "environment", "moved", "improved", "minor"};
  return words.at(static_cast<std::size_t>(status));
}

Phrase status_phrase(TrendStatus status) {
  const Tone calm = status == TrendStatus::improved ? Tone::good : Tone::dim;
  const Tone alert = status == TrendStatus::fail ? Tone::bad : Tone::doubt;
  return {std::string(status_word(status)), status <= TrendStatus::warn ? alert : calm};
}

std::optional<Finding> function_finding(const LevelChange& change) {
  const auto& kept = change.finding;
  return kept && kept->blame ? std::optional(describe_decision(*kept->policy, kept->decision, &*kept->blame))
                             : std::nullopt;
}

std::string note_of(const Notice& notice) {
  const LevelChange& change = *notice.change;
  if (change.status == TrendStatus::environment) {
    return environment_words(notice.workload->runs[change.previous], notice.workload->runs[change.index]);
  }
  if (change.status == TrendStatus::moved) {
    return "another function is to blame, or the cost only moved";
  }
  if (!change.refusal.empty()) {
    return "the runs cannot be compared: " + change.refusal;
  }
  if (change.may_be_chance && change.status <= TrendStatus::old) {
    return "not proven: among this many series, it could be chance";
  }
  if (notice.is_creep() && change.status == TrendStatus::old) {
    return "it has stopped growing";
  }
  if (notice.is_creep() && notice.is_new() && !notice.workload->pin &&
      change.finding->decision.status == Status::fail) {
    return "creep fails only against a pinned run: set `trend.since` in the rules, or pass `--since`";
  }
  return change.finding ? finding_note(*change.finding) : "";
}

std::string limit_of(const LevelChange& change) {
  return change.finding && change.finding->decision.breach ? change.finding->decision.breach->text() : "";
}

std::string change_words(const Notice& notice) {
  const LevelChange& change = *notice.change;
  return (notice.is_creep() ? "crept " : "") + format_change(change.before, change.after - change.set_apart);
}

std::string figures(const Notice& notice) {
  const LevelChange& change = *notice.change;
  const TrendSeries& series = *notice.series;
  const std::string_view each = notice.workload->per_iteration ? ", for one iteration" : "";
  if (const auto finding = function_finding(change)) {
    return finding_figures(*finding) + std::string(each);
  }
  const std::string levels = fmt::format(" ({} -> {})", format_amount(change.before, series.unit),
                                         format_amount(change.after, series.unit));
  const std::string limit = limit_of(change);
  return fmt::format("{}{}{}{}{}", series.is_function ? "self " + event_words(series.event) + " " : "",
                     change_words(notice), has_steps_apart(notice) ? "" : levels,
                     limit.empty() ? "" : ", limit " + limit, each);
}

std::vector<std::string> details(const Notice& notice) {
  const LevelChange& change = *notice.change;
  std::vector<std::string> lines;
  const auto finding = function_finding(change);
  if (std::string cause = finding ? finding_cause(*finding) : ""; !cause.empty()) {
    lines.push_back(std::move(cause));
  }
  if (finding && !finding->location.file.empty()) {
    lines.push_back("at " + place_phrase(finding->location).text);
  }
  if (std::string note = note_of(notice); !note.empty()) {
    lines.push_back(std::move(note));
  }
  if (notice.waits_more()) {
    lines.push_back(describe_decision(*change.finding->policy, change.finding->decision, nullptr).cause);
  }
  if (has_steps_apart(notice)) {
    lines.push_back(fmt::format(
        "in all it changed by {} ({} -> {}); the rest came in steps, or with another machine or compiler",
        format_change(change.before, change.after), format_amount(change.before, notice.series->unit),
        format_amount(change.after, notice.series->unit)));
  }
  if (change.confidence && !notice.series->exact) {
    lines.push_back("confidence " +
                    (*change.confidence > 0.999 ? "over 99.9%" : format_share(*change.confidence)));
  }
  if (!notice.series->former_names.empty()) {
    lines.push_back("formerly " + function_code(notice.series->former_names.back()));
  }
  for (const Contributor& part : change.contributors) {
    lines.push_back(fmt::format(
        "{} from {}{} ({} -> {})", format_change(part.impact), function_code(part.function),
        part.others == 0
            ? ""
            : " and " + count_of(static_cast<double>(part.others), "function") + " that it affects",
        format_amount(part.before, notice.series->unit), format_amount(part.after, notice.series->unit)));
  }
  return lines;
}

}  // namespace profgate::report::trend
