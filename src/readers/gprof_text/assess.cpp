// Looks for signs that a report is incomplete, or that gprof got it wrong.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"
#include "readers/format.hpp"
#include "readers/gprof_text/report.hpp"

namespace profgate::readers::gprof_text {
namespace {

constexpr double rounding = 0.005;

/// The first row whose self time is not the step in the running total.
const Row* first_row_out_of_step(const Report& report) {
  double before = 0;
  for (const Row& row : report.rows) {
    if (std::abs(row.cumulative - before - row.self) > 3 * rounding + 1e-6 * row.cumulative + 1e-9) {
      return &row;
    }
    before = row.cumulative;
  }
  return nullptr;
}

/// Goes by the percentages, which an edit to a row's seconds leaves whole. They also fall short when gprof
/// has samples outside any function, but then the rows run on, without a gap, to those with no time.
bool lacks_rows(const Report& report) {
  double percent = 0;
  double slack = 0.5;
  for (const Row& row : report.rows) {
    percent += row.percent;
    slack += row.percent > 0 || row.self > 0 ? report.percent_step / 2 : 0;
  }
  const bool falls_short = percent > 0 && percent + slack < 100;
  return report.ends_mid_row ||
         (falls_short && (report.rows.back().percent > 0 || first_row_out_of_step(report) != nullptr));
}

/// Every function that was called has an entry, unless gprof was told to leave it out.
bool lacks_entries(const Report& report, const std::vector<std::uint32_t>& node_of_row) {
  const auto is_missing = [&](std::uint32_t node) {
    return node == nowhere || !(report.nodes[node].has_entry || report.nodes[node].hidden);
  };
  for (std::size_t i = 0; i < report.rows.size(); ++i) {
    if (report.rows[i].calls != unknown_calls && report.rows[i].index == nowhere &&
        is_missing(node_of_row[i])) {
      return true;
    }
  }
  return std::ranges::any_of(report.arcs, [&](const Edge& arc) { return is_missing(arc.callee); });
}

/// With -l, only the first line of each function has an entry.
bool graph_lacks_time(const Report& report, const Metric& time) {
  const bool zero_may_hide_samples = time.sample_cost < 2 * rounding;
  double most = 0;
  for (const Node& node : report.nodes) {
    most += node.self > 0 || (node.has_entry && zero_may_hide_samples) ? node.self + rounding : 0;
  }
  return most < report.graph_total.value_or(0) * 0.99;
}

void assess_completeness(const Report& report, const std::vector<std::uint32_t>& node_of_row,
                         std::string_view path, Profile& profile) {
  const std::string file = as_code(path);
  const bool time_missing = graph_lacks_time(report, profile.metrics.front());
  const bool rows_missing = report.rows.empty() ? time_missing : lacks_rows(report);
  const bool entries_missing = report.has_graph && lacks_entries(report, node_of_row);
  const bool graph_fills_in = !report.nodes.empty() && !entries_missing && !time_missing;
  profile.cut_short = entries_missing || (rows_missing && !graph_fills_in);
  if (rows_missing && profile.cut_short) {
    profile.warn(cut_short_warning(path));
  } else if (entries_missing) {
    profile.warn(fmt::format(
        "The call graph in {} is cut short, so some functions, callers or recursive calls are unknown.",
        file));
  }
  if (const Row* row = profile.cut_short ? nullptr : first_row_out_of_step(report)) {
    profile.warn(
        fmt::format("In {}, the self and cumulative columns disagree at {}; the self column is used.", file,
                    as_code(profile.strings.text(row->label))));
  }
  if (report.entries_run_together) {
    profile.warn(
        fmt::format("The call graph in {} has lost the dashes between its entries, so callers cannot "
                    "be told from callees and were left out.",
                    file));
  }
  if (report.first_stray_line != 0) {
    profile.warn(fmt::format("Line {} of {} is not part of its flat profile, and was passed over.",
                             report.first_stray_line, file));
  }
}

/// gprof for 64-bit MinGW reads padding as the high half of each count.
bool has_garbage_counts(const std::vector<std::int64_t>& calls) {
  constexpr std::int64_t high_half = std::int64_t{1} << 32U;
  const auto known = std::ranges::count_if(calls, [](std::int64_t count) { return count > 0; });
  const auto suspect = std::ranges::count_if(
      calls, [](std::int64_t count) { return count > high_half && count % high_half < high_half / 256; });
  return suspect >= 2 && suspect * 2 > known;
}

/// A thread starts in a library, so its first function has no recorded calls.
bool is_sign_of_threads(std::string_view name, std::int64_t calls) {
  constexpr std::array<std::string_view, 4> in_first_function{"hread", "orker", "_omp_fn", "omp_outlined"};
  constexpr std::array<std::string_view, 6> in_any{"std::thread::_", "St6thread",      "std::jthread",
                                                   "__thread_proxy", "pthread_create", "start_thread"};
  const auto has = [&](std::string_view part) { return has_text(name, part); };
  return calls == unknown_calls ? std::ranges::any_of(in_first_function, has)
                                : has("thread") && std::ranges::any_of(in_any, has);
}

void assess_functions(const Report& report, Profile& profile) {
  const Run& run = profile.runs.front();
  if (report.counts_overflowed || has_garbage_counts(run.calls)) {
    profile.calls_exact = false;
    profile.warn(
        "gprof printed impossible call counts, so calls are not taken as exact. Give profgate the "
        "gmon.out and its executable instead.");
  }
  std::vector<bool> is_caller(profile.functions.size());
  for (const Edge& edge : profile.edges) {
    is_caller[edge.caller] = true;
  }
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    const std::string_view name = profile.symbol(id);
    const bool has_cost = run.self.front()[id] > 0 || run.calls[id] > 0;
    if (has_cost && is_startup_stub(name)) {
      profile.warn(
          fmt::format("The time and calls under {} belong to other code, which gprof could not name. "
                      "Give profgate the gmon.out and its executable instead.",
                      as_code(name)));
    }
    // A static libc has functions such as __pthread_initialize without any thread; they call nothing.
    const bool ran = run.calls[id] > 0 || is_caller[id] || (has_cost && !name.starts_with('_'));
    if (profile.calls_exact && ran && is_sign_of_threads(name, run.calls[id])) {
      profile.calls_exact = false;
      profile.warn(
          "The program seems to use threads, and gprof loses calls between them, so calls are not "
          "taken as exact.");
    }
  }
}

}  // namespace

void assess(const Report& report, const std::vector<std::uint32_t>& node_of_row, std::string_view file,
            Profile& profile) {
  if (profile.functions.empty()) {
    profile.defects.push_back(
        {.cause = fmt::format("{} has no rows: gprof saw no calls and no time", as_code(file)),
         .cure = "compile and link with -pg, check that the program ran its workload and exited normally, "
                 "and give gprof the same executable"});
    return;
  }
  assess_completeness(report, node_of_row, file, profile);
  assess_functions(report, profile);
}

}  // namespace profgate::readers::gprof_text
