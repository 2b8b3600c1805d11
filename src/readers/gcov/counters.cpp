#include "readers/gcov/counters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::readers::gcov {

Counters::Counters(const Input& data, const Input& notes) : data_(&data), notes_(&notes) {
  RecordReader reader(data);
  order_ = reader.header().order;
  bool in_function = false;
  for (Record record; reader.next(record);) {
    if (record.tag == Tag::function) {
      in_function = !record.payload.at_end();  // An empty one stands for a copy that the linker dropped.
      if (in_function) {
        const FunctionRecord function = reader.function(record.payload);
        entries_.push_back({.key = {function.ident, function.line_checksum, function.graph_checksum}});
      }
    } else if (record.tag == Tag::arc_counters) {
      if (!std::exchange(in_function, false)) {
        throw Error(record.payload.position(), "these counters belong to no function", damage_cure);
      }
      entries_.back().counters = record.payload.rest();
      entries_.back().omitted_zeros = record.omitted_zeros;
    } else {
      runs_ += reader.runs(record);
    }
  }
  unused_.reserve(entries_.size());
  for (auto index = static_cast<std::uint32_t>(entries_.size()); index-- > 0;) {
    entries_[index].next_twin =
        std::exchange(unused_.try_emplace(entries_[index].key, no_entry).first->second, index);
  }
}

void Counters::fill(const FunctionRecord& function, std::span<Arc> arcs) {
  const Key key{function.ident, function.line_checksum, function.graph_checksum};
  const auto first = unused_.find(key);
  if (first == unused_.end() || first->second == no_entry) {
    return;
  }
  const Entry& entry = entries_[first->second];
  first->second = entry.next_twin;
  Record record{.payload = ByteCursor(entry.counters, data_->name(), order_),
                .omitted_zeros = entry.omitted_zeros};
  ++used_;
  const auto has_counter = [](const Arc& arc) { return (arc.flags & arc_on_tree) == 0; };
  const auto wanted = static_cast<std::size_t>(std::ranges::count_if(arcs, has_counter));
  if (record.counter_count() != wanted) {
    throw_mismatch(fmt::format("{} has {} counters, where the notes expect {}", excerpt(function.symbol),
                               record.counter_count(), wanted));
  }
  for (Arc& arc : arcs) {
    if (has_counter(arc) && record.omitted_zeros == 0) {
      arc.count = read_counter(record.payload);
    }
  }
}

void Counters::require_all_used() const {
  if (used_ != entries_.size()) {
    throw_mismatch(fmt::format("the notes lack {}, or have another checksum",
                               count_of(static_cast<double>(entries_.size() - used_), "function")));
  }
}

void Counters::throw_mismatch(std::string_view detail) const {
  throw Error({.file = data_->name()}, fmt::format("does not fit {}: {}", notes_->name(), detail),
              "the two come from different builds, or one is cut short; rebuild, delete the .gcda files and "
              "run the program again");
}

}  // namespace profgate::readers::gcov
