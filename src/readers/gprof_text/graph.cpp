#include "readers/gprof_text/graph.hpp"

#include <algorithm>

namespace profgate::readers::gprof_text {

bool GraphReader::read_line(Fields fields) {
  const auto text = fields.text();
  if (text.starts_with("---") || text.starts_with("___") || text.starts_with("\u2014")) {
    end_entry();
    return true;
  }
  if (entry_ != nowhere && !text.empty() && is_digit(text[0])) {
    if (const auto callee = trailing_index_number(text); callee.size != 0) {
      callee_lines_.push_back({.caller = entry_, .callee_index = callee.number, .text = text});
      return true;
    }
  }
  const auto line = parse_graph_line(fields);
  if (!line) {
    return text.empty();
  }
  if (line->is_entry) {
    start_entry(*line);
  } else if (line->count->calls != 0 && entry_ == nowhere &&
             !in_cycle_entry_) {  // -c adds arcs that never ran.
    callers_.push_back(
        {.caller = node_of(line->name), .callee = nowhere, .calls = report_.checked(line->count->calls)});
  }
  return true;
}

void GraphReader::read_index_line(std::string_view line) {
  for (const auto& [index, file] : parse_index_line(line)) {
    if (const std::uint32_t node = find_node(index); node != nowhere) {
      report_.nodes[node].file = report_.intern(file);
    }
  }
}

void GraphReader::finish() {
  std::vector<bool> has_entry;  // Small enough to stay in the cache, as the nodes are not.
  has_entry.reserve(report_.nodes.size());
  for (const Node& node : report_.nodes) {
    has_entry.push_back(node.has_entry);
  }
  for (const auto& [caller, callee_index, text] : callee_lines_) {
    if (const std::uint32_t callee = find_node(callee_index);
        callee < has_entry.size() && has_entry[callee]) {
      continue;
    }
    if (const auto line = parse_graph_line(Fields(text)); line && line->count->calls != 0) {
      report_.arcs.push_back(
          {.caller = caller, .callee = node_of(line->name), .calls = report_.checked(line->count->calls)});
    }
  }
  for (const Node& node : report_.nodes) {
    node_of_index_[node.index] = nowhere;
  }
  callee_lines_.clear();
  has_entries_ = false;
  end_entry();
}

void GraphReader::start_entry(const GraphLine& line) {
  report_.entries_run_together = report_.entries_run_together || entry_ != nowhere || in_cycle_entry_;
  has_entries_ = true;
  in_cycle_entry_ = line.name.label.starts_with("<cycle");
  entry_ = in_cycle_entry_ ? nowhere : node_of(line.name);
  if (!in_cycle_entry_ && !report_.nodes[entry_].has_entry) {
    Node& node = report_.nodes[entry_];
    node.has_entry = true;
    node.self = line.self;
    if (line.count) {
      node.calls = report_.checked(line.count->calls);
      node.recursive_calls = report_.checked(line.count->recursive);
    }
    for (const Edge& arc : callers_) {
      report_.arcs.push_back({.caller = arc.caller, .callee = entry_, .calls = arc.calls});
    }
  }
  callers_.clear();
}

void GraphReader::end_entry() {
  entry_ = nowhere;
  in_cycle_entry_ = false;
  callers_.clear();
}

std::uint32_t GraphReader::find_node(std::uint32_t index) const {
  return index < node_of_index_.size() ? node_of_index_[index] : nowhere;
}

std::uint32_t GraphReader::node_of(const Name& name) {
  if (find_node(name.index) == nowhere) {
    node_of_index_.resize(std::max<std::size_t>(node_of_index_.size(), name.index + 1), nowhere);
    node_of_index_[name.index] = static_cast<std::uint32_t>(report_.nodes.size());
    report_.nodes.push_back(
        {.label = report_.intern(name.label), .index = name.index, .hidden = name.hidden});
  }
  return node_of_index_[name.index];
}

}  // namespace profgate::readers::gprof_text
