#include "report/trend/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "profgate/util/dates.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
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
  std::erase_if(notices, [](const Notice& notice) { return notice.change->status == TrendStatus::minor; });
  std::ranges::stable_sort(notices, {}, [](const Notice& notice) {
    return std::tuple(std::min(notice.change->status, TrendStatus::old), notice.is_creep(),
                      notice.workload->runs.size() - notice.change->index, !notice.series->is_function);
  });
  return notices;
}

std::vector<std::string> accept_lines(std::span<const Notice> notices) {
  std::vector<std::string> lines;
  for (const Notice& notice : notices) {
    if (!notice.change->waiver.empty()) {
      add_once(lines, "  - " + notice.change->waiver);
    }
  }
  if (!lines.empty()) {
    lines.insert(lines.begin(), "accept:");
  }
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
    const RunLabel& newest = result.workloads.front().runs.back();
    const std::string_view alike =
        newest.machine.empty() && newest.compiler.empty() ? "" : " with this machine and compiler";
    return result.newest_damaged ? "a damaged file may be the newest run"
                                 : fmt::format("too few runs{} to show a trend", alike);
  }
  if (result.verdict == Verdict::pass) {
    const auto warnings = std::ranges::count_if(notices, &Notice::is_new);
    return "no new regression" +
           (warnings == 0 ? "" : ", " + count_of(static_cast<double>(warnings), "warning"));
  }
  const Notice& first = notices.front();
  const LevelChange& change = *first.change;
  return fmt::format("{} {}{} {} {}", subject(result, *first.workload, *first.series),
                     first.is_creep() ? "crept " : "", format_change(change.before, change.after),
                     first.is_creep() ? "since" : "at",
                     as_code(run_name(*first.workload, first.is_creep() ? change.previous : change.index)));
}

std::string scope(const TrendResult& result) {
  std::size_t runs = 0;
  std::vector<std::int64_t> dates;
  for (const WorkloadTrend& workload : result.workloads) {
    runs += workload.runs.size();
    if (workload.runs.front().date) {
      dates.insert(dates.end(), {*workload.runs.front().date, *workload.runs.back().date});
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
  const std::string prefix = result.workloads.size() > 1 ? as_code(clip(workload.name, 40)) + ": " : "";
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

std::string note_of(const LevelChange& change) {
  const auto& kept = change.finding;
  const std::string advice = kept ? describe_decision(*kept->policy, kept->decision, nullptr).advice : "";
  return advice.empty() ? change.note : advice;
}

std::string figures(const Notice& notice) {
  const LevelChange& change = *notice.change;
  if (const auto finding = function_finding(change)) {
    return finding_figures(*finding);
  }
  const TrendSeries& series = *notice.series;
  return fmt::format("{}{}{} ({} -> {}){}", series.is_function ? "self " + series.event + " " : "",
                     notice.is_creep() ? "crept " : "", format_change(change.before, change.after),
                     format_amount(change.before, series.unit), format_amount(change.after, series.unit),
                     change.limit.empty() ? "" : ", limit " + change.limit);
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
  if (std::string note = note_of(change); !note.empty()) {
    lines.push_back(std::move(note));
  }
  if (change.confidence && !notice.series->exact) {
    lines.push_back("confidence " +
                    (*change.confidence > 0.999 ? "over 99.9%" : format_share(*change.confidence)));
  }
  if (!notice.series->former_names.empty()) {
    lines.push_back("formerly " + function_code(notice.series->former_names.back()));
  }
  for (const Contributor& part : change.contributors) {
    lines.push_back(fmt::format("{} from {} ({} -> {})", format_change(part.impact),
                                function_code(part.function), format_amount(part.before, notice.series->unit),
                                format_amount(part.after, notice.series->unit)));
  }
  return lines;
}

}  // namespace profgate::report::trend
