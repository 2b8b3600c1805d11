// What the reports say about a result. Each sentence is made here once, so formats differ only in markup.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/report/result.hpp"
#include "report/common/phrase.hpp"
#include "report/common/workload_names.hpp"

namespace profgate::report {

/// How many findings are searched for a repetition, so that a report stays linear in their number.
inline constexpr std::size_t most_searched = 200;

[[nodiscard]] Tone tone_of(Verdict verdict);
[[nodiscard]] Tone tone_of(Status status);

/// "FAIL".
[[nodiscard]] Phrase verdict_badge(Verdict verdict);
/// Shortens the long C++ names in a sentence. Paths and commands stay whole.
[[nodiscard]] std::string with_short_names(std::string_view sentence);
/// " (limit +2%)"; nothing for no limit.
[[nodiscard]] std::string limit_aside(std::string_view limit);
/// It has more than one workload, or a harness named its only one.
[[nodiscard]] bool is_suite(const Result& result);
/// "benchmark", "test" or "workload".
[[nodiscard]] std::string_view workload_noun(const Result& result);
/// "`name`: " before what belongs to one workload of a suite; otherwise nothing.
[[nodiscard]] std::string workload_prefix(const Result& result, std::string_view workload);

/// "CPU time" for "cpu_time".
[[nodiscard]] std::string event_words(std::string_view event);
/// It judges a whole-program figure.
[[nodiscard]] inline bool is_total(const Finding& finding) {
  return finding.function.empty() && !finding.metric.empty();
}
/// It is a total, and another finding with its status blames build settings, or a function for that figure.
[[nodiscard]] bool is_explained_total(const Result& result, const Finding& finding);
/// False for a total that the tables and a function's finding already explain.
[[nodiscard]] bool needs_own_entry(const Result& result, const Finding& finding);
/// What it is about, without a measured value: a function, "total work" or a rule.
[[nodiscard]] std::string finding_subject(const Finding& finding);
/// What makes it the same finding in another run: no figure and no line number.
[[nodiscard]] std::string finding_identity(const Finding& finding);
/// What was measured: "self work", "calls".
[[nodiscard]] std::string figure_name(const Finding& finding);
/// "+17.9% of the program: calls `key_equal` 5.3x as often". May be empty.
[[nodiscard]] std::string finding_cause(const Finding& finding);
/// "self work 1,000 -> 2,000 (+100%), limit +5%". Empty if it has no figures.
[[nodiscard]] std::string finding_figures(const Finding& finding);
/// "main > ingest > find_slot", cut in the middle to about `most` frames. Empty if unknown.
[[nodiscard]] std::string hot_path(const Finding& finding, std::size_t most, std::string_view arrow);
/// "`hash`, changed at `src/hash.cpp:12`".
[[nodiscard]] std::string suspect_words(const Suspect& suspect);
/// The suspect's line of the diff; empty if it is not known.
[[nodiscard]] std::string change_code(const Suspect& suspect);
/// "the same cause in `a` +3.0%, `b` +2.5%", naming at most `most`. Empty if it lists no other.
[[nodiscard]] std::string other_workloads(const Finding& finding, std::size_t most);
/// All but its subject, for formats that have no layout: at least one line, the most telling first.
[[nodiscard]] std::vector<std::string> finding_details(const Finding& finding);

/// The unit of Finding::lines.
[[nodiscard]] std::string_view line_unit(const Finding& finding);

/// "time"; "time (perf)" where two of the workload's profilers measured it.
[[nodiscard]] std::string total_name(const WorkloadResult& workload, const Total& total);
/// "work +0.1% (limit +2%)".
[[nodiscard]] std::string total_summary(const Total& total);

/// A figure that moved by less counts as unchanged.
inline constexpr double least_shown_change = 0.01;
/// By `least_shown_change`, and beyond its noise.
[[nodiscard]] bool moved_clearly(const BeforeAfter& figure, const std::optional<Interval>& interval);

/// Its interval in words; empty if it has none worth showing.
[[nodiscard]] std::string likely_range(const Total& total);
[[nodiscard]] std::string likely_range(const Finding& finding);
/// "+12.0% to +48.2%", or amounts if the base is 0.
[[nodiscard]] std::string interval_words(const Interval& interval, double base, std::string_view unit);
/// "+1,200", "-3 ms".
[[nodiscard]] std::string signed_amount(double growth, std::string_view unit);

}  // namespace profgate::report
