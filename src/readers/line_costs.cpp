#include "readers/line_costs.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

namespace profgate::readers {

void merge_equal_lines(std::vector<LineCost>& lines, std::size_t first) {
  const auto place = [](const LineCost& line) { return std::tuple(line.function, line.file, line.line); };
  const auto unmerged = std::span(lines).subspan(first);
  if (std::ranges::adjacent_find(unmerged, std::greater_equal<>(), place) == unmerged.end()) {
    return;
  }
  if (!std::ranges::is_sorted(unmerged, {}, place)) {
    std::ranges::sort(unmerged, {}, place);
  }
  std::size_t kept = first;
  for (const LineCost& line : unmerged) {
    if (kept > first && place(lines[kept - 1]) == place(line)) {
      lines[kept - 1].cost += line.cost;
    } else {
      lines[kept++] = line;
    }
  }
  lines.resize(kept);
}

}  // namespace profgate::readers
