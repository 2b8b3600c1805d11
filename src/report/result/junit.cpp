// JUnit XML: a case for each benchmark or test. Any other workload is a suite, with a case for each total and
// each other finding.
#include "report/common/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "report/common/source_link.hpp"
#include "report/result/headline.hpp"
#include "report/result/notes.hpp"
#include "report/result/renderers.hpp"
#include "report/result/suite.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

TestCase total_case(const WorkloadResult& workload, const Total& total) {
  TestCase test{
      .name = "total " + total_name(workload, total),
      .outcome =
          total.verdict == Verdict::inconclusive ? TestCase::Outcome::skipped : TestCase::Outcome::passed,
      .message = fmt::format("{}: {} -> {}", total_summary(total), format_amount(total.base, total.unit),
                             format_amount(total.candidate, total.unit))};
  if (!total.note.empty()) {
    test.details.push_back(total.note);
  }
  return test;
}

TestCase finding_case(const Result& result, const Finding& finding) {
  TestCase test{.name = finding_subject(finding), .details = finding_details(finding)};
  test.message = fmt::format("{}: {}", name_of(finding.status), test.details.front());
  test.details.erase(test.details.begin());
  if (!is_total(finding)) {
    test.name += finding.metric.empty() ? "" : ": " + figure_name(finding);
    test.identity = finding_identity(finding);
  }
  if (!finding.location.file.empty()) {
    test.details.insert(test.details.begin(), "at " + place_phrase(finding.location).text);
  }
  if (breaks_build(result, finding)) {
    test.outcome = TestCase::Outcome::failed;
  } else if (finding.status == Status::inconclusive) {
    test.outcome = TestCase::Outcome::skipped;
  }
  return test;
}

TestCase verdict_case(const Result& result) {
  return {.name = "verdict",
          .outcome = result.fails_build ? TestCase::Outcome::failed : TestCase::Outcome::passed,
          .message = fmt::format("{}: {}", name_of(result.verdict), headline(result)),
          .details = total_notes(result)};
}

TestCase row_case(const Result& result, const SuiteRow& row) {
  constexpr std::size_t most_findings = 5;
  const std::string word = standing_word(row.standing).text;
  TestCase test{.name = workload_code(row.name, 200), .identity = std::string(row.name)};
  if (row.lone != nullptr) {
    test.outcome = row.standing == Standing::removed ? TestCase::Outcome::skipped : TestCase::Outcome::passed;
    test.message = fmt::format("{}: {} {}", word, event_words(row.lone->event),
                               format_amount(row.lone->value, row.lone->unit));
    return test;
  }
  test.message = fmt::format("{}: {}{}", word, total_summary(*row.total),
                             row.workload->edited ? "; its own code is edited" : "");
  if (std::ranges::any_of(row.findings, [&](const Finding* one) { return breaks_build(result, *one); })) {
    test.outcome = TestCase::Outcome::failed;
  } else if (row.standing == Standing::inconclusive) {
    test.outcome = TestCase::Outcome::skipped;
  }
  for (const Finding* finding : first_items(row.findings, most_findings)) {
    const TestCase one = finding_case(result, *finding);
    test.details.push_back(fmt::format("{}: {}", one.name, one.message));
    test.details.insert(test.details.end(), one.details.begin(), one.details.end());
  }
  for (const Total& total : row.workload->totals) {
    test.details.push_back(total_case(*row.workload, total).message);
  }
  return test;
}

}  // namespace

std::string result_junit(const Result& result, const RenderOptions& /*options*/) {
  std::vector<TestSuite> suites;
  std::map<std::string, std::size_t> suite_of;
  const auto cases_of = [&](const std::string& workload) -> std::vector<TestCase>& {
    const auto [entry, is_new] = suite_of.try_emplace(workload, suites.size());
    return (is_new ? suites.emplace_back(TestSuite{.name = workload}) : suites[entry->second]).cases;
  };
  std::set<std::string_view> single_cases;
  const Suite all(result);
  for (const SuiteRow& row : all.rows()) {
    const std::string& harness = row.lone != nullptr ? row.lone->harness : row.workload->harness;
    if (!harness.empty() || row.lone != nullptr) {
      cases_of(harness.empty() ? row.lone->name : harness).push_back(row_case(result, row));
    }
    if (!harness.empty()) {
      single_cases.insert(row.name);
    }
  }
  // A total keeps its case when it has a finding, so that a CI server sees one test fail and recover.
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> case_of_total;
  for (const WorkloadResult& workload : result.workloads) {
    for (const Total& total :
         first_items(workload.totals, workload.harness.empty() ? workload.totals.size() : 0)) {
      auto& cases = cases_of(workload.name);
      case_of_total.try_emplace({workload.name, total.event}, cases.size());
      cases.push_back(total_case(workload, total));
    }
  }
  // GitLab reads at most 30 MB, so the least important findings give way.
  constexpr std::size_t most_findings = 1000;
  auto findings = every_finding(result);
  const bool failed =
      std::ranges::any_of(findings, [&](const Finding* one) { return breaks_build(result, *one); });
  std::erase_if(findings, [&](const Finding* one) { return single_cases.contains(one->workload); });
  for (const Finding* finding : first_items(findings, most_findings)) {
    auto& cases = cases_of(finding->workload);
    const auto total = is_total(*finding) ? case_of_total.extract({finding->workload, finding->event})
                                          : decltype(case_of_total)::node_type();
    (total ? cases[total.mapped()] : cases.emplace_back()) = finding_case(result, *finding);
  }
  // An empty shard needs a case too: CI servers take a file without one for a broken job.
  if ((result.fails_build && !failed) || suites.empty()) {
    (suites.empty() ? cases_of("") : suites.front().cases).push_back(verdict_case(result));
  }
  return junit_xml(suites);
}

}  // namespace profgate::report
