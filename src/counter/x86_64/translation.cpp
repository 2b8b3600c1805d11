#include "counter/x86_64/translation.hpp"

#include <algorithm>

namespace profgate::counter {

Translation::Translation(std::shared_ptr<SharedMemory> empty, CodeMap map)
    : memory(std::move(empty)),
      code_map(std::move(map)),
      hot(*memory, arena::code, arena::end),
      cold(*memory, arena::cold_code, arena::code) {
  std::fill_n(&memory->at<std::uint64_t>(arena::table - arena::start), arena::table_entries,
              routines().missed);
  Assembler(*memory, arena::routines, arena::cpuid_answers)
      .copy(routine_code(arena::routines, routines().end));
  std::ranges::copy(cpuid_answers(), &memory->at<CpuidAnswer>(arena::cpuid_answers - arena::start));
}

void Translation::move_to(std::shared_ptr<SharedMemory> copy) {
  memory = std::move(copy);
  hot.move_to(*memory);
  cold.move_to(*memory);
}

std::uint32_t Translation::edge_at(std::uint64_t address) const {
  const std::uint64_t index = (address - arena::edges) / sizeof(Edge);
  if (index >= edges.size()) {
    throw Unsupported("it overwrote the counter's memory");
  }
  return static_cast<std::uint32_t>(index);
}

std::uint32_t Translation::add_edge(const Edge& edge, const EdgeOrigin& origin) {
  const auto index = static_cast<std::uint32_t>(edges.size());
  if (index == arena::edges_size / sizeof(Edge)) {
    throw Unsupported(out_of_room);
  }
  edges.push_back(origin);
  this->edge(index) = edge;
  return index;
}

std::uint32_t Translation::add_edge(std::uint32_t block, std::uint64_t target) {
  Block& site = blocks[block];
  Edge edge{.return_address = static_cast<std::uint64_t>(no_address), .is_users = mapping_of(site).is_users};
  if (site.calls()) {
    edge.return_address = address_in(site, site.steps);
    edge.continuation = site.code + steps[site.first_step + site.steps - 1].end;
    edge.adds_on_return = site.flow.adds;
    edge.adds_on_straying = site.flow.owed + (site.is_waiting ? 0 : site.steps + site.stub_instructions);
  } else {
    edge.is_surely_call = site.stub_instructions != 0 || mapping_of(site).starts_named_function(target);
  }
  site.last_edge = add_edge(edge, {.target = target,
                                   .block = block,
                                   .target_mapping = units[site.unit].mapping,
                                   .previous = site.last_edge});
  return site.last_edge;
}

std::uint32_t Translation::add_counter(std::uint32_t unit) {
  const std::size_t offset = sheet::counters + unit_of_counter.size() * sizeof(std::uint64_t);
  if (offset >= sheet::calls) {
    throw Unsupported(out_of_room);
  }
  unit_of_counter.push_back(unit);
  return static_cast<std::uint32_t>(offset);
}

void Translation::write_link(Assembler& out, std::uint64_t target, std::optional<unsigned> condition,
                             std::uint32_t edge) {
  out.keep_target_whole(condition ? 2 : 1);
  const std::uint32_t place = condition ? out.branch(*condition) : out.jump();
  out.aim(place, cold.here());
  links.push_back({.target = target, .place = place, .unlinked = cold.here(), .edge = edge});
  cold.stop_for(Request::link, static_cast<std::uint32_t>(links.size() - 1));
}

void Translation::write_count(Assembler& out, std::uint32_t counter, std::int32_t adds, bool keep_flags) {
  const auto add = [&](std::size_t offset, std::int32_t number) {
    if (number != 0 && keep_flags) {
      out.load(Register::r11, offset);
      out.sum(Register::r11, Register::r11, number);
      out.save(offset, Register::r11);
    } else if (number != 0) {
      out.add(offset, number);
    }
  };
  if (keep_flags) {
    out.save(offsetof(ThreadState, borrowed), Register::r11);
  }
  add(counter, 1);
  add(offsetof(ThreadState, totals) + counter % sizeof(ThreadState::totals), adds);
  if (keep_flags) {
    out.load(Register::r11, offsetof(ThreadState, borrowed));
  }
}

std::uint64_t Translation::address_in(const Block& block, std::uint32_t step) const {
  std::uint64_t address = block.address;
  for (std::uint32_t i = 0; i < step; ++i) {
    address += steps[block.first_step + i].length;
  }
  return address;
}

std::optional<Position> Translation::locate(std::uint64_t code_address) const {
  if (code_address < arena::code || code_address >= hot.here()) {
    return std::nullopt;
  }
  const auto block = std::ranges::upper_bound(blocks, code_address, {}, &Block::code) - 1;
  Position position{.block = static_cast<std::uint32_t>(block - blocks.begin()),
                    .offset = static_cast<std::uint32_t>(code_address - block->code)};
  for (std::uint32_t start = 0; position.done < block->steps; ++position.done) {
    const Step& step = steps[block->first_step + position.done];
    if (position.offset < step.end) {
      position.is_clean = position.offset == start || position.offset == step.body;
      return position;
    }
    start = step.end;
  }
  // Just after the last instruction, there may be a jump to the next.
  using Kind = Instruction::Kind;
  const bool goes_on = block->ending == Kind::plain || block->ending == Kind::branch ||
                       block->ending == Kind::system_call || block->ending == Kind::trap;
  position.is_clean = true;
  return position.block != 0 && goes_on && position.offset == steps[block->first_step + block->steps - 1].end
             ? std::optional(position)
             : std::nullopt;
}

}  // namespace profgate::counter
