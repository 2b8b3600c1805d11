#include "counter/x86_64/code_cache.hpp"

#include <algorithm>
#include <atomic>

#include "counter/x86_64/draft.hpp"
#include "counter/x86_64/unit_writer.hpp"

namespace profgate::counter {
namespace {

/// Where a landing has the distance that its `jrcxz` jumps.
constexpr std::uint32_t landing_switch = 15;

constexpr std::uint64_t neighbourhood_size = 64;

constexpr std::uint64_t bit_in_neighbourhood(std::uint64_t address) {
  return std::uint64_t{1} << address % neighbourhood_size;
}

/// To translate a function of this many bytes costs far less than a stop.
constexpr std::uint64_t small_function = 64;

}  // namespace

bool CodeCache::is_executable(Tracee thread, std::uint64_t address) {
  if (arena::holds(address)) {
    throw Unsupported("it jumps into the counter's memory");
  }
  return to_.code_map.find(thread.id(), address).has_value();
}

bool CodeCache::is_unbound_stub(Tracee thread, std::uint64_t address) {
  const Mapping& mapping = mapping_at(thread, address);
  CodeReader code(thread);
  return mapping.file && mapping.file->has_stub_at(address - mapping.bias) &&
         starts_with_push(code.at(address));
}

const Mapping& CodeCache::mapping_at(Tracee thread, std::uint64_t address) {
  return to_.code_map[to_.code_map.find(thread.id(), address).value()];
}

Block* CodeCache::find(std::uint64_t address) {
  const auto near = neighbourhoods_.find(address / neighbourhood_size);
  if (near == neighbourhoods_.end() || (near->second.starts & bit_in_neighbourhood(address)) == 0) {
    return nullptr;
  }
  Block* block = &to_.blocks[near->second.first];
  while (block->address != address) {
    block = &to_.blocks[block->neighbour];
  }
  return block;
}

std::uint32_t CodeCache::entry(Tracee thread, std::uint64_t address, bool for_call) {
  if (find(address)) {
    link_all_to(*find(address));
  } else {
    translate(thread, address, for_call || mapping_at(thread, address).starts_function(address));
    write_foreseen(thread);
  }
  return entry_of(*find(address), for_call);
}

void CodeCache::translate(Tracee thread, std::uint64_t address, bool for_call) {
  to_.hot.align(for_call ? 16 : 1);
  write_way_in(thread, address, for_call);
  link_new_code();
}

std::uint32_t CodeCache::entry_of(Block& block, bool for_call) {
  const std::uint32_t& entry = for_call ? block.call_entry : block.entry;
  if (entry == 0 && !for_call && block.flow.from == outside_junction) {
    return block.code;
  }
  if (entry == 0) {
    write_entry(block, for_call);
  }
  return entry;
}

/// Opens a frame for the Edge in borrowed r11, and puts the program's own return address on its stack.
void CodeCache::write_prologue(bool keep_flags) {
  using enum Register;
  Assembler& out = to_.hot;
  out.save(offsetof(ThreadState, rcx), rcx);
  out.load(rcx, offsetof(ThreadState, top));
  out.sum(rcx, rcx, sizeof(Frame));
  out.write(rcx, offsetof(Frame, edge), r11);
  out.read(r11, r11, offsetof(Edge, return_address));
  out.write(rsp, 0, r11);
  out.write(rcx, offsetof(Frame, expected), r11);
  out.write(rcx, offsetof(Frame, stack_pointer), rsp);
  out.save(offsetof(ThreadState, top), rcx);
  out.load(r11, offsetof(ThreadState, totals));
  if (keep_flags) {
    out.load(rcx, offsetof(ThreadState, totals) + sizeof(std::uint64_t));
    out.add_r11_to_rcx();
    out.load(r11, offsetof(ThreadState, top));
    out.write(r11, offsetof(Frame, total), rcx);
  } else {
    out.add(r11, offsetof(ThreadState, totals) + sizeof(std::uint64_t));
    out.write(rcx, offsetof(Frame, total), r11);
  }
  out.load(rcx, offsetof(ThreadState, rcx));
  out.load(r11, offsetof(ThreadState, borrowed));
}

void CodeCache::write_entry(Block& block, bool for_call) {
  std::uint32_t& entry = for_call ? block.call_entry : block.entry;
  if (entry != 0) {
    to_.hot.jump(entry);
    return;
  }
  if (for_call || block.flow.from != outside_junction) {
    entry = to_.hot.here();
  }
  if (for_call) {
    write_prologue(block.needs_flags);
  }
  if (block.flow.from != outside_junction) {
    block.entry_counter = block.entry_counter != 0 ? block.entry_counter : to_.add_counter(block.unit);
    Translation::write_count(to_.hot, block.entry_counter, -block.flow.owed, block.needs_flags);
  }
  to_.hot.jump(block.code);
}

/// Writes the translation right here if there is none yet, which saves a jump.
void CodeCache::write_way_in(Tracee thread, std::uint64_t address, bool for_call) {
  if (Block* block = find(address)) {
    write_entry(*block, for_call);
    return;
  }
  const std::uint32_t mapping = to_.code_map.find(thread.id(), address).value();
  CodeReader code(thread);
  const Draft draft = draft_unit(address, to_.code_map[mapping], code,
                                 [&](std::uint64_t start) { return find(start) != nullptr; });
  const std::uint32_t call_entry = for_call ? to_.hot.here() : 0;
  if (for_call) {
    write_prologue(draft.blocks.front().needs_flags);
  }
  const auto index = static_cast<std::uint32_t>(to_.blocks.size());
  write_unit(to_, draft, mapping, code);
  to_.blocks[index].call_entry = call_entry;
  foresee(draft, index);
  // Backwards, so that the block which calls look for leads its chain.
  for (auto i = static_cast<std::uint32_t>(to_.blocks.size()); i-- > index;) {
    Block& block = to_.blocks[i];
    Neighbourhood& near = neighbourhoods_[block.address / neighbourhood_size];
    near.starts |= bit_in_neighbourhood(block.address);
    block.neighbour = std::exchange(near.first, i);
  }
}

/// Notes what a new unit will probably need, since each stop that it is spared saves many microseconds.
void CodeCache::foresee(const Draft& draft, std::uint32_t first_block) {
  const Mapping& mapping = to_.mapping_of(to_.blocks[first_block]);
  bool is_certain = true;
  // The first call of all must stop, since it may be the dynamic loader's.
  for (std::uint32_t i = 0; i < draft.blocks.size() && first_block > 1 && !mapping.may_change; ++i) {
    const Instruction& last = draft.blocks[i].last();
    if (last.relative_modrm != 0 && draft.blocks[i].salts_its_key()) {
      pointer_calls_.push_back({.pointer = last.target, .site = (first_block + i) | salted_site});
    } else if (last.kind == Instruction::Kind::call && mapping.holds(last.target) && !find(last.target)) {
      const auto [start, end] = mapping.function_around(last.target);
      if (is_certain || end - start <= small_function) {
        callees_.push_back(last.target);
      }
    }
    is_certain = is_certain && draft.blocks[i].taken == FlowNode::none &&
                 draft.blocks[i].next == static_cast<int>(i + 1);
  }
}

void CodeCache::write_foreseen(Tracee thread) {
  while (!callees_.empty()) {
    const std::uint64_t callee = callees_.back();
    callees_.pop_back();
    if (!find(callee)) {
      translate(thread, callee, true);
    }
  }
  // Most calls into a library go to a function that has run before.
  CodeReader memory(thread);
  for (const auto& [pointer, site] : std::exchange(pointer_calls_, {})) {
    std::uint64_t target = 0;
    const auto bytes = memory.at(pointer, sizeof target);
    std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof target),
                reinterpret_cast<std::uint8_t*>(&target));
    if (find(target) && !is_unbound_stub(thread, target)) {
      write_landing(thread, target, site);
    }
  }
}

