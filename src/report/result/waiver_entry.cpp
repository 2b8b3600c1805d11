#include "report/result/waiver_entry.hpp"

#include <algorithm>
#include <set>

#include "profgate/policy/waivers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

/// A saved result has no judgement behind it, so this goes by the finding's own figures.
std::optional<Waiver> offered_waiver(const Finding& finding) {
  if (finding.metric.empty() ||
      (finding.status != Status::fail && finding.function.empty() && finding.interval)) {
    return std::nullopt;
  }
  Waiver waiver{.function = finding.waiver_name.empty() ? finding.function : finding.waiver_name,
                .event = finding.event,
                .reason = std::string(placeholder_reason)};
  if (!finding.function.empty()) {
    waiver.measure =
        static_cast<Measure>(std::ranges::find(measure_names, finding.metric) - measure_names.begin());
  }
  set_bounds(waiver, {finding.base, finding.candidate}, finding.interval, default_waiver_margin);
  return waiver;
}

}  // namespace

std::vector<std::string> accept_lines(const Result& result) {
  std::vector<std::string> lines{"accept:"};
  std::set<std::string_view> file_names;
  for (const WorkloadResult& workload : result.workloads) {
    if (workload.named_after_file) {
      file_names.insert(workload.name);
    }
  }
  for (const Finding* finding : every_finding(result)) {
    // A function's waiver lowers the total too.
    if (auto waiver = offered_waiver(*finding);
        waiver && breaks_build(result, *finding) && !is_explained_total(result, *finding)) {
      waiver->workload = file_names.contains(finding->workload) ? "" : finding->workload;
      lines.push_back("  - " + waiver_text(*waiver));
    }
  }
  return lines.size() > 1 ? lines : std::vector<std::string>();
}

}  // namespace profgate::report
