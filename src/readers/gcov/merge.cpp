#include "readers/gcov/merge.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "profgate/util/hash.hpp"
#include "readers/line_costs.hpp"

namespace profgate::readers::gcov {
namespace {

struct PlacedCopy {
  FunctionId function;
  const FunctionCopy* copy;
  const ObjectCounts* object;
  const std::vector<StringId>* files;  ///< The object's files in the profile's pool.

  [[nodiscard]] std::span<const Block> blocks() const { return copy->blocks.of(object->blocks); }
  [[nodiscard]] std::span<const std::int64_t> branches() const { return copy->branches.of(object->branches); }
};

/// An order that depends on the code alone, so that it is the same on both sides of a comparison.
bool graph_before(const PlacedCopy& a, const PlacedCopy& b) {
  const auto outline = [](const PlacedCopy& placed) {
    return std::tuple(placed.copy->shape, placed.copy->blocks.count, placed.copy->branches.count);
  };
  if (outline(a) != outline(b)) {
    return outline(a) < outline(b);
  }
  return std::ranges::lexicographical_compare(a.blocks(), b.blocks(), {}, &Block::weight, &Block::weight);
}

void add_flow_graph(Profile& profile, std::span<const PlacedCopy> copies) {
  FlowGraph& graph = profile.flow_graphs.emplace_back();
  graph.first_block = static_cast<std::uint32_t>(profile.blocks.size());
  graph.first_branch = static_cast<std::uint32_t>(profile.branches.size());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const auto blocks = copies[i].blocks();
    const auto branches = copies[i].branches();
    if (i == 0 || graph_before(copies[i - 1], copies[i])) {
      graph.shape = i == 0 ? copies[i].copy->shape : hash_combine(graph.shape, copies[i].copy->shape);
      profile.blocks.insert(profile.blocks.end(), blocks.begin(), blocks.end());
      profile.branches.insert(profile.branches.end(), branches.begin(), branches.end());
      continue;
    }
    const auto own_blocks = std::span(profile.blocks).last(blocks.size());
    std::ranges::transform(own_blocks, blocks, own_blocks.begin(), [](Block own, Block more) {
      return Block{add_calls(own.count, more.count), own.weight};
    });
    const auto own_branches = std::span(profile.branches).last(branches.size());
    std::ranges::transform(own_branches, branches, own_branches.begin(), add_calls);
  }
  graph.block_count = static_cast<std::uint32_t>(profile.blocks.size()) - graph.first_block;
  graph.branch_count = static_cast<std::uint32_t>(profile.branches.size()) - graph.first_branch;
}

void add_line_costs(Profile& profile, std::span<const PlacedCopy> copies) {
  const std::size_t first = profile.lines.size();
  for (const PlacedCopy& placed : copies) {
    for (const LineCount& line : placed.copy->lines.of(placed.object->lines)) {
      profile.lines.push_back({placed.function, (*placed.files)[line.file], line.line, line.count});
    }
  }
  merge_equal_lines(profile.lines, first);
}

void add_costs(Profile& profile, std::span<PlacedCopy> copies) {
  const FunctionId id = copies.front().function;
  const auto idle = std::ranges::partition(copies, [](const PlacedCopy& placed) { return placed.copy->ran; });
  if (idle.size() < copies.size()) {
    copies = copies.first(copies.size() - idle.size());
  }
  std::ranges::sort(copies, graph_before);
  add_flow_graph(profile, copies);
  add_line_costs(profile, copies);

  const auto extent = [](const PlacedCopy& placed) {
    return std::pair(placed.copy->line, placed.copy->end_line);
  };
  std::tie(profile.functions[id].line, profile.functions[id].end_line) =
      extent(std::ranges::min(copies, {}, extent));
  Run& run = profile.runs.front();
  for (const PlacedCopy& placed : copies) {
    run.calls[id] = add_calls(run.calls[id], placed.copy->calls);
  }
  for (const Block& block : profile.blocks_of(id)) {
    run.self[0][id] += static_cast<double>(block.count) * block.weight;
    run.self[1][id] += static_cast<double>(block.count);
  }
}

}  // namespace

Profile merge_objects(std::span<const ObjectCounts> objects) {
  const auto total = [&](auto table) {
    return std::transform_reduce(objects.begin(), objects.end(), std::size_t{0}, std::plus<>(),
                                 [&](const ObjectCounts& object) { return (object.*table).size(); });
  };
  Profile profile;
  std::vector<std::vector<StringId>> files(objects.size());
  std::vector<PlacedCopy> copies;
  copies.reserve(total(&ObjectCounts::functions));
  profile.strings.reserve(copies.capacity() + objects.size());
  boost::unordered_flat_map<std::pair<StringId, StringId>, FunctionId> ids(copies.capacity());
  for (std::size_t i = 0; i < objects.size(); ++i) {
    for (const std::string& file : objects[i].files) {
      files[i].push_back(profile.strings.intern(file));
    }
    for (const FunctionCopy& copy : objects[i].functions) {
      const Function function{.symbol = profile.strings.intern(objects[i].symbol(copy)),
                              .file = files[i][copy.file]};
      const auto [entry, is_new] = ids.try_emplace({function.symbol, function.file});
      if (is_new) {
        entry->second = profile.add_function(function);
      }
      copies.push_back({entry->second, &copy, &objects[i], &files[i]});
    }
  }
  std::ranges::stable_sort(copies, {}, &PlacedCopy::function);

  profile.add_metric({.name = "work", .unit = "count"});
  profile.add_metric({.name = "blocks", .unit = "count"});
  profile.add_run();
  profile.flow_graphs.reserve(profile.functions.size());
  profile.blocks.reserve(total(&ObjectCounts::blocks));
  profile.branches.reserve(total(&ObjectCounts::branches));
  profile.lines.reserve(total(&ObjectCounts::lines));
  for (auto first = copies.begin(); first != copies.end();) {
    const auto last = std::find_if(first, copies.end(),
                                   [&](const PlacedCopy& next) { return next.function != first->function; });
    add_costs(profile, {first, last});
    first = last;
  }
  return profile;
}

}  // namespace profgate::readers::gcov
