// The JSON name of every field of a result, for writing and for reading. docs/json.md explains them.
//
// A visitor has five calls:
//   visit(name, field)        the field is always there; an optional may be null
//   visit(name, field, null)  null stands for that value, such as an empty string
//   visit.added(name, field)  text that is null if empty, and that older results lack
//   visit.if_any(name, field) left out if it is empty or false
//   visit.absent(name)        always null
#pragma once

#include <array>
#include <concepts>
#include <optional>
#include <string_view>
#include <type_traits>

#include "profgate/report/result.hpp"
#include "profgate/util/concepts.hpp"

namespace profgate::report {

inline constexpr int result_schema = 1;

template <class Field>
concept Optional = Is<Field, std::optional<typename Field::value_type>>;

// Each enumeration's values. name_of spells them.
inline auto all_values(Verdict /*type*/) {
  return std::array{Verdict::pass, Verdict::inconclusive, Verdict::fail};
}
inline auto all_values(Status /*type*/) {
  return std::array{Status::fail, Status::inconclusive, Status::warn, Status::accepted, Status::improved};
}
inline auto all_values(MetricKind /*type*/) { return std::array{MetricKind::exact, MetricKind::sampled}; }

void visit_fields(auto& visit, Is<Interval> auto& interval) {
  visit("low", interval.low);
  visit("high", interval.high);
}

void visit_fields(auto& visit, Is<BeforeAfter> auto& figure) {
  visit("base", figure.base);
  visit("new", figure.candidate);
}

void visit_fields(auto& visit, Is<Location> auto& location) {
  visit("file", location.file, "");
  visit("line", location.line, 0);
}

void visit_fields(auto& visit, Is<LineChange> auto& line) {
  visit_fields(visit, line.location);
  visit("base", line.base);
  visit("new", line.candidate);
  visit.if_any("edited", line.edited);
  visit.if_any("text", line.text);
}

void visit_fields(auto& visit, Is<Suspect> auto& suspect) {
  visit("function", suspect.function);
  visit_fields(visit, suspect.location);
  visit.if_any("change", suspect.change);
}

// NOLINTBEGIN(misc-no-recursion): a finding lists findings, no deeper than the JSON parser allows
void visit_fields(auto& visit, Is<Finding> auto& finding) {
  visit("status", finding.status);
  visit("workload", finding.workload, "");
  visit("function", finding.function, "");
  visit("base_function", finding.base_function, "");
  visit_fields(visit, finding.location);
  visit("rule", finding.rule);
  visit("rule_file", finding.rule_location.file, "");
  visit("rule_line", finding.rule_location.line, 0);
  visit("limit", finding.limit, "");
  visit("metric", finding.metric, "");
  visit("event", finding.event, "");
  visit("unit", finding.unit, "");
  if (finding.metric.empty()) {
    visit.absent("base");
    visit.absent("new");
  } else {
    visit("base", finding.base);
    visit("new", finding.candidate);
  }
  visit("interval", finding.interval);
  visit("impact", finding.impact);
  visit("cause", finding.cause);
  visit("advice", finding.advice, "");
  visit("path", finding.path);
  visit("lines", finding.lines);
  visit("suspect", finding.suspect);
  visit.if_any("other_edits", finding.other_edits);
  visit.if_any("summed", finding.summed);
  visit.if_any("summed_count", finding.summed_count);
  visit.if_any("build_settings", finding.build_settings);
  visit.if_any("few_runs", finding.few_runs);
  visit.if_any("waiver_name", finding.waiver_name);
  visit.if_any("also", finding.also);
}
// NOLINTEND(misc-no-recursion)

void visit_fields(auto& visit, Is<Total> auto& total) {
  visit("event", total.event);
  visit("unit", total.unit);
  visit("kind", total.kind);
  visit("base", total.base);
  visit("new", total.candidate);
  visit("interval", total.interval);
  visit("limit", total.limit, "");
  visit("verdict", total.verdict);
  visit("base_runs", total.base_runs);
  visit("new_runs", total.candidate_runs);
  visit("note", total.note, "");
  visit.added("tool", total.tool);
  visit.if_any("accepted", total.accepted);
  visit.if_any("unproven", total.unproven);
}

void visit_fields(auto& visit, Is<FunctionRow> auto& row) {
  visit("function", row.function);
  visit_fields(visit, row.location);
  visit("match", row.match);
  visit("hot", row.hot);
  visit("base", row.base);
  visit("new", row.candidate);
  visit("interval", row.interval);
  visit("base_calls", row.base_calls);
  visit("new_calls", row.candidate_calls);
  visit.if_any("charged_to_callers", row.charged_to_callers);
}

void visit_fields(auto& visit, Is<FlameNode> auto& node) {
  visit("parent", node.parent, StackNode::root);
  visit("function", node.function);
  visit("base", node.base);
  visit("new", node.candidate);
}

void visit_fields(auto& visit, Is<Breakdown> auto& breakdown) {
  visit("event", breakdown.event);
  visit("unit", breakdown.unit);
  visit("function_count", breakdown.function_count);
  visit("functions", breakdown.rows);
  visit("flame_estimated", breakdown.flame_estimated);
  visit("flame", breakdown.flame);
}

void visit_fields(auto& visit, Is<SideSummary> auto& side) {
  visit("source", side.source);
  visit("commit", side.commit, "");
}

void visit_fields(auto& visit, Is<WorkloadResult> auto& workload) {
  visit("name", workload.name, "");
  visit("verdict", workload.verdict);
  visit("base", workload.base);
  visit("new", workload.candidate);
  visit("totals", workload.totals);
  visit("harmless", workload.harmless);
  visit.if_any("harness", workload.harness);
  visit.if_any("per_iteration", workload.per_iteration);
  visit.if_any("edited", workload.edited);
  visit.if_any("named_after_file", workload.named_after_file);
  visit("breakdowns", workload.breakdowns);
}

void visit_fields(auto& visit, Is<LoneWorkload> auto& workload) {
  visit("name", workload.name);
  visit("harness", workload.harness, "");
  visit("event", workload.event);
  visit("unit", workload.unit);
  visit("value", workload.value);
}

void visit_fields(auto& visit, Is<Shard> auto& shard) {
  visit("index", shard.index);
  visit("count", shard.count);
  visit("suite_size", shard.suite_size);
}

void visit_fields(auto& visit, Is<Result> auto& result) {
  visit("verdict", result.verdict);
  visit("fails_build", result.fails_build);
  visit.if_any("commit", result.commit);
  visit.if_any("commit_note", result.commit_note);
  visit("rules", result.rules);
  visit("findings", result.findings);
  visit("warnings", result.warnings);
  visit("rule_changes", result.rule_changes);
  visit("reproduce", result.reproduce, "");
  visit.if_any("shards", result.shards);
  visit.if_any("idle_rules", result.idle_rules);
  visit.if_any("new_workloads", result.new_workloads);
  visit.if_any("removed_workloads", result.removed_workloads);
  visit("workloads", result.workloads);
}

}  // namespace profgate::report
