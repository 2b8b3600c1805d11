#include "report/trend/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "profgate/policy/waivers.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/shell_word.hpp"
#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"
#include "report/describe/describers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report::trend {
namespace {

std::string short_commit(const std::string& commit) {
  constexpr std::size_t digits = 7;
  return commit.size() >= 32 && names_commit(commit.substr(0, digits), commit) ? commit.substr(0, digits)
                                                                               : clip(commit, 40);
}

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

std::string obstacle_words(const TrendResult& result) {
  if (result.obstacle == Obstacle::newest_damaged) {
    return "a damaged file may be the newest run";
  }
  for (const WorkloadTrend& workload : result.workloads) {
    for (const Gap& gap : workload.gaps) {
      if (gap.last + 1 == workload.runs.size() &&
          gap.finding.has_value() == (result.obstacle != Obstacle::newest_missing)) {
        return gap_words(result, workload, gap);
      }
    }
  }
  const RunLabel& newest = result.workloads.front().runs.back();
  return fmt::format("too few runs{} to show a trend", newest.machine.empty() && newest.compiler.empty()
                                                           ? ""
                                                           : " with this machine and compiler");
}

bool waits_more(const LevelChange& change) {
  return change.finding && change.finding->decision.reason == Reason::waits_more;
}

/// A step in elapsed time says nothing new if CPU time has it too, whose waiver also covers it.
bool repeats_cpu_time(const Notice& notice) {
  const LevelChange& step = *notice.change;
  const auto is_same = [&](const LevelChange& other) {
    return other.index == step.index && other.status <= step.status;
  };
  if (notice.series->event != "elapsed_time" || notice.series->unit.empty() || notice.is_creep() ||
      waits_more(step)) {
    return false;
  }
  const auto cpu = std::ranges::find(notice.workload->series, "cpu_time", &TrendSeries::event);
  return cpu != notice.workload->series.end() && std::ranges::any_of(cpu->change_points, is_same);
}

bool has_steps_apart(const Notice& notice) {
  const LevelChange& change = *notice.change;
  return format_change(change.before, change.after) !=
         format_change(change.before, change.after - change.set_apart);
}

std::string workload_prefix(const TrendResult& result, const WorkloadTrend& workload) {
  return result.workloads.size() > 1 ? as_code(clip(workload.name, 60)) + ": " : "";
}

}  // namespace

std::vector<Notice> notices_of(const TrendResult& result) {
  std::vector<Notice> notices;
  for (const WorkloadTrend& workload : result.workloads) {
    for (const TrendSeries& series : workload.series) {
      for (const LevelChange& change : series.change_points) {
        notices.push_back({&workload, &series, &change});
      }
      if (series.creep) {
        notices.push_back({&workload, &series, &*series.creep});
      }
    }
  }
  std::erase_if(notices, [](const Notice& notice) {
    return notice.change->status == TrendStatus::minor || repeats_cpu_time(notice);
  });
  std::ranges::stable_sort(notices, {}, [](const Notice& notice) {
    return std::tuple(std::min(notice.change->status, TrendStatus::old), notice.is_creep(),
                      notice.workload->runs.size() - notice.change->index, !notice.series->is_function);
  });
  return notices;
}

std::vector<std::string> accept_lines(std::span<const Notice> notices) {
  std::vector<std::string> lines;
  for (const Notice& notice : notices) {
    if (notice.change->waiver) {
      add_once(lines, "  - " + waiver_entry(notice.change->waiver));
    }
  }
  if (!lines.empty()) {
    lines.insert(lines.begin(), "accept:");
  }
  return lines;
}

std::string waiver_entry(const std::optional<Waiver>& waiver) {
  Waiver offered = waiver.value_or(Waiver());
  offered.reason = placeholder_reason;
  return waiver ? waiver_text(offered) : "";
}

std::string bisect_command(const Notice& notice) {
  const RunLabel& good = notice.workload->runs[notice.change->previous];
  const RunLabel& bad = notice.workload->runs[notice.change->index];
  if (notice.change->status > TrendStatus::old || notice.is_creep() || notice.series->unit.empty() ||
      good.commit.empty() || bad.commit.empty() || names_commit(good.commit, bad.commit) ||
      names_commit(good.commit, bad.sole_parent)) {
    return {};
  }
  std::vector<std::string> command(notice.workload->command.size());
  std::ranges::transform(notice.workload->command, command.begin(), shell_word);
  return fmt::format("profgate bisect --good {} --bad {} --build {} -- {}", shell_word(good.commit),
                     shell_word(bad.commit), bad.build.empty() ? "BUILD" : shell_word(bad.build),
                     command.empty() ? "COMMAND" : join(command, " "));
}