void CodeCache::link_all_to(Block& target) {
  const auto last = last_link_to_.find(target.address);
  for (auto i = last == last_link_to_.end() ? 0 : last->second; i != 0; i = to_.links[i].previous) {
    link(to_.links[i], target);
  }
}

/// An older link into the middle of a new unit is rare, and is left until it is taken.
void CodeCache::link_new_code() {
  for (; linked_units_ < to_.units.size(); ++linked_units_) {
    link_all_to(to_.blocks[to_.units[linked_units_].first_block]);
  }
  for (; linked_links_ < to_.links.size(); ++linked_links_) {
    Link& added = to_.links[linked_links_];
    added.previous = std::exchange(last_link_to_[added.target], static_cast<std::uint32_t>(linked_links_));
    if (Block* target = find(added.target)) {
      link(added, *target);
    }
  }
}

void CodeCache::link(const Link& link, Block& target) {
  to_.edges[link.edge].target_mapping = to_.units[target.unit].mapping;
  to_.hot.aim(link.place, entry_of(target, link.unlinked == routines().unlinked_call));
}

std::uint32_t CodeCache::landing(Tracee thread, std::uint64_t address, std::uint32_t site) {
  const std::uint32_t start = write_landing(thread, address, site);
  write_foreseen(thread);
  return start;
}

