// The snapshot's fields, listed once for both writing and reading.
// Stored files depend on these numbers and on the order of each table's columns: add, but never change.
#pragma once

#include <type_traits>

#include "profgate/model/evidence.hpp"
#include "profgate/util/concepts.hpp"

namespace profgate::snapshot {

void lay_out(auto& message, Is<Metric> auto& metric) {
  message.field(1, metric.name);
  message.field(2, metric.unit);
  message.field(3, metric.kind);
  message.field(4, metric.sample_cost);
  message.field(5, metric.has_self);
}

void lay_out(auto& message, Is<Run> auto& run) {
  message.repeated(1, run.self);
  message.field(2, run.calls);
}

void lay_out(auto& message, Is<Defect> auto& defect) {
  message.field(1, defect.cause);
  message.field(2, defect.cure);
}

void lay_out(auto& message, Is<BuildUnit> auto& unit) {
  message.field(1, unit.source);
  message.field(2, unit.compiler);
  message.field(3, unit.flags);
}

void lay_out(auto& message, Is<Profile> auto& profile) {
  message.field(1, profile.tool);
  message.field(2, profile.format);
  message.field(3, profile.strings);
  message.repeated(4, profile.metrics);
  message.table(5, profile.functions, &Function::symbol, &Function::file, &Function::object, &Function::line,
                &Function::end_line);
  message.table(6, profile.aliases, &Alias::function, &Alias::symbol);
  message.repeated(7, profile.runs);
  message.repeated(8, profile.inclusive);
  message.table(9, profile.edges, &Edge::caller, &Edge::callee, &Edge::calls);
  message.repeated(10, profile.edge_costs);
  message.table(11, profile.stacks, &StackNode::parent, &StackNode::function);
  message.repeated(12, profile.stack_costs);
  message.table(13, profile.lines, &LineCost::function, &LineCost::file, &LineCost::line, &LineCost::cost);
  message.table(14, profile.flow_graphs, &FlowGraph::shape, &FlowGraph::first_block, &FlowGraph::block_count,
                &FlowGraph::first_branch, &FlowGraph::branch_count);
  message.table(15, profile.blocks, &Block::count, &Block::weight);
  message.field(16, profile.branches);
  message.field(17, profile.compiler);
  message.field(18, profile.merged_processes);
  message.field(19, profile.calls_exact);
  message.field(20, profile.cut_short);
  message.field(21, profile.names_exact);
  message.repeated(22, profile.defects);
  message.repeated(23, profile.warnings);
  message.table(24, profile.call_sites, &CallSite::caller, &CallSite::callee, &CallSite::file,
                &CallSite::line, &CallSite::calls, &CallSite::cost);
  message.added_column(25, profile.flow_graphs, &FlowGraph::iterations);
  message.field(26, profile.iterations);
  message.added_column(27, profile.edges, &Edge::inlined);
  message.repeated(28, profile.units);
  message.field(30, profile.sources_digest);
  message.field(31, profile.code_bytes);
}

void lay_out(auto& message, Is<Provenance> auto& provenance) {
  message.field(1, provenance.workload);
  message.field(2, provenance.commit);
  message.field(3, provenance.compiler);
  message.field(4, provenance.cpu);
  message.repeated(5, provenance.command);
  message.field(6, provenance.source_root);
  message.field(7, provenance.recorded_at);
  message.field(8, provenance.recorded);
  message.field(20, provenance.uncommitted);
  message.field(9, provenance.pairing);
  message.field(10, provenance.iterations);
  message.field(11, provenance.own_function);
  message.field(12, provenance.own_file);
  message.field(13, provenance.own_line);
  message.field(14, provenance.shard.index);
  message.field(15, provenance.shard.count);
  message.field(16, provenance.shard.suite_size);
  message.field(17, provenance.harness);
}

void lay_out(auto& message, Is<Evidence> auto& evidence) {
  message.field(1, evidence.provenance);
  message.repeated(2, evidence.profiles);
  message.table(3, evidence.usage, &ProcessUsage::cpu_seconds, &ProcessUsage::peak_bytes);
  message.repeated(4, evidence.warnings);
  message.added_column(5, evidence.usage, &ProcessUsage::elapsed_seconds);
  message.added_column(6, evidence.usage, &ProcessUsage::output_digest);
}

/// Stored as one varint.
template <class Type>
concept Scalar = std::is_arithmetic_v<Type> || std::is_enum_v<Type>;

/// Ids and line numbers lie close to their neighbours, so a column of them holds differences.
template <class Type>
concept Stepped = Scalar<Type> && sizeof(Type) == 4;

/// A column is a message with one of these packed fields.
enum ColumnField : std::uint32_t {
  integers_field = 1,  ///< Zigzag varints; also for costs that are all whole.
  reals_field = 2,     ///< Varints of each double's bytes in reverse, which is short for a round number.
};

}  // namespace profgate::snapshot