std::vector<std::string> bisect_lines(std::span<const Notice> notices) {
  std::vector<std::string> lines;
  std::vector<std::string> hints;
  for (const Notice& notice : notices) {
    if (std::string command = notice.is_new() ? bisect_command(notice) : ""; !command.empty()) {
      add_once(lines, std::move(command));
      if (notice.workload->runs[notice.change->index].build.empty()) {
        add_once<std::string>(
            hints, "# Replace BUILD with your build command, in quotes. 'history add --build' stores it.");
      }
      if (notice.workload->command.empty()) {
        add_once<std::string>(hints, "# Replace COMMAND with the command that runs the workload.");
      }
    }
  }
  lines.insert(lines.end(), hints.begin(), hints.end());
  return lines;
}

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

std::string summary(const TrendResult& result, std::span<const Notice> notices) {
  if (result.verdict == Verdict::inconclusive) {
    return obstacle_words(result);
  }
  if (result.verdict == Verdict::pass) {
    const auto warnings = std::ranges::count_if(notices, &Notice::is_new);
    return "no new regression" +
           (warnings == 0 ? "" : ", " + count_of(static_cast<double>(warnings), "warning"));
  }
  const Notice& first = notices.front();
  const LevelChange& change = *first.change;
  return fmt::format("{} {} {} {}", subject(result, *first.workload, *first.series), change_words(first),
                     first.is_creep() ? "since" : "at",
                     as_code(run_name(*first.workload, first.is_creep() ? change.previous : change.index)));
}

std::string scope(const TrendResult& result) {
  std::size_t runs = 0;
  std::vector<std::int64_t> dates;
  for (const WorkloadTrend& workload : result.workloads) {
    runs += workload.runs.size();
    for (const RunLabel& run : workload.runs) {
      if (run.date) {
        dates.push_back(*run.date);
      }
    }
  }
  const std::string period = dates.empty()
                                 ? ""
                                 : fmt::format(" from {} to {}", format_day(std::ranges::min(dates)),
                                               format_day(std::ranges::max(dates)));
  return fmt::format("{}{}; a step is new for {}; rules: {}", count_of(static_cast<double>(runs), "run"),
                     period, count_of(static_cast<double>(result.recent_runs), "run"), as_code(result.rules));
}

std::string run_name(const WorkloadTrend& workload, std::size_t run) {
  const RunLabel& label = workload.runs[run];
  if (!label.tags.empty()) {
    return clip(label.tags.front(), 40);
  }
  if (!label.commit.empty()) {
    return short_commit(label.commit);
  }
  return label.date ? format_day(*label.date) : fmt::format("run {}", run);
}

std::string commit_link(const RunLabel& run, std::string_view commit_url) {
  return commit_url.empty() || run.commit.empty() ? ""
                                                  : link_prefix(commit_url) + percent_encoded(run.commit, "");
}

std::string subject(const TrendResult& result, const WorkloadTrend& workload, const TrendSeries& series) {
  const std::string prefix = workload_prefix(result, workload);
  if (series.is_function) {
    return prefix + function_code(series.name);
  }
  const bool is_column = series.unit.empty();
  return prefix + (is_column ? as_code(clip(series.name, 60)) : event_words(series.name));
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

std::string gap_words(const TrendResult& result, const WorkloadTrend& workload, const Gap& gap) {
  const std::string what = gap.is_column ? as_code(clip(gap.event, 60)) : event_words(gap.event);
  const std::string first = as_code(run_name(workload, gap.first));
  const std::string when = gap.first == gap.last
                               ? "at " + first
                               : fmt::format("from {} to {}", first, as_code(run_name(workload, gap.last)));
  if (!gap.finding) {
    return fmt::format("{}the value of {} is missing {}", workload_prefix(result, workload), what, when);
  }
  const Decision& decision = gap.finding->decision;
  const MeasuredChange& figure = *decision.figure;
  const bool is_proven = decision.reason == Reason::broken_workload;
  return fmt::format(
      "{}the workload {} {}: {} fell from {} to {}{}", workload_prefix(result, workload),
      is_proven ? "broke" : "may have broken", when, gap.is_column ? what : event_words(figure.event),
      format_amount(figure.change.base, figure.unit), format_amount(figure.change.candidate, figure.unit),
      is_proven ? ", and it printed something else" : "");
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

Phrase commit_range(const Notice& notice, std::string_view commit_url) {
  const WorkloadTrend& workload = *notice.workload;
  const RunLabel& run = workload.runs[notice.change->index];
  const std::string from = run_name(workload, notice.change->previous);
  const std::string to = run_name(workload, notice.change->index);
  const bool adds_day = run.date && !notice.is_creep() && to != format_day(*run.date);
  return {.text = as_code(from + ".." + to) + (adds_day ? ", " + format_day(*run.date) : ""),
          .link = commit_link(run, commit_url)};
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
  if (waits_more(change)) {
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
