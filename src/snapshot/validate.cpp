#include "snapshot/validate.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace profgate::snapshot {
namespace {

/// Far above any real cost, and low enough that the statistics stay finite.
constexpr double largest_figure = 1e40;

void check_figure(double value) { require(std::abs(value) <= largest_figure, "a figure is out of range"); }

void check_amount(double value) {
  check_figure(value);
  require(value >= 0, "an amount is negative");
}

void check_costs(const std::vector<Column>& columns, const Profile& profile, std::size_t rows) {
  require(columns.size() == profile.metrics.size(), "a table does not have a column for each metric");
  for (const Column& column : columns) {
    require(column.size() == rows, "a column of costs has the wrong length");
    std::ranges::for_each(column, check_figure);
  }
}

void check_all_costs(const Profile& profile) {
  for (const Run& run : profile.runs) {
    check_costs(run.self, profile, profile.functions.size());
    require(run.calls.size() == profile.functions.size(), "a column of calls has the wrong length");
  }
  if (!profile.inclusive.empty()) {
    check_costs(profile.inclusive, profile, profile.functions.size());
  }
  if (!profile.edge_costs.empty()) {
    check_costs(profile.edge_costs, profile, profile.edges.size());
  }
  if (!profile.stacks.empty() || !profile.stack_costs.empty()) {
    check_costs(profile.stack_costs, profile, profile.stacks.size());
  }
}

void check_references(const Profile& profile) {
  const auto check_text = [&](StringId id) {
    require(static_cast<std::size_t>(id) < profile.strings.size(), "a name does not exist");
  };
  const auto check_function = [&](FunctionId id) {
    require(id < profile.functions.size(), "a function does not exist");
  };
  for (const Function& function : profile.functions) {
    check_text(function.symbol);
    check_text(function.file);
    check_text(function.object);
  }
  for (const Alias& alias : profile.aliases) {
    check_function(alias.function);
    check_text(alias.symbol);
  }
  for (const Edge& edge : profile.edges) {
    check_function(edge.caller);
    check_function(edge.callee);
  }
  for (std::size_t i = 0; i < profile.stacks.size(); ++i) {
    const StackNode& node = profile.stacks[i];
    require(node.parent == StackNode::root || node.parent < i, "a frame comes before its parent");
    check_function(node.function);
  }
  for (const LineCost& line : profile.lines) {
    check_function(line.function);
    check_text(line.file);
    check_figure(line.cost);
  }
  for (const CallSite& site : profile.call_sites) {
    check_function(site.caller);
    check_function(site.callee);
    check_text(site.file);
    check_figure(site.cost);
  }
}

/// The ranges must also fit the table together, or walking them all would take quadratic time.
void check_ranges(const Profile& profile, std::uint32_t FlowGraph::* first, std::uint32_t FlowGraph::* count,
                  std::size_t size) {
  std::uint64_t used = 0;
  for (const FlowGraph& graph : profile.flow_graphs) {
    used += graph.*count;
    require(std::uint64_t{graph.*first} + graph.*count <= size && used <= size,
            "a flow graph lies outside its table");
  }
}

}  // namespace

void require(bool holds, const char* otherwise) {
  if (!holds) {
    throw Damage(otherwise);
  }
}

void validate(const Metric& metric) {
  require(!metric.name.empty(), "a metric has no name");
  require(metric.kind == MetricKind::exact || metric.kind == MetricKind::sampled,
          "a metric is of an unknown kind");
  check_amount(metric.sample_cost);
}

void validate(const Run& run) { require(!run.self.empty(), "a run has no costs"); }

void validate(const Profile& profile) {
  require(!profile.metrics.empty() && !profile.runs.empty(), "a profile has no metric or no run");
  require(static_cast<std::int64_t>(profile.iterations) > 0, "a number of iterations is out of range");
  check_all_costs(profile);
  check_references(profile);
  require(profile.flow_graphs.empty() || profile.flow_graphs.size() == profile.functions.size(),
          "the flow graphs do not match the functions");
  check_ranges(profile, &FlowGraph::first_block, &FlowGraph::block_count, profile.blocks.size());
  check_ranges(profile, &FlowGraph::first_branch, &FlowGraph::branch_count, profile.branches.size());
}

void validate(const Evidence& evidence) {
  require(!evidence.empty(), "it holds no measurements");
  const Shard& shard = evidence.provenance.shard;
  require(shard.index <= shard.count && (shard.index == 0) == (shard.count == 0), "a shard is out of range");
  std::set<std::string_view> tools;
  for (const Profile& profile : evidence.profiles) {
    require(tools.insert(profile.tool).second, "two profiles are from one tool");
  }
  for (const ProcessUsage& usage : evidence.usage) {
    check_amount(usage.cpu_seconds);
    check_amount(usage.peak_bytes);
    check_amount(usage.elapsed_seconds);
  }
}

void validate(std::span<const Evidence> workloads) {
  require(!workloads.empty(), "it holds no measurements");
  std::set<std::string_view> names;
  for (const Evidence& evidence : workloads) {
    require(names.insert(evidence.provenance.workload).second, "two workloads have one name");
  }
}

}  // namespace profgate::snapshot
