#include "profgate/report/result.hpp"

#include <array>

namespace profgate {

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"pass", "inconclusive", "fail"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 5> names{"fail", "inconclusive", "warn", "accepted", "improved"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(MetricKind kind) { return kind == MetricKind::exact ? "exact" : "sampled"; }

bool breaks_build(const Result& result, const Finding& finding) {
  return result.fails_build &&
         finding.status == (result.verdict == Verdict::fail ? Status::fail : Status::inconclusive);
}

bool is_telling(const std::optional<Interval>& interval, double base) {
  return interval && (interval->low > 0 || interval->high < 0 || interval->high - interval->low <= base);
}

std::vector<const Finding*> every_finding(const Result& result) {
  std::vector<const Finding*> all;
  for (const Finding& finding : result.findings) {
    all.push_back(&finding);
    for (const Finding& other : finding.also) {
      all.push_back(&other);
    }
  }
  return all;
}

}  // namespace profgate
