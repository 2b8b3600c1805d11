#include "report/result/notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "profgate/util/lists.hpp"
#include "report/common/workload_names.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {

std::vector<std::string> total_notes(const Result& result) {
  constexpr std::size_t most_noisy_notes = 3;
  const auto all = every_finding(result);
  WorkloadSentences notes;
  // No two noisy totals have the same note, so in a suite the least certain speaks for all.
  std::map<std::string, std::vector<std::pair<const WorkloadResult*, const Total*>>> noisy;
  for (const WorkloadResult& workload : result.workloads) {
    for (const Total& total : workload.totals) {
      const auto says_it = [&](const Finding* finding) {
        return finding->workload == workload.name && finding->event == total.event &&
               finding->cause.ends_with(total.note);
      };
      if (total.note.empty() || std::ranges::any_of(first_items(all, most_searched), says_it)) {
        continue;
      }
      if (total.interval && total.base > 0 && is_suite(result)) {
        noisy[total_name(workload, total)].emplace_back(&workload, &total);
      } else {
        notes.add(workload.name, total_name(workload, total) + ": " + total.note);
      }
    }
  }
  for (auto& [name, totals] : noisy) {
    std::string label = name;
    if (totals.size() > most_noisy_notes) {
      label += fmt::format(", the least certain of {}", totals.size());
      totals = {std::ranges::max(totals, {},
                                 [](auto one) { return one.second->interval->high / one.second->base; })};
    }
    for (const auto& [workload, total] : totals) {
      notes.add(workload->name, label + ": " + total->note);
    }
  }
  return notes.once_each(is_suite(result), result.workloads.size(), workload_noun(result));
}

std::vector<std::string> harmless_changes(const Result& result) {
  WorkloadSentences changes;
  for (const WorkloadResult& workload : result.workloads) {
    for (const std::string& change : workload.harmless) {
      changes.add(workload.name, with_short_names(change));
    }
  }
  return changes.once_each(is_suite(result), result.workloads.size(), workload_noun(result));
}

}  // namespace profgate::report