std::uint32_t CodeCache::write_landing(Tracee thread, std::uint64_t address, std::uint32_t site) {
  const std::uint64_t key = address + salt_of(site);
  if (const auto known = landing_by_key_.find(key); known != landing_by_key_.end()) {
    return known->second;
  }
  const std::atomic_ref chain(
      to_.memory->at<std::uint64_t>(arena::table - arena::start + key % arena::table_entries * 8));
  Assembler& out = to_.hot;
  out.align(16);
  const std::uint32_t start = out.here();
  out.bytes({0x49, 0xbb});  // mov r11, -key
  out.value(-key);
  out.add_r11_to_rcx();
  out.bytes({0xe3, 5});  // jrcxz over the next
  out.jump(to_.cold.here());
  to_.cold.set(Register::r11, key);
  to_.cold.add_r11_to_rcx();
  to_.cold.jump(static_cast<std::uint32_t>(chain.load()));
  write_arrival(thread, address, site);
  link_new_code();
  landing_by_key_[key] = start;
  landings_at_[address].push_back({.key = key, .code = start});
  chain.store(start);
  return start;
}

void CodeCache::write_arrival(Tracee thread, std::uint64_t address, std::uint32_t site) {
  Assembler& out = to_.hot;
  const std::uint32_t mapping = to_.code_map.find(thread.id(), address).value();
  const bool starts_function = to_.code_map[mapping].starts_function(address);
  if ((site & salted_site) == 0 && starts_function) {
    // It may be a tail call, so look again with the site.
    out.set(Register::rcx, address);
    out.load32(Register::r11, offsetof(ThreadState, site));
    out.add_r11_to_rcx();
    out.bytes({0x49, 0x0f, 0xcb});  // bswap r11
    out.add_r11_to_rcx();
    out.store8(offsetof(ThreadState, site) + 3, salted_site >> 24U);
    write_lookup(out, false);
    return;
  }
  const std::uint32_t block = site & no_site;
  if ((site & salted_site) == 0 || block == no_site) {
    out.load(Register::rcx, offsetof(ThreadState, rcx));
    out.load(Register::r11, offsetof(ThreadState, borrowed));
    write_way_in(thread, address, false);
    return;
  }
  const std::uint32_t edge = to_.add_edge(block, address);
  to_.edges[edge].target_mapping = mapping;
  out.set(Register::r11, Translation::address_of_edge(edge));
  const bool is_call = to_.blocks[block].calls();
  if (is_call && to_.units[to_.blocks[block].unit].is_dropped) {
    divert(edge);
  }
  if (const Block* known = find(address); is_call && known && known->call_entry != 0) {
    out.jump(known->call_entry + Assembler::save_size);  // rcx is saved already.
    return;
  }
  out.load(Register::rcx, offsetof(ThreadState, rcx));
  if (!is_call) {
    out.call_routine(routines().tail_call);
  }
  write_way_in(thread, address, is_call);
}

