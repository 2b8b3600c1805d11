#include "report/result/waiver_entry.hpp"

#include <algorithm>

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
  // It names no workload: that may be only a saved result's file name, and `from` ties the waiver anyway.
  Waiver waiver{
      .function = finding.function, .event = finding.event, .reason = std::string(placeholder_reason)};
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
  for (const Finding& finding : result.findings) {
    // A function's waiver lowers the total too.
    if (const auto waiver = offered_waiver(finding);
        waiver && breaks_build(result, finding) && !is_explained_total(result, finding)) {
      lines.push_back("  - " + waiver_text(*waiver));
    }
  }
  return lines.size() > 1 ? lines : std::vector<std::string>();
}

}  // namespace profgate::report
