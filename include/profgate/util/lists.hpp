// Small operations on lists.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace profgate {

/// A view of at most `most` items.
[[nodiscard]] auto first_items(const auto& items, std::size_t most) {
  return std::span(items).first(std::min(most, items.size()));
}
[[nodiscard]] auto last_items(const auto& items, std::size_t most) {
  return std::span(items).last(std::min(most, items.size()));
}

template <class Item>
void keep_first(std::vector<Item>& items, std::size_t most) {
  items.resize(std::min(items.size(), most));
}

/// Appends the item unless it is already there. For short lists.
template <class Item>
void add_once(std::vector<Item>& items, Item item) {
  if (std::ranges::find(items, item) == items.end()) {
    items.push_back(std::move(item));
  }
}

}  // namespace profgate
