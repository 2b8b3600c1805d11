#include "report/result/waiver_entry.hpp"

#include "profgate/rules/waivers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {

std::vector<std::string> accept_lines(const Result& result) {
  std::vector<std::string> lines{"accept:"};
  for (const Finding& finding : result.findings) {
    // A function's waiver lowers the total too.
    if (breaks_build(result, finding) && is_waivable(finding) && !is_explained_total(result, finding)) {
      Waiver waiver = waiver_for(finding, default_waiver_margin);
      // The workload may be only a saved result's file name, and `from` ties the waiver anyway.
      waiver.workload.clear();
      waiver.reason = "why this is worth it";
      lines.push_back("  - " + waiver_text(waiver));
    }
  }
  return lines.size() > 1 ? lines : std::vector<std::string>();
}

}  // namespace profgate::report
