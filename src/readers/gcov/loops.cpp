#include "readers/gcov/loops.hpp"

#include <utility>

#include "profgate/model/profile.hpp"
#include "readers/gcov/records.hpp"

namespace profgate::readers::gcov {

std::int64_t LoopCounter::iterations(std::span<const Arc> arcs, std::size_t block_count) {
  nodes_.assign(block_count, {});
  sibling_.resize(arcs.size());
  for (std::uint32_t index = 0; index < arcs.size(); ++index) {
    if (const Arc& arc = arcs[index]; arc.count > 0 && (arc.flags & arc_fake) == 0) {
      sibling_[index] = std::exchange(nodes_[arc.from].next_exit, index);
    }
  }
  std::int64_t count = 0;
  for (path_.assign(1, entry_block); !path_.empty();) {
    Node& node = nodes_[path_.back()];
    node.visit = node.next_exit == no_arc ? Visit::over : Visit::under_way;
    if (node.visit == Visit::over) {
      path_.pop_back();
      continue;
    }
    const Arc& arc = arcs[std::exchange(node.next_exit, sibling_[node.next_exit])];
    if (nodes_[arc.to].visit == Visit::under_way) {
      count = add_calls(count, arc.count);
    } else if (nodes_[arc.to].visit == Visit::due) {
      path_.push_back(arc.to);
    }
  }
  return count;
}

}  // namespace profgate::readers::gcov
