#include "model/transfer.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <tuple>

#include "profgate/util/hash.hpp"

namespace profgate {
namespace {

using Targets = std::span<const FunctionId>;

StringId adopt_name(Profile& into, const StringPool& names, StringId id) {
  return &names == &into.strings ? id : into.strings.intern(names.text(id));
}

/// Adds each row of `from` to the row of `into` that `target` names.
void add_rows(std::vector<Column>& into, const std::vector<Column>& from, Targets target, std::size_t rows) {
  into.resize(std::max(into.size(), from.size()));
  for (std::size_t metric = 0; metric < into.size(); ++metric) {
    into[metric].resize(rows);
    for (std::size_t row = 0; metric < from.size() && row < target.size(); ++row) {
      if (target[row] != no_function) {
        into[metric][target[row]] += from[metric][row];
      }
    }
  }
}

/// Finds the row with a given key, or appends one.
template <class Row, class KeyOf>
class RowIndex {
 public:
  RowIndex(std::vector<Row>& rows, std::size_t more, KeyOf key_of) : rows_(rows), key_of_(key_of) {
    index_.reserve(std::max(rows.size(), more));
    rows.reserve(std::max(rows.size(), more));
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
      index_.emplace(key_of_(rows[i]), i);
    }
  }
  std::uint32_t place(const Row& blank) {
    const auto [entry, is_new] = index_.emplace(key_of_(blank), static_cast<std::uint32_t>(rows_.size()));
    if (is_new) {
      rows_.push_back(blank);
    }
    return entry->second;
  }

 private:
  std::vector<Row>& rows_;
  KeyOf key_of_;
  boost::unordered_flat_map<std::invoke_result_t<KeyOf, const Row&>, std::uint32_t> index_;
};

void transfer_runs(Profile& into, const Profile& from, Targets target, std::size_t first_run) {
  for (std::size_t r = 0; r < from.runs.size(); ++r) {
    Run& run = first_run + r < into.runs.size() ? into.runs[first_run + r] : into.add_run();
    add_rows(run.self, from.runs[r].self, target, into.functions.size());
    for (std::size_t f = 0; f < target.size(); ++f) {
      if (target[f] != no_function) {
        run.calls[target[f]] = add_calls(run.calls[target[f]], from.runs[r].calls[f]);
      }
    }
  }
}

void transfer_edges(Profile& into, const Profile& from, Targets target) {
  RowIndex index(into.edges, from.edges.size(),
                 [](const Edge& edge) { return std::pair(edge.caller, edge.callee); });
  std::vector<std::uint32_t> rows(from.edges.size(), no_function);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Edge& edge = from.edges[i];
    if (target[edge.caller] != no_function && target[edge.callee] != no_function) {
      rows[i] = index.place({target[edge.caller], target[edge.callee], unknown_calls});
      into.edges[rows[i]].calls = add_calls(into.edges[rows[i]].calls, edge.calls);
      into.edges[rows[i]].inlined = add_calls(into.edges[rows[i]].inlined, edge.inlined);
    }
  }
  add_rows(into.edge_costs, from.edge_costs, rows, into.edges.size());
}

/// A dropped frame takes its own cost with it; its callees move up to its caller.
void transfer_stacks(Profile& into, const Profile& from, Targets target) {
  RowIndex index(into.stacks, from.stacks.size(),
                 [](const StackNode& node) { return std::pair(node.parent, node.function); });
  std::vector<std::uint32_t> rows(from.stacks.size(), no_function);
  std::vector<std::uint32_t> stand_in(from.stacks.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto [parent, function] = from.stacks[i];
    stand_in[i] = parent == StackNode::root ? parent : stand_in[parent];
    if (target[function] != no_function) {
      rows[i] = stand_in[i] = index.place({stand_in[i], target[function]});
    }
  }
  add_rows(into.stack_costs, from.stack_costs, rows, into.stacks.size());
}

void transfer_lines(Profile& into, const Profile& from, const StringPool& names, Targets target) {
  // Only a function that gets lines from several sources can get one twice, and so needs the index.
  std::vector<std::uint32_t> sources(into.functions.size(), into.lines.empty() ? 0 : 1);
  for (const FunctionId function : target) {
    if (function != no_function) {
      ++sources[function];
    }
  }
  into.lines.reserve(from.lines.size());
  RowIndex index(into.lines, 0,
                 [](const LineCost& line) { return std::tuple(line.function, line.file, line.line); });
  std::pair<StringId, StringId> last_file{};
  for (const LineCost& line : from.lines) {
    if (line.file != last_file.first) {
      last_file = {line.file, adopt_name(into, names, line.file)};
    }
    if (const LineCost blank{target[line.function], last_file.second, line.line, 0};
        blank.function != no_function) {
      (sources[blank.function] > 1 ? into.lines[index.place(blank)] : into.lines.emplace_back(blank)).cost +=
          line.cost;
    }
  }
}

