// Turns the counters of a part into counts by instruction and by call.
#include <algorithm>
#include <span>

#include "counter/x86_64/sheet.hpp"

namespace profgate::counter {
namespace {

void add_events(Cost& cost, const Events& events) {
  cost.allocations += events.allocations;
  cost.allocated_bytes += events.bytes;
  cost.system_calls += events.system_calls;
}

void add_cost(Cost& cost, const Cost& other) {
  cost.instructions += other.instructions;
  add_events(cost, {other.allocations, other.allocated_bytes, other.system_calls});
}

/// Sorts the rows from `first` on by a key, and adds together those that share one.
template <class Row>
void merge_rows(std::vector<Row>& rows, std::size_t first, const auto& key, const auto& add) {
  std::ranges::sort(std::span(rows).subspan(first), {}, key);
  std::size_t kept = first;
  for (const Row& row : std::span(rows).subspan(first)) {
    if (kept > first && key(rows[kept - 1]) == key(row)) {
      add(rows[kept - 1], row);
    } else {
      rows[kept++] = row;
    }
  }
  rows.resize(kept);
}

class Summariser {
 public:
  Summariser(const Tally& tally, const Translation& translation, std::vector<CodeObject>& objects)
      : tally_(tally), from_(translation), objects_(objects), part_{.kind = tally.kind} {}

  Part summarise() && {
    std::vector<bool> ran(from_.units.size());
    for (const auto& [offset, count] : tally_.counters) {
      ran[from_.unit_of_counter[(offset - sheet::counters) / sizeof count]] = true;
    }
    for (const auto& [place, count] : tally_.departures) {
      ran[from_.blocks[place.first].unit] = true;
    }
    for (const auto& [edge, counts] : tally_.edges) {
      if (const std::uint32_t block = from_.edges[edge].block; block != 0) {
        ran[from_.blocks[block].unit] = true;
        calls_by_block_[block] += counts.counts.calls;
        strays_by_block_[block] += counts.counts.strays;
      }
    }
    for (std::size_t unit = 0; unit < ran.size(); ++unit) {
      if (ran[unit]) {
        add_unit(from_.units[unit]);
      }
    }
    for (const auto& [edge, counts] : tally_.edges) {
      add_call(from_.edges[edge], counts);
    }
    list_instructions();
    merge_rows(
        part_.calls, 0, [](const Call& row) { return std::pair(row.site, row.target); },
        [](Call& sum, const Call& row) {
          sum.count += row.count;
          add_cost(sum.inclusive, row.inclusive);
          add_cost(sum.charged, row.charged);
        });
    add_events(part_.total, tally_.events);
    return std::move(part_);
  }

 private:
  /// How often the first instructions of a block ran.
  struct Run {
    Location start;
    const Block* block;
    std::uint32_t steps;
    std::uint64_t count;
  };

  static std::int64_t count_in(const auto& counts, std::uint32_t key) {
    const auto found = counts.find(key);
    return found == counts.end() ? 0 : found->second;
  }

  Location location(std::uint32_t mapping, std::uint64_t address) {
    const CodeObject& object = from_.code_map[mapping].object;
    const auto [known, is_new] = object_of_mapping_.try_emplace(mapping);
    if (is_new) {
      const auto is_same = [&](const CodeObject& other) {
        return other.path == object.path && other.kind == object.kind;
      };
      known->second = static_cast<std::uint64_t>(std::ranges::find_if(objects_, is_same) - objects_.begin());
      if (known->second == objects_.size()) {
        objects_.push_back(object);
      }
    }
    return {.object = known->second, .address = address - from_.code_map[mapping].bias};
  }

