#include "counter/x86_64/sheet.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace profgate::counter {

Sheet::Sheet(std::shared_ptr<SharedMemory> memory, std::uint64_t address)
    : memory_(std::move(memory)), address_(address) {
  reset();
}

void Sheet::reset() {
  state().top = address_ + sheet::frames;
  top() = {.expected = static_cast<std::uint64_t>(no_address), .stack_pointer = ~std::uint64_t{0}};
}

Frame& Sheet::top() const {
  const std::uint64_t offset = state().top - address_;
  if (offset < sheet::frames || offset > sheet::size - sizeof(Frame)) {
    throw Unsupported("its calls are nested too deeply, or it overwrote the counter's memory");
  }
  return memory_->at<Frame>(offset);
}

std::span<Frame> Sheet::frames() const { return {&memory_->at<Frame>(sheet::frames) + 1, &top() + 1}; }

void Sheet::open_call(std::uint32_t edge, std::uint64_t stack_pointer, const Translation& translation) {
  state().top += sizeof(Frame);
  top() = {.expected = translation.edge(edge).return_address,
           .edge = Translation::address_of_edge(edge),
           .stack_pointer = stack_pointer,
           .total = state().total()};
}

void Sheet::inherit_calls(std::span<const Frame> inherited, const Translation& translation) {
  for (const Frame& frame : inherited) {
    open_call(translation.edge_at(frame.edge), frame.stack_pointer, translation);
  }
  // Closing each will count a call and add its calling block to the total, though neither happened here.
  std::uint64_t total = state().total();
  for (Frame& frame : std::views::reverse(frames())) {
    const std::uint32_t edge = translation.edge_at(frame.edge);
    auto& counts = for_edge<CallCounts>(sheet::calls, edge);
    --counts.calls;
    --counts.strays;
    frame.total = total;
    total += static_cast<std::uint64_t>(translation.edge(edge).adds_on_straying);
  }
}

// The same as `close` in routines.s.
std::vector<Frame> Sheet::close_calls(const Translation& translation) {
  std::vector<Frame> open(frames().begin(), frames().end());
  while (!frames().empty()) {
    const Frame frame = std::exchange(top(), {});
    state().top -= sizeof(Frame);
    const std::uint32_t index = translation.edge_at(frame.edge);
    const Edge& edge = translation.edge(index);
    auto& counts = for_edge<CallCounts>(sheet::calls, index);
    ++counts.calls;
    ++counts.strays;
    // The total may lag if the thread was killed in the middle of a routine.
    counts.instructions += static_cast<std::uint64_t>(
        std::max<std::int64_t>(0, static_cast<std::int64_t>(state().total() - frame.total)));
    state().totals[0] += static_cast<std::uint64_t>(edge.adds_on_straying);
    for_edge<Events>(sheet::events, index) += frame.events;
    top().events += frame.events;
    (edge.is_users ? for_edge<Events>(sheet::charged, index) : top().uncharged) += frame.uncharged;
  }
  state().allocating = 0;
  return open;
}

void Sheet::depart(const Position& position, const Translation& translation, Tally& tally) {
  const Block& block = translation.blocks[position.block];
  ++tally.departures[{position.block, position.done}];
  const std::uint32_t done = position.done + (position.done == block.steps ? block.stub_instructions : 0);
  state().totals[0] +=
      static_cast<std::uint64_t>(std::int64_t{block.flow.owed} + (block.is_waiting ? 0 : done));
  if (position.offset > block.counted_at) {
    --tally.counters[block.counter];
    state().totals[0] -= static_cast<std::uint64_t>(block.flow.adds);
  }
  const bool before_system_call =
      block.ending == Instruction::Kind::system_call && !block.is_waiting &&
      position.offset == translation.steps[block.first_step + block.steps - 1].body;
  if (before_system_call) {
    --top().events.system_calls;
    --top().uncharged.system_calls;
  }
}

void Sheet::empty_into(Tally& tally, const Translation& translation) {
  close_calls(translation);
  tally.events += top().events;
  const std::size_t counters_end =
      sheet::counters + translation.unit_of_counter.size() * sizeof(std::int64_t);
  memory_->for_each_touched(sheet::counters, counters_end, [&](std::size_t start, std::size_t end) {
    for (std::size_t offset = start; offset < end; offset += sizeof(std::int64_t)) {
      if (const auto count = memory_->at<std::int64_t>(offset); count != 0) {
        tally.counters[static_cast<std::uint32_t>(offset)] += count;
      }
    }
  });
  const auto for_each_edge = [&](std::uint32_t plane, const auto& visit) {
    memory_->for_each_touched(
        plane, plane + translation.edges.size() * sizeof(Edge), [&](std::size_t start, std::size_t end) {
          for (std::size_t offset = start; offset < end; offset += sizeof(Edge)) {
            if (const auto& words = memory_->at<std::array<std::uint64_t, 3>>(offset);
                (words[0] | words[1] | words[2]) != 0) {
              visit(tally.edges[static_cast<std::uint32_t>((offset - plane) / sizeof(Edge))], offset);
            }
          }
        });
  };
  for_each_edge(sheet::calls, [&](Tally::EdgeCounts& sum, std::size_t offset) {
    sum.counts.calls += memory_->at<CallCounts>(offset).calls;
    sum.counts.strays += memory_->at<CallCounts>(offset).strays;
    sum.counts.instructions += memory_->at<CallCounts>(offset).instructions;
  });
  for_each_edge(sheet::events, [&](Tally::EdgeCounts& sum, std::size_t offset) {
    sum.events += memory_->at<Events>(offset);
  });
  for_each_edge(sheet::charged, [&](Tally::EdgeCounts& sum, std::size_t offset) {
    sum.charged += memory_->at<Events>(offset);
  });
  memory_->clear();
  reset();
}

}  // namespace profgate::counter