void transfer_call_sites(Profile& into, const Profile& from, const StringPool& names, Targets target) {
  RowIndex index(into.call_sites, from.call_sites.size(), [](const CallSite& site) {
    return std::tuple(site.caller, site.callee, site.file, site.line);
  });
  for (const CallSite& site : from.call_sites) {
    if (target[site.caller] != no_function && target[site.callee] != no_function) {
      const StringId file = adopt_name(into, names, site.file);
      CallSite& own =
          into.call_sites[index.place({target[site.caller], target[site.callee], file, site.line, 0, 0})];
      own.calls = add_calls(own.calls, site.calls);
      own.cost += site.cost;
    }
  }
}

/// Appends what is at [first, first + count) and then `more`, and makes that the range.
template <class Item>
void extend_range(std::vector<Item>& items, std::uint32_t& first, std::uint32_t& count,
                  std::span<const Item> more) {
  if (first + count != items.size()) {
    const std::vector<Item> old(items.begin() + first, items.begin() + first + count);
    first = static_cast<std::uint32_t>(items.size());
    items.insert(items.end(), old.begin(), old.end());
  }
  items.insert(items.end(), more.begin(), more.end());
  count += static_cast<std::uint32_t>(more.size());
}

/// Equal graphs add up block by block; different ones stand side by side.
void transfer_flow_graphs(Profile& into, const Profile& from, Targets target) {
  into.flow_graphs.resize(into.flow_graphs.empty() && from.flow_graphs.empty() ? 0 : into.functions.size());
  if (into.blocks.empty()) {
    into.blocks.reserve(from.blocks.size());
    into.branches.reserve(from.branches.size());
  }
  for (FunctionId f = 0; f < from.flow_graphs.size(); ++f) {
    const FlowGraph& source = from.flow_graphs[f];
    if (target[f] == no_function || source.shape == 0) {
      continue;
    }
    FlowGraph& graph = into.flow_graphs[target[f]];
    const bool has_iterations =
        source.iterations != unknown_calls && (graph.shape == 0 || graph.iterations != unknown_calls);
    graph.iterations = has_iterations ? add_calls(graph.iterations, source.iterations) : unknown_calls;
    const auto blocks = from.blocks_of(f);
    const auto branches = from.branches_of(f);
    if (graph.shape == source.shape && graph.branch_count == branches.size() &&
        std::ranges::equal(into.blocks_of(target[f]), blocks, {}, &Block::weight, &Block::weight)) {
      for (std::size_t i = 0; i < blocks.size(); ++i) {
        auto& count = into.blocks[graph.first_block + i].count;
        count = add_calls(count, blocks[i].count);
      }
      const auto own = std::span(into.branches).subspan(graph.first_branch, graph.branch_count);
      std::ranges::transform(own, branches, own.begin(), add_calls);
    } else {
      graph.shape = graph.shape == 0 ? source.shape : hash_combine(graph.shape, source.shape);
      extend_range(into.blocks, graph.first_block, graph.block_count, blocks);
      extend_range(into.branches, graph.first_branch, graph.branch_count, branches);
    }
  }
}

void transfer_aliases(Profile& into, const Profile& from, const StringPool& names, Targets target) {
  RowIndex index(into.aliases, 0, [](const Alias& alias) { return std::pair(alias.function, alias.symbol); });
  const auto add = [&](FunctionId function, StringId symbol) {
    if (target[function] == no_function) {
      return;
    }
    const bool is_same_id = &names == &into.strings && into.functions[target[function]].symbol == symbol;
    if (!is_same_id && into.symbol(target[function]) != names.text(symbol)) {
      index.place({target[function], adopt_name(into, names, symbol)});
    }
  };
  for (FunctionId f = 0; f < target.size(); ++f) {
    add(f, from.functions[f].symbol);
  }
  for (const Alias& alias : from.aliases) {
    add(alias.function, alias.symbol);
  }
}

}  // namespace

void transfer_tables(Profile& into, const Profile& from, const StringPool& names, Targets target,
                     std::size_t first_run) {
  transfer_runs(into, from, target, first_run);
  add_rows(into.inclusive, from.inclusive, target, into.functions.size());
  transfer_edges(into, from, target);
  transfer_stacks(into, from, target);
  transfer_lines(into, from, names, target);
  transfer_call_sites(into, from, names, target);
  transfer_flow_graphs(into, from, target);
  transfer_aliases(into, from, names, target);
}

}  // namespace profgate
