// The formats of `profgate show`, a file for each.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "profgate/report/profile_view.hpp"

namespace profgate::report {

[[nodiscard]] std::string profile_json(const EvidenceView& view, const RenderOptions& options);

/// At most `top` items; all of them if it is 0.
template <class Item>
[[nodiscard]] std::span<const Item> first_of(const std::vector<Item>& items, std::size_t top) {
  return std::span(items).first(top == 0 ? items.size() : std::min(top, items.size()));
}

}  // namespace profgate::report
