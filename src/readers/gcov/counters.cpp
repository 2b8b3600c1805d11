#include "readers/gcov/counters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::readers::gcov {

[[gnu::flatten]] Counters::Counters(const Input& data, const Input& notes) : data_(&data), notes_(&notes) {
  RecordReader reader(data);
  order_ = reader.header().order;
  constexpr std::size_t usual_record_bytes = 48;
  entries_.reserve(data.content().size() / usual_record_bytes);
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
      entries_.back().values = {record.payload.rest(), record.omitted_zeros};
    } else {
      runs_ += reader.runs(record);
    }
  }
}

Counters::Entry* Counters::find_unused(const Key& key) {
  while (first_unused_ < entries_.size() && entries_[first_unused_].is_used) {
    ++first_unused_;
  }
  if (first_unused_ == entries_.size()) {
    return nullptr;
  }
  if (entries_[first_unused_].key == key) {  // Compilers write both files in one order.
    return &entries_[first_unused_];
  }
  if (index_.empty()) {
    index_.reserve(entries_.size() - first_unused_);
    for (auto index = static_cast<std::uint32_t>(entries_.size()); index-- > first_unused_;) {
      entries_[index].next_twin =
          std::exchange(index_.try_emplace(entries_[index].key, no_entry).first->second, index);
    }
  }
  const auto twins = index_.find(key);
  if (twins == index_.end()) {
    return nullptr;
  }
  std::uint32_t& first = twins->second;
  while (first != no_entry && entries_[first].is_used) {
    first = entries_[first].next_twin;
  }
  return first == no_entry ? nullptr : &entries_[first];
}

std::optional<CounterValues> Counters::take(const FunctionRecord& function) {
  Entry* entry = find_unused({function.ident, function.line_checksum, function.graph_checksum});
  if (entry == nullptr) {
    return std::nullopt;
  }
  entry->is_used = true;
  return entry->values;
}

void Counters::fill(const FunctionRecord& function, const CounterValues& values, std::span<Arc> arcs) const {
  Record record{.payload = ByteCursor(values.bytes, data_->name(), order_),
                .omitted_zeros = values.omitted_zeros};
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
  if (const auto unused = std::ranges::count(entries_, false, &Entry::is_used); unused > 0) {
    throw_mismatch(fmt::format("the notes lack {}, or have another checksum",
                               count_of(static_cast<double>(unused), "function")));
  }
}

void Counters::throw_mismatch(std::string_view detail) const {
  throw Error({.file = data_->name()}, fmt::format("does not fit {}: {}", notes_->name(), detail),
              "the two come from different builds, or one is cut short; rebuild, delete the .gcda files and "
              "run the program again");
}

}  // namespace profgate::readers::gcov