/// Starts a new continuation for an Edge, which takes the returns that reach it for strays.
std::uint32_t CodeCache::write_straying(std::uint32_t edge) {
  const std::uint32_t start = to_.cold.here();
  const auto adds =
      static_cast<std::int32_t>(to_.edge(edge).adds_on_straying - to_.edge(edge).adds_on_return);
  Translation::write_count(to_.cold, sheet::calls + edge * sizeof(Edge) + offsetof(CallCounts, strays), adds,
                           true);
  return start;
}

/// Makes a call return to whichever translation its return address has by then.
void CodeCache::divert(std::uint32_t edge) {
  const std::uint32_t continuation = write_straying(edge);
  to_.write_link(to_.cold, to_.edge(edge).return_address);
  std::atomic_ref(to_.edge(edge).continuation).store(continuation);
}

std::uint32_t CodeCache::edge_returning_to(std::uint64_t address) {
  std::uint32_t& edge = handler_edges_[address];
  if (edge == 0) {
    edge = to_.add_edge({.return_address = address}, {});
    divert(edge);
    link_new_code();
  }
  return edge;
}

std::uint32_t CodeCache::watched_edge(std::uint32_t edge) {
  if (!watched_edges_.contains(edge)) {
    const std::uint32_t twin = to_.add_edge(to_.edge(edge), to_.edges[edge]);
    to_.edge(twin).continuation = write_straying(twin);
    to_.cold.stop_for(Request::returned, twin);
    watched_edges_[edge] = twin;
    watched_edges_[twin] = twin;
  }
  return watched_edges_[edge];
}

// The code stays, for any thread that is in it, but every way into it is cut.
void CodeCache::drop_unit(std::uint32_t unit) {
  if (std::exchange(to_.units[unit].is_dropped, true)) {
    return;
  }
  for (std::uint32_t i = 0; i < to_.units[unit].blocks; ++i) {
    const Block& block = to_.blocks[to_.units[unit].first_block + i];
    for (auto edge = block.calls() ? block.last_edge : 0; edge != 0; edge = to_.edges[edge].previous) {
      divert(edge);
    }
    Neighbourhood& near = neighbourhoods_[block.address / neighbourhood_size];
    std::uint32_t* chain = &near.first;
    while (&to_.blocks[*chain] != &block) {
      chain = &to_.blocks[*chain].neighbour;
    }
    *chain = block.neighbour;
    near.starts = 0;
    for (std::uint32_t left = near.first; left != 0; left = to_.blocks[left].neighbour) {
      near.starts |= bit_in_neighbourhood(to_.blocks[left].address);
    }
    const auto last = last_link_to_.find(block.address);
    for (auto link = last == last_link_to_.end() ? 0 : last->second; link != 0;
         link = to_.links[link].previous) {
      to_.hot.aim(to_.links[link].place, to_.links[link].unlinked);
    }
    if (const auto landings = landings_at_.find(block.address); landings != landings_at_.end()) {
      for (const Landing& landing : landings->second) {
        to_.memory->at(landing.code + landing_switch - arena::start) = 0;
        landing_by_key_.erase(landing.key);
      }
      landings_at_.erase(landings);
    }
  }
  link_new_code();
}

bool CodeCache::drop_range(std::uint64_t start, std::uint64_t end, bool even_if_may_change) {
  const std::vector<std::uint32_t> mappings = to_.code_map.forget(start, end, even_if_may_change);
  for (std::uint32_t unit = 0; !mappings.empty() && unit < to_.units.size(); ++unit) {
    if (std::ranges::count(mappings, to_.units[unit].mapping) != 0) {
      drop_unit(unit);
    }
  }
  return !mappings.empty();
}

}  // namespace profgate::counter
