#include "report/result/waiver_entry.hpp"

#include "profgate/rules/waivers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {

std::vector<std::string> waiver_entries(const Result& result) {
  constexpr double margin = 0.01;  // As `profgate accept` leaves.
  std::vector<std::string> entries;
  for (const Finding& finding : result.findings) {
    // A function's waiver lowers the total too.
    if (breaks_build(result, finding) && !finding.metric.empty() && !is_explained_total(result, finding)) {
      Waiver waiver = waiver_for(finding, margin);
      waiver.workload
          .clear();  // It may be only a saved result's file name, and `from` ties the waiver anyway.
      waiver.reason = "why this is worth it";
      entries.push_back(waiver_text(waiver));
    }
  }
  return entries;
}

}  // namespace profgate::report
