#include "cli/workload_choice.hpp"

#include <algorithm>

#include "profgate/policy/pattern.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {

WorkloadChoice::WorkloadChoice(Options& options) {
  options.list("workload", "PATTERN", "only the benchmarks or other workloads that match; may be repeated",
               patterns_);
}

std::vector<bool> WorkloadChoice::chosen(const std::vector<std::string>& names) const {
  std::vector<bool> kept(names.size(), patterns_.empty());
  for (const std::string& written : patterns_) {
    // Otherwise there would be no way to choose "BM_sort/8" without "BM_sort/8/threads:2".
    const bool is_a_name = std::ranges::count(names, written) > 0;
    const TextPattern pattern = is_a_name ? TextPattern() : TextPattern::for_workloads({written});
    bool found = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] == written || pattern.matches(names[i])) {
        kept[i] = found = true;
      }
    }
    if (!found) {
      const std::vector<std::string_view> choices(names.begin(), names.end());
      const auto nearest = nearest_spelling(written, choices);
      throw Error(
          "no workload matches " + excerpt(written),
          nearest ? "did you mean " + excerpt(*nearest) + "?" : "'profgate show' lists those of a recording");
    }
  }
  return kept;
}

}  // namespace profgate::cli
