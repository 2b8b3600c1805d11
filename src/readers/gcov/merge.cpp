#include "readers/gcov/merge.hpp"

#include <algorithm>
#include <tuple>

#include "profgate/util/hash.hpp"
#include "readers/line_costs.hpp"

namespace profgate::readers::gcov {
namespace {

template <class Item>
Slice append(std::vector<Item>& table, std::span<const Item> items) {
  table.insert(table.end(), items.begin(), items.end());
  return Slice::tail(table, table.size() - items.size());
}

/// Moves `slice` down to `used`, the end of what is kept so far.
template <class Item>
void slide_down(std::vector<Item>& table, Slice& slice, std::uint32_t& used) {
  if (slice.first != used) {
    std::ranges::copy(slice.of(table), std::span(table).subspan(used).begin());
  }
  slice.first = used;
  used += slice.count;
}

}  // namespace

ObjectMerger::ObjectMerger(std::size_t notes_bytes) {
  // Room that stays unused is never touched, so it costs less than growing would.
  const std::size_t rows = std::min<std::size_t>(notes_bytes / 64, 1U << 22U);
  profile_.blocks.reserve(rows);
  profile_.branches.reserve(rows / 2);
  profile_.lines.reserve(rows / 2);
  profile_.functions.reserve(rows / 8);
  profile_.strings.reserve(rows / 8);
  firsts_.reserve(rows / 8);
}

FunctionId& ObjectMerger::id_of(const Function& function) {
  by_symbol_.resize(profile_.strings.size(), no_function);
  FunctionId& first = by_symbol_[static_cast<std::size_t>(function.symbol)];
  return first == no_function || profile_.functions[first].file == function.file
             ? first
             : namesakes_.try_emplace({function.symbol, function.file}, no_function).first->second;
}

[[gnu::flatten]] void ObjectMerger::add(const ObjectCounts& object, std::string_view name) {
  const StringId own_name = profile_.strings.intern(name);
  std::vector<StringId> files;
  files.reserve(object.files.size());
  for (const std::string& file : object.files) {
    files.push_back(profile_.strings.intern(file));
  }
  for (std::size_t i = 0; i < object.functions.size(); ++i) {
    constexpr std::size_t read_ahead = 4;
    prefetch(object.functions[std::min(i + read_ahead, object.functions.size() - 1)].symbol);
    const FunctionCopy& named = object.functions[i];
    CopyCounts copy = object.counts[named.counts];
    const Function function{.symbol = profile_.strings.intern(named.symbol), .file = files[named.file]};
    FunctionId& id = id_of(function);
    const bool is_first = id == no_function;
    if (is_first) {
      id = profile_.add_function(function);
    }
    profile_.functions[id].object = is_first ? own_name : StringId::empty;
    if (!is_first && !copy.ran && firsts_[id].ran) {
      continue;
    }
    Profile& tables = is_first ? profile_ : repeat_tables_;
    copy.blocks = append(tables.blocks, copy.blocks.of(object.blocks));
    copy.branches = append(tables.branches, copy.branches.of(object.branches));
    for (const LineCount& line : copy.lines.of(object.lines)) {
      tables.lines.emplace_back(id, files[line.file], line.line, line.count);
    }
    // Two spellings of one file may list the same line.
    const std::size_t first_line = tables.lines.size() - copy.lines.count;
    merge_equal_lines(tables.lines, first_line);
    copy.lines = Slice::tail(tables.lines, first_line);
    if (is_first) {
      firsts_.push_back(copy);
    } else {
      repeats_.push_back({id, copy});
    }
  }
}

/// Moves the first copy of each repeated function to the others, and closes the gaps.
void ObjectMerger::keep_single_copies() {
  std::vector<bool> is_repeated(firsts_.size());
  for (const Repeat& repeat : repeats_) {
    is_repeated[repeat.function] = true;
  }
  std::uint32_t blocks = 0;
  std::uint32_t branches = 0;
  std::uint32_t lines = 0;
  for (FunctionId id = 0; id < firsts_.size(); ++id) {
    CopyCounts copy = firsts_[id];
    if (is_repeated[id]) {
      copy.blocks = append(repeat_tables_.blocks, copy.blocks.of(profile_.blocks));
      copy.branches = append(repeat_tables_.branches, copy.branches.of(profile_.branches));
      copy.lines = append(repeat_tables_.lines, copy.lines.of(profile_.lines));
      repeats_.push_back({id, copy});
    } else {
      slide_down(profile_.blocks, copy.blocks, blocks);
      slide_down(profile_.branches, copy.branches, branches);
      slide_down(profile_.lines, copy.lines, lines);
      describe(id, copy);
    }
  }
  profile_.blocks.resize(blocks);
  profile_.branches.resize(branches);
  profile_.lines.resize(lines);
}

/// An order that depends on the code alone, so that it is the same on both sides of a comparison.
bool ObjectMerger::graph_before(const CopyCounts& a, const CopyCounts& b) const {
  const auto outline = [](const CopyCounts& copy) {
    return std::tuple(copy.shape, copy.blocks.count, copy.branches.count);
  };
  if (outline(a) != outline(b)) {
    return outline(a) < outline(b);
  }
  return std::ranges::lexicographical_compare(a.blocks.of(repeat_tables_.blocks),
                                              b.blocks.of(repeat_tables_.blocks), {}, &Block::weight,
                                              &Block::weight);
}

/// Appends the sum of one function's copies to the profile's tables. Equal graphs add up block by block, and
/// different ones stand side by side.
CopyCounts ObjectMerger::add_up(std::span<Repeat> repeats) {
  const auto idle = std::ranges::partition(repeats, &CopyCounts::ran, &Repeat::copy);
  if (idle.size() < repeats.size()) {
    repeats = repeats.first(repeats.size() - idle.size());
  }
  std::ranges::sort(repeats, [&](const auto& a, const auto& b) { return graph_before(a.copy, b.copy); });
  CopyCounts whole{.line = repeats.front().copy.line,
                   .blocks = {static_cast<std::uint32_t>(profile_.blocks.size())},
                   .branches = {static_cast<std::uint32_t>(profile_.branches.size())}};
  const std::size_t first_line = profile_.lines.size();
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    const CopyCounts& copy = repeats[i].copy;
    whole.line = std::min(whole.line, copy.line);
    whole.end_line = std::max(whole.end_line, copy.end_line);
    whole.calls = add_calls(whole.calls, copy.calls);
    whole.iterations = add_calls(whole.iterations, copy.iterations);
    append(profile_.lines, copy.lines.of(repeat_tables_.lines));
    const auto blocks = copy.blocks.of(repeat_tables_.blocks);
    const auto branches = copy.branches.of(repeat_tables_.branches);
    if (i == 0 || graph_before(repeats[i - 1].copy, copy)) {
      whole.shape = i == 0 ? copy.shape : hash_combine(whole.shape, copy.shape);
      whole.blocks.count += append(profile_.blocks, blocks).count;
      whole.branches.count += append(profile_.branches, branches).count;
      continue;
    }
    const auto own_blocks = std::span(profile_.blocks).last(blocks.size());
    std::ranges::transform(own_blocks, blocks, own_blocks.begin(), [](Block own, Block more) {
      return Block{add_calls(own.count, more.count), own.weight};
    });
    const auto own_branches = std::span(profile_.branches).last(branches.size());
    std::ranges::transform(own_branches, branches, own_branches.begin(), add_calls);
  }
  merge_equal_lines(profile_.lines, first_line);
  return whole;
}

