#include "report/profile/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <utility>

#include "profgate/util/dates.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"
#include "report/common/workload_names.hpp"

namespace profgate::report {
namespace {

Phrase cost_cell(const ProfileView& view, const Column& costs, std::size_t index) {
  return {costs.empty() ? "" : format_amount(costs[index], view.ranking_metric().unit)};
}

Phrase share_cell(double cost, double whole) { return {whole > 0 ? format_share(cost / whole) : ""}; }

Phrase calls_cell(const ProfileView& view, std::int64_t summed) {
  const auto calls = view.shown_calls(summed);
  return {calls ? format_count(*calls) : ""};
}

Phrase name_cell(const ProfileView& view, FunctionId id, std::size_t width) {
  return {function_code(view.profile->symbol(id), width)};
}

void add_neighbours(Table& table, const ProfileView& view, FunctionId id, FunctionId Edge::* far_end,
                    std::size_t most) {
  const bool callers = far_end == &Edge::caller;
  const auto found = callers ? view.graph.edges_to(id) : view.graph.edges_from(id);
  const Column& costs = view.all[view.metric].edges;
  std::vector<std::uint32_t> edges(found.begin(), found.end());
  if (!callers) {  // Recursion is listed once, among the callers.
    std::erase_if(edges, [&](std::uint32_t index) { return view.profile->edges[index].callee == id; });
  }
  std::ranges::stable_sort(edges, std::greater(), [&](std::uint32_t index) {
    return std::pair(costs.empty() ? 0 : costs[index], view.profile->edges[index].calls);
  });
  std::string label = callers ? "called by" : "calls";
  for (const std::uint32_t index : first_items(edges, most)) {
    const Edge& edge = view.profile->edges[index];
    const bool recursive = edge.*far_end == id;
    table.rows.push_back({{},
                          {std::exchange(label, ""), Tone::dim},
                          recursive ? Phrase{"itself"} : name_cell(view, edge.*far_end, 40),
                          calls_cell(view, edge.calls),
                          recursive ? Phrase{} : cost_cell(view, costs, index)});
  }
  if (edges.size() > most) {
    table.rows.push_back({{}, {}, {fmt::format("and {} more", edges.size() - most), Tone::dim}, {}, {}});
  }
}

}  // namespace

std::string profile_summary(const ProfileView& view, bool raw) {
  const Metric& metric = view.ranking_metric();
  std::string text =
      fmt::format("{} {} in {}", metric.name, format_amount(view.whole[view.metric], metric.unit),
                  count_of(static_cast<double>(view.ran), "function"));
  if (const auto most = std::ranges::find(view.working_set, 0.9, &WorkingSetSize::share);
      most != view.working_set.end()) {
    text += fmt::format("; {} {} up 90%", format_count(static_cast<double>(most->functions)),
                        most->functions == 1 ? "makes" : "make");
  }
  const std::size_t runs = view.profile->runs.size();
  return fmt::format("{} ({}, {}{})", text, view.profile->tool, name_of(metric.kind),
                     runs > 1 ? fmt::format(", {} of {} runs", raw ? "sum" : "mean", runs) : "");
}

Section flat_section(const ProfileView& view, std::size_t top, std::string_view source_url) {
  const InclusiveCosts& all = view.all[view.metric];
  const Column& self = view.self[view.metric];
  Section section{.title = "Functions",
                  .table = {.headings = {{"self", true},
                                         {"share", true},
                                         {"so far", true},
                                         {"with callees", true},
                                         {"calls", true},
                                         {"function"},
                                         {"source"}}}};
  const double whole = self.empty() ? 0 : view.whole[view.metric];
  double so_far = 0;
  for (const FunctionId id : first_items(view.ranked, std::min(top, view.ran))) {
    const double cost = self.empty() ? 0 : self[id];
    so_far += cost;
    section.table.rows.push_back({cost_cell(view, self, id), share_cell(cost, whole),
                                  share_cell(so_far, whole), cost_cell(view, all.functions, id),
                                  calls_cell(view, view.calls[id]), name_cell(view, id, 50),
                                  place_phrase(view.locate(id), source_url)});
  }
  section.table.drop_empty_columns();
  if (view.ran > top) {
    section.notes.push_back(left_out(view.ran - top, "function") + "; `--top N` lists more");
  }
  if (all.estimated && view.ran > 0) {
    section.notes.emplace_back("cost with callees is an estimate, shared out by call counts");
  }
  return section;
}

Section call_graph_section(const ProfileView& view, std::size_t top, std::size_t neighbours) {
  Section section{.title = "Call graph",
                  .table = {.headings = {{"function"}, {""}, {""}, {"calls", true}, {"with callees", true}}}};
  auto& rows = section.table.rows;
  for (const FunctionId id : first_items(view.ranked, std::min(top, view.ran))) {
    const std::size_t first_row = rows.size();
    add_neighbours(section.table, view, id, &Edge::caller, neighbours);
    add_neighbours(section.table, view, id, &Edge::callee, neighbours);
    if (rows.size() > first_row) {
      rows[first_row].front() = name_cell(view, id, 36);
    }
  }
  section.table.drop_empty_columns();
  return section;
}

Section cycles_section(const ProfileView& view, std::size_t top) {
  constexpr std::size_t most_named = 8;
  Section section{.title = "Cycles"};
  for (const auto& cycle : first_items(view.cycles, top)) {
    std::vector<std::string> names;
    for (const FunctionId id : first_items(cycle, most_named)) {
      names.push_back(name_cell(view, id, 40).text);
    }
    section.notes.push_back(fmt::format("{} call each other: {}{}",
                                        count_of(static_cast<double>(cycle.size()), "function"),
                                        join(names, ", "), cycle.size() > most_named ? ", ..." : ""));
  }
  if (view.cycles.size() > top) {
    section.notes.push_back(left_out(view.cycles.size() - top, "cycle"));
  }
  return section;
}

Section working_set_section(const ProfileView& view) {
  Section section{.title = "Working set",
                  .table = {.headings = {{"share", true}, {"functions", true}, {"blocks", true}}}};
  for (const auto& [share, functions, blocks] : view.working_set) {
    section.table.rows.push_back({{format_count(share * 100) + "%"},
                                  {format_count(static_cast<double>(functions))},
                                  {blocks ? format_count(static_cast<double>(*blocks)) : ""}});
  }
  section.table.drop_empty_columns();
  return section;
}

Section hot_lines_section(const ProfileView& view, std::size_t top, std::string_view source_url) {
  const Metric& metric = view.profile->metrics.front();
  Section section{.title = "Hottest lines",
                  .table = {.headings = {{metric.name, true}, {"share", true}, {"line"}, {"function"}}}};
  for (const std::uint32_t index : first_items(view.hot_lines, top)) {
    const LineCost& line = view.profile->lines[index];
    const double cost = line.cost / view.divisor;
    section.table.rows.push_back({{format_amount(cost, metric.unit)},
                                  share_cell(cost, view.whole.front()),
                                  place_phrase(view.locate(line.file, line.line), source_url),
                                  name_cell(view, line.function, 50)});
  }
  return section;
}

Section usage_section(const Evidence& evidence) {
  const bool is_benchmark = evidence.provenance.iterations != 0;
  Section section{.title = (is_benchmark ? "One iteration, over " : "Process, over ") +
                           count_of(static_cast<double>(evidence.usage.size()), "run"),
                  .table = {.headings = {{""}, {"mean", true}, {"least", true}, {"most", true}}}};
  const auto add = [&](std::string name, double ProcessUsage::* figure, std::string_view unit) {
    Column values;
    std::ranges::transform(evidence.usage, std::back_inserter(values), figure);
    const auto [least, most] = std::ranges::minmax(values);
    section.table.rows.push_back({{std::move(name)},
                                  {format_amount(sum(values) / static_cast<double>(values.size()), unit)},
                                  {format_amount(least, unit)},
                                  {format_amount(most, unit)}});
  };
  if (!evidence.usage.empty()) {
    add("CPU time", &ProcessUsage::cpu_seconds, "seconds");
    if (evidence.usage.front().elapsed_seconds > 0) {
      add("elapsed time", &ProcessUsage::elapsed_seconds, "seconds");
    }
    if (!is_benchmark) {
      add("peak memory", &ProcessUsage::peak_bytes, "bytes");
    }
  }
  return section;
}

Section provenance_section(const Provenance& provenance) {
  Section section{.title = "Recording"};
  const auto add = [&](std::string_view name, std::string_view text) {
    if (!text.empty()) {
      section.notes.push_back(fmt::format("{}: {}", name, as_code(text)));
    }
  };
  add(noun_for({provenance.harness}), provenance.workload);
  add("command", join(provenance.command, " "));
  add("commit", provenance.commit);
  add("compiler", provenance.compiler);
  add("processor", provenance.cpu);
  const bool is_dated = provenance.recorded_at > 0 && provenance.recorded_at <= latest_moment;
  add("recorded", is_dated ? format_moment(provenance.recorded_at) : "");
  return section;
}

}  // namespace profgate::report
