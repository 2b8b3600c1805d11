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

/// Adds together those that share a site and a target.
void merge_calls(std::vector<Call>& calls) {
  const auto key = [](const Call& call) { return std::pair(call.site, call.target); };
  std::ranges::sort(calls, {}, key);
  std::size_t kept = 0;
  for (const Call& call : calls) {
    if (kept > 0 && key(calls[kept - 1]) == key(call)) {
      calls[kept - 1].count += call.count;
      add_cost(calls[kept - 1].inclusive, call.inclusive);
      add_cost(calls[kept - 1].charged, call.charged);
    } else {
      calls[kept++] = call;
    }
  }
  calls.resize(kept);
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
    // In order of address, which unlike that of translation does not depend on timing.
    std::vector<std::pair<std::uint64_t, std::size_t>> units;
    for (std::size_t unit = 0; unit < ran.size(); ++unit) {
      if (ran[unit]) {
        units.emplace_back(from_.blocks[from_.units[unit].first_block].address, unit);
      }
    }
    std::ranges::sort(units);
    for (const auto& [address, unit] : units) {
      add_unit(from_.units[unit]);
    }
    part_.calls.reserve(tally_.edges.size());
    for (const auto& [edge, counts] : tally_.edges) {
      add_call(from_.edges[edge], counts);
    }
    merge_calls(part_.calls);
    add_events(part_.total, tally_.events);
    return std::move(part_);
  }

 private:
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
      add_run(block, block.steps,
              block.calls() ? count_in(calls_by_block_, unit.first_block + i) : counts[i].passes);
    }
  }

  /// The first `steps` instructions of a block ran `count` times.
  void add_run(const Block& block, std::uint32_t steps, std::int64_t count) {
    if (count <= 0 ||
        block.is_waiting) {  // It can be -1 where a thread was killed in the middle of counting.
      return;
    }
    using Kind = Executed::Kind;
    const auto times = static_cast<std::uint64_t>(count);
    const std::uint32_t stub = steps == block.steps ? block.stub_instructions : 0;
    part_.total.instructions += times * (steps + stub);
    Location at = location(from_.units[block.unit].mapping, block.address);
    Executed row{.at = at, .count = times, .instructions = 0};
    auto step = from_.steps.begin() + block.first_step;
    for (std::uint32_t left = steps; left-- > 0; at.address += step++->length) {
      row.offsets.at(row.instructions++) = static_cast<std::uint8_t>(at.address - row.at.address);
      if (left == 0 || row.instructions == row.offsets.size()) {
        part_.executed.push_back(row);
        row = {.at = {at.object, at.address + step->length}, .count = times, .instructions = 0};
      }
      if (step->is_division || step->is_atomic) {
        part_.executed.push_back({at, times, step->is_atomic ? Kind::atomic : Kind::division});
      }
      if (left == 0 && stub != 0) {
        part_.executed.push_back({at, times * stub, Kind::stub});
      }
      if (left == 0 && steps == block.steps && block.ending == Instruction::Kind::system_call) {
        part_.executed.push_back({at, times, Kind::system_call});
      }
    }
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
  boost::unordered_flat_map<std::uint32_t, std::int64_t> calls_by_block_, strays_by_block_;
  boost::unordered_flat_map<std::uint32_t, std::uint64_t> object_of_mapping_;
};

}  // namespace

Part summarise(const Tally& tally, const Translation& translation, std::vector<CodeObject>& objects) {
  return Summariser(tally, translation, objects).summarise();
}

}  // namespace profgate::counter
