#include "report/result/waiver_entry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/util/text.hpp"
#include "report/common/json_writer.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

/// JSON's strings and numbers are YAML's too.
std::string yaml_scalar(const auto& value) {
  JsonWriter json;
  json.value(value);
  return std::string(trim(std::move(json).finish()));
}

}  // namespace

std::vector<std::string> waiver_entries(const Result& result) {
  std::vector<std::string> entries;
  for (const Finding& finding : result.findings) {
    if (finding.status == Status::fail && !finding.metric.empty() && needs_own_entry(result, finding)) {
      const double up_to =
          std::max(finding.candidate, finding.interval ? finding.base + finding.interval->high : 0);
      entries.push_back(fmt::format(
          "{{{}metric: {}, event: {}, from: {}, up_to: {}, reason: \"why this is worth it\"}}",
          finding.function.empty() ? "" : fmt::format("function: {}, ", yaml_scalar(finding.function)),
          yaml_scalar(finding.metric), yaml_scalar(finding.event), yaml_scalar(finding.base),
          yaml_scalar(up_to)));
    }
  }
  return entries;
}

}  // namespace profgate::report