void ObjectMerger::describe(FunctionId id, const CopyCounts& whole) {
  profile_.functions[id].line = whole.line;
  profile_.functions[id].end_line = whole.end_line;
  profile_.flow_graphs[id] = {.shape = whole.shape,
                              .first_block = whole.blocks.first,
                              .block_count = whole.blocks.count,
                              .first_branch = whole.branches.first,
                              .branch_count = whole.branches.count,
                              .iterations = whole.iterations};
  Run& run = profile_.runs.front();
  run.calls[id] = whole.calls;
  double work = 0;
  double blocks = 0;
  for (const Block& block : whole.blocks.of(profile_.blocks)) {
    work += static_cast<double>(block.count) * block.weight;
    blocks += static_cast<double>(block.count);
  }
  run.self[0][id] = work;
  run.self[1][id] = blocks;
}

Profile ObjectMerger::finish() && {
  profile_.add_metric({.name = "work", .unit = "count"});
  profile_.add_metric({.name = "blocks", .unit = "count"});
  profile_.add_run();
  profile_.flow_graphs.resize(firsts_.size());
  keep_single_copies();
  std::ranges::sort(repeats_, {}, &Repeat::function);
  for (auto first = repeats_.begin(); first != repeats_.end();) {
    const FunctionId id = first->function;
    const auto last = std::ranges::upper_bound(first, repeats_.end(), id, {}, &Repeat::function);
    describe(id, add_up({first, last}));
    first = last;
  }
  return std::move(profile_);
}

}  // namespace profgate::readers::gcov
