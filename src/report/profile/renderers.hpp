// The formats of `profgate show`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/report/profile_view.hpp"
#include "profgate/util/lists.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {

using ProfileRenderer = std::string(const EvidenceView& view, const RenderOptions& options);

ProfileRenderer profile_text;
ProfileRenderer profile_markdown;
ProfileRenderer profile_json;
ProfileRenderer profile_folded;
ProfileRenderer profile_html;

/// The same for more than one workload.
using WorkloadsRenderer = std::string(std::span<const EvidenceView> views, const RenderOptions& options);

WorkloadsRenderer workloads_text;
WorkloadsRenderer workloads_markdown;
WorkloadsRenderer workloads_json;
WorkloadsRenderer workloads_folded;
WorkloadsRenderer workloads_html;

/// The HTML page's body, below its banner.
ProfileRenderer profile_sections;

/// At most `top` items; all of them if it is 0.
template <class Item>
[[nodiscard]] std::span<const Item> first_of(const std::vector<Item>& items, std::size_t top) {
  return first_items(items, top == 0 ? items.size() : top);
}

/// Absent if the column is empty.
[[nodiscard]] inline std::optional<double> value_at(const Column& column, std::size_t index) {
  return column.empty() ? std::nullopt : std::optional(column[index]);
}

/// Each of `count` functions' index in `listed`, if it is there.
[[nodiscard]] inline std::vector<std::optional<std::size_t>> places_in(std::span<const FunctionId> listed,
                                                                       std::size_t count) {
  std::vector<std::optional<std::size_t>> places(count);
  for (std::size_t i = 0; i < listed.size(); ++i) {
    places[listed[i]] = i;
  }
  return places;
}

}  // namespace profgate::report
