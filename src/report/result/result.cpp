#include "profgate/report/result.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <set>
#include <tuple>

#include "profgate/util/text.hpp"

namespace profgate {
namespace {

void append_unseen(std::vector<std::string>& all, const std::vector<std::string>& more) {
  std::set<std::string> seen(all.begin(), all.end());
  std::ranges::copy_if(more, std::back_inserter(all),
                       [&](const std::string& text) { return seen.insert(text).second; });
}

/// Build settings first, then functions before totals, exact figures before noisy ones, then the largest
/// share of the program.
auto importance(const Finding& finding) {
  return std::tuple(finding.status, finding.build_settings.empty(), finding.function.empty(),
                    finding.interval.has_value(), -std::abs(finding.impact.value_or(0)));
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"pass", "inconclusive", "fail"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 5> names{"fail", "inconclusive", "warn", "accepted", "improved"};
  return names.at(static_cast<std::size_t>(status));
}

bool breaks_build(const Result& result, const Finding& finding) {
  return result.fails_build &&
         finding.status == (result.verdict == Verdict::fail ? Status::fail : Status::inconclusive);
}

Result merge_results(std::vector<Result> parts) {
  Result whole;
  std::vector<std::string> rules;
  std::vector<std::string> commands;
  for (Result& part : parts) {
    whole.verdict = std::max(whole.verdict, part.verdict);
    whole.fails_build = whole.fails_build || part.fails_build;
    std::ranges::move(part.findings, std::back_inserter(whole.findings));
    std::ranges::move(part.workloads, std::back_inserter(whole.workloads));
    append_unseen(whole.warnings, part.warnings);
    append_unseen(whole.rule_changes, part.rule_changes);
    append_unseen(rules, {part.rules});
    append_unseen(commands, {part.reproduce});
  }
  std::ranges::stable_sort(whole.findings, {}, importance);
  std::erase(rules, "");
  std::erase(commands, "");
  whole.rules = join(rules, ", ");
  whole.reproduce = join(commands, "; ");
  return whole;
}

}  // namespace profgate