  void add_unit(const Unit& unit) {
    std::vector<FlowCount> counts(unit.blocks);
    for (std::uint32_t i = 0; i < unit.blocks; ++i) {
      const Block& block = from_.blocks[unit.first_block + i];
      counts[i] = {.flow = block.flow,
                   .passes = count_in(tally_.counters, block.counter),
                   .entries = count_in(tally_.counters, block.entry_counter)};
      if (block.calls()) {
        const std::int64_t strays = count_in(strays_by_block_, unit.first_block + i);
        counts[i].passes = count_in(calls_by_block_, unit.first_block + i) - strays;
        counts[i].entries -= strays;
      }
    }
    for (std::uint32_t i = 0; i < unit.ways; ++i) {
      const CountedWay& way = from_.ways[unit.first_way + i];
      counts.push_back({.flow = {.from = way.from, .to = way.to, .counted = true},
                        .passes = count_in(tally_.counters, way.counter)});
    }
    const auto departures =
        std::ranges::subrange(tally_.departures.lower_bound({unit.first_block, 0}),
                              tally_.departures.lower_bound({unit.first_block + unit.blocks, 0}));
    for (const auto& [place, count] : departures) {
      counts[place.first - unit.first_block].entries -= count;
      add_run(from_.blocks[place.first], place.second, count);
    }
    solve_flow(counts);
    for (std::uint32_t i = 0; i < unit.blocks; ++i) {
      const Block& block = from_.blocks[unit.first_block + i];
      add_run(block, block.steps, block.calls() ? count_in(calls_by_block_, unit.first_block + i) : counts[i].passes);
    }
  }

  void add_run(const Block& block, std::uint32_t steps, std::int64_t count) {
    if (count > 0 && steps > 0) {  // The count can be -1 where a thread was killed in the middle of counting.
      runs_.push_back({location(from_.units[block.unit].mapping, block.address), &block, steps,
                       static_cast<std::uint64_t>(count)});
    }
  }

  /// Runs are far fewer than instructions, so they are what is sorted. Only those that overlap need more.
  void list_instructions() {
    std::ranges::sort(runs_, {}, &Run::start);
    std::size_t rows = 0;
    for (const Run& run : runs_) {
      rows += run.steps + 1;
    }
    part_.executed.reserve(rows);
    for (auto run = runs_.begin(); run != runs_.end();) {
      const std::size_t first = part_.executed.size();
      const auto first_run = run;
      for (Location end = add_instructions(*run++); run != runs_.end() && run->start < end;) {
        end = std::max(end, add_instructions(*run++));
      }
      if (run - first_run > 1) {
        merge_rows(
            part_.executed, first, [](const Executed& row) { return std::pair(row.at, row.kind); },
            [](Executed& sum, const Executed& row) { sum.count += row.count; });
      }
    }
  }

  /// Returns where they end.
  Location add_instructions(const Run& run) {
    using Kind = Executed::Kind;
    const Block& block = *run.block;
    const std::uint64_t count = run.count;
    const auto add = [&](const Location& at, std::uint64_t times, Kind kind) {
      part_.executed.push_back({.at = at, .count = times, .kind = block.is_waiting ? Kind::waiting : kind});
      part_.total.instructions += block.is_waiting ? 0 : times;
    };
    Location at = run.start;
    for (std::uint32_t i = 0; i < run.steps; ++i) {
      const bool is_last = i + 1 == block.steps;
      add(at, count,
          is_last && block.ending == Instruction::Kind::system_call ? Kind::system_call : Kind::plain);
      if (is_last && block.stub_instructions != 0) {
        add(at, count * block.stub_instructions, Kind::stub);
      }
      const Step& step = from_.steps[block.first_step + i];
      if ((step.is_division || step.is_atomic) && !block.is_waiting) {
        part_.executed.push_back(
            {.at = at, .count = count, .kind = step.is_atomic ? Kind::atomic : Kind::division});
      }
      at.address += step.length;
    }
    return at;
  }

  void add_call(const EdgeOrigin& edge, const Tally::EdgeCounts& counts) {
    if (edge.block == 0) {
      return;
    }
    const Block& block = from_.blocks[edge.block];
    Call call{.site = location(from_.units[block.unit].mapping, from_.address_in(block, block.steps - 1U)),
              .target = location(edge.target_mapping, edge.target),
              .count = static_cast<std::uint64_t>(counts.counts.calls),
              .inclusive = {.instructions = counts.counts.instructions}};
    add_events(call.inclusive, counts.events);
    add_events(call.charged, counts.charged);
    part_.calls.push_back(call);
  }

  const Tally& tally_;
  const Translation& from_;
  std::vector<CodeObject>& objects_;
  Part part_;
  std::vector<Run> runs_;
  boost::unordered_flat_map<std::uint32_t, std::int64_t> calls_by_block_, strays_by_block_;
  boost::unordered_flat_map<std::uint32_t, std::uint64_t> object_of_mapping_;
};

}  // namespace

Part summarise(const Tally& tally, const Translation& translation, std::vector<CodeObject>& objects) {
  return Summariser(tally, translation, objects).summarise();
}

}  // namespace profgate::counter
