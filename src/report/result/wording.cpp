#include "report/result/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "profgate/stats/constants.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"

namespace profgate::report {

Tone tone_of(Verdict verdict) {
  constexpr std::array tones{Tone::good, Tone::doubt, Tone::bad};
  return tones.at(static_cast<std::size_t>(verdict));
}

Tone tone_of(Status status) {
  constexpr std::array tones{Tone::bad, Tone::doubt, Tone::doubt, Tone::dim, Tone::good};
  return tones.at(static_cast<std::size_t>(status));
}

Phrase verdict_badge(Verdict verdict) {
  std::string word(name_of(verdict));
  std::ranges::transform(word, word.begin(), [](char c) { return static_cast<char>(c - 'a' + 'A'); });
  return {word, tone_of(verdict)};
}

std::string with_short_names(std::string_view sentence) {
  std::string text;
  for (const SentencePart& part : sentence_parts(sentence)) {
    if (part.is_code && (contains(part.text, "::") || contains(part.text, "<"))) {
      text += function_code(part.text);
    } else {
      text += part.is_code ? as_code(part.text) : part.text;
    }
  }
  return text;
}

std::string limit_aside(std::string_view limit) {
  return limit.empty() ? "" : fmt::format(" (limit {})", clip(limit, 40));
}

bool is_suite(const Result& result) {
  return result.workloads.size() != 1 || !result.workloads.front().harness.empty() ||
         !result.new_workloads.empty() || !result.removed_workloads.empty();
}

std::string_view workload_noun(const Result& result) {
  std::vector<std::string_view> harnesses;
  const auto add = [&](const auto& workloads) {
    for (const auto& workload : workloads) {
      harnesses.emplace_back(workload.harness);
    }
  };
  add(result.workloads);
  add(result.new_workloads);
  add(result.removed_workloads);
  return noun_for(harnesses);
}

std::string workload_prefix(const Result& result, std::string_view workload) {
  return is_suite(result) && !workload.empty() ? workload_code(workload) + ": " : "";
}

std::string event_words(std::string_view event) {
  static const std::map<std::string_view, std::string_view> words{
      {"Ir", "instructions"},
      {"cpu_time", "CPU time"},
      {"elapsed_time", "elapsed time"},
      {"peak_memory", "peak memory"},
      {"allocated_bytes", "allocated bytes"},
      {"system_calls", "system calls"},
      {"atomic_operations", "atomic operations"},
      {startup_event_name, "start-up instructions"}};
  const auto found = words.find(event);
  return found == words.end() ? clip(event, 60) : std::string(found->second);
}

bool is_explained_total(const Result& result, const Finding& finding) {
  const auto explains = [&](const Finding& other) {
    return other.status == finding.status &&
           (other.function.empty() ? !other.build_settings.empty() : other.event == finding.event) &&
           (other.workload == finding.workload ||
            std::ranges::find(other.also, finding.workload, &Finding::workload) != other.also.end());
  };
  return is_total(finding) && finding.build_settings.empty() &&
         std::ranges::any_of(first_items(result.findings, most_searched), explains);
}

bool needs_own_entry(const Result& result, const Finding& finding) {
  const auto advises_alike = [&](const Finding& other) {
    return !other.function.empty() && other.advice == finding.advice;
  };
  // Without a cause of its own, it has a culprit's; and a suite's rows show the time.
  if (is_total(finding) && finding.event == "cpu_time" && finding.status == Status::fail &&
      finding.cause.empty() && finding.advice.empty() && is_suite(result)) {
    return false;
  }
  return !is_explained_total(result, finding) || finding.status == Status::accepted ||
         (!finding.advice.empty() &&
          std::ranges::none_of(first_items(result.findings, most_searched), advises_alike));
}

std::string finding_subject(const Finding& finding) {
  if (!finding.function.empty()) {
    return function_code(finding.function);
  }
  if (is_total(finding)) {
    return "total " + event_words(finding.event);
  }
  return finding.rule == "data" || finding.rule.empty() ? "the data"
                                                        : "rule " + as_code(clip(finding.rule, 80));
}

std::string finding_identity(const Finding& finding) {
  return join(std::array{finding.workload, finding.rule, finding.metric, finding.event, finding.function},
              "\n");
}

std::string figure_name(const Finding& finding) {
  std::string event = event_words(finding.event);
  if (finding.metric == "calls") {
    return "calls";
  }
  if (finding.metric == "share") {
    return "share of " + event;
  }
  if (finding.metric == "per_call") {
    return event + " per call";
  }
  if (finding.function.empty()) {
    return event;
  }
  if (finding.summed_count > 0) {
    constexpr std::size_t most_named = 2;
    std::vector<std::string> names;
    for (const std::string& name : first_items(finding.summed, most_named)) {
      names.push_back(as_code(clip(plain_name(name), 50)));
    }
    const std::size_t rest = finding.summed_count - std::min<std::size_t>(finding.summed_count, names.size());
    return fmt::format("{} of {}{}", event, join(names, rest == 0 ? " and " : ", "),
                       rest == 0 ? "" : " and " + count_of(static_cast<double>(rest), "more function"));
  }
  return finding.metric == "total" ? event + " with callees" : "self " + event;
}

std::string finding_cause(const Finding& finding) {
  std::string cause = with_short_names(finding.cause);
  if (finding.function.empty() || !finding.impact || std::abs(*finding.impact) < 0.0005) {
    return cause;
  }
  return fmt::format("{} of the program{}{}", format_change(*finding.impact), cause.empty() ? "" : ": ",
                     cause);
}

std::string finding_figures(const Finding& finding) {
  if (finding.metric.empty()) {
    return {};
  }
  std::string text = fmt::format(
      "{} {} -> {} ({}", figure_name(finding), format_amount(finding.base, finding.unit),
      format_amount(finding.candidate, finding.unit), format_change(finding.base, finding.candidate));
  const std::string range = likely_range(finding);
  text += range.empty() ? ")" : ", likely " + range + ")";
  if (!finding.limit.empty() && finding.status != Status::improved) {
    text += ", limit " + clip(finding.limit, 40);
  }
  if (!is_total(finding) && !finding.rule.empty() && finding.rule != "functions") {
    text += " by rule " + as_code(clip(finding.rule, 80));
  }
  return text;
}

std::string hot_path(const Finding& finding, std::size_t most, std::string_view arrow) {
  const std::size_t size = finding.path.size();
  if (size < 2) {
    return {};
  }
  std::vector<std::string> frames{function_code(finding.path.front(), 40)};
  const bool is_cut = size > most + 1;  // Dots in place of one frame would save nothing.
  if (is_cut) {
    frames.emplace_back("...");
  }
  for (std::size_t i = is_cut ? size - most + 1 : 1; i < size; ++i) {
    frames.push_back(function_code(finding.path[i], i + 1 == size ? 60 : 40));
  }
  return join(frames, arrow);
}

std::string suspect_words(const Suspect& suspect) {
  return fmt::format("{}, changed at {}", function_code(suspect.function),
                     place_phrase(suspect.location).text);
}

std::string change_code(const Suspect& suspect) {
  return suspect.change.empty() ? "" : as_code(clip(suspect.change, 120));
}

std::string other_workloads(const Finding& finding, std::size_t most) {
  const auto words = [&](std::size_t i) {
    const Finding& other = finding.also[i];
    return workload_code(other.workload, 50) + (other.impact ? " " + format_change(*other.impact) : "");
  };
  return finding.also.empty() ? "" : "the same cause in " + first_few(finding.also.size(), most, words);
}

std::vector<std::string> finding_details(const Finding& finding) {
  std::vector<std::string> lines{finding_cause(finding), finding_figures(finding),
                                 other_workloads(finding, 15)};
  if (const std::string path = hot_path(finding, 6, " > "); !path.empty()) {
    lines.push_back("hot path: " + path);
  }
  for (const LineChange& line : first_items(finding.lines, 5)) {
    lines.push_back(fmt::format("{}: {} -> {}", place_phrase(line.location).text,
                                format_amount(line.base, line_unit(finding)),
                                format_amount(line.candidate, line_unit(finding))));
  }
  if (finding.suspect) {
    lines.push_back("suspect: " + suspect_words(*finding.suspect));
  }
  for (const Suspect& edit : finding.other_edits) {
    lines.push_back("also edited: " + suspect_words(edit));
  }
  lines.push_back(finding.advice);
  std::erase(lines, "");
  lines.resize(std::max<std::size_t>(lines.size(), 1));
  return lines;
}

std::string_view line_unit(const Finding& finding) {
  // Lines are in the event's unit, which a finding about calls or a share does not carry.
  if (finding.metric == "calls" || finding.metric == "share") {
    return finding.event == "time" ? "seconds" : "count";
  }
  return finding.unit;
}

std::string total_name(const WorkloadResult& workload, const Total& total) {
  const bool is_shared =
      !total.tool.empty() && std::ranges::count(workload.totals, total.event, &Total::event) > 1;
  return event_words(total.event) + (is_shared ? fmt::format(" ({})", clip(total.tool, 20)) : "");
}

std::string total_summary(const Total& total) {
  const bool same = total.base == total.candidate;
  return fmt::format("{} {}{}", event_words(total.event),
                     same ? "unchanged" : format_change(total.base, total.candidate),
                     limit_aside(total.limit));
}

bool moved_clearly(const BeforeAfter& figure, const std::optional<Interval>& interval) {
  return figure.growth() != 0 && std::abs(figure.growth()) >= least_shown_change * std::abs(figure.base) &&
         (!interval || interval->low > 0 || interval->high < 0);
}

std::string likely_range(const Total& total) {
  const bool is_of_process =
      total.tool.empty() &&
      (total.event == "cpu_time" || total.event == "elapsed_time" || total.event == "peak_memory");
  const bool few_runs =
      is_of_process && std::min(total.base_runs, total.candidate_runs) < constants::least_pairs;
  return total.interval && !few_runs && is_telling(total.interval, total.base)
             ? interval_words(*total.interval, total.base, total.unit)
             : "";
}

std::string likely_range(const Finding& finding) {
  return finding.interval && !finding.few_runs && is_telling(finding.interval, finding.base)
             ? interval_words(*finding.interval, finding.base, finding.unit)
             : "";
}

std::string interval_words(const Interval& interval, double base, std::string_view unit) {
  const auto end = [&](double growth) {
    return base == 0 ? signed_amount(growth, unit) : format_change(std::max(growth / std::abs(base), -1.0));
  };
  return fmt::format("{} to {}", end(interval.low), end(interval.high));
}

std::string signed_amount(double growth, std::string_view unit) {
  return (growth > 0 ? "+" : "") + format_amount(growth, unit);
}

}  // namespace profgate::report
