// A test for each total and for each function that fails, and one for the history itself.
#include "report/common/junit.hpp"

#include <algorithm>

#include "profgate/util/text.hpp"
#include "report/trend/names.hpp"
#include "report/trend/renderers.hpp"
#include "report/trend/summary.hpp"
#include "report/trend/wording.hpp"

namespace profgate::report::trend {
namespace {

TestCase series_case(const WorkloadTrend& workload, const TrendSeries& series) {
  TestCase test{.name = "trend of " + as_code(series.name), .identity = series.event + " " + series.file};
  const auto add = [&](const LevelChange& change) {
    const Notice notice{&workload, &series, &change};
    if (!notice.is_new()) {
      return;
    }
    const std::string words = figures(notice) + " between " + commit_range(notice, {}).text;
    if (change.status == TrendStatus::fail) {
      test.outcome = TestCase::Outcome::failed;
      test.message = words;
    }
    test.details.push_back(std::string(status_word(change.status)) + ": " + words);
    std::ranges::move(details(notice), std::back_inserter(test.details));
  };
  std::ranges::for_each(series.change_points, add);
  if (series.creep) {
    add(*series.creep);
  }
  return test;
}

}  // namespace

std::string as_junit(const TrendResult& result, const TrendRenderOptions& /*options*/) {
  TestCase history{.name = "the history can be judged", .details = trend_warnings(result)};
  if (result.verdict == Verdict::inconclusive) {
    history.outcome = result.obstacle >= Obstacle::newest_broken || result.fails_build
                          ? TestCase::Outcome::failed
                          : TestCase::Outcome::skipped;
    history.message = summary(result, {});
  }
  std::vector<TestSuite> suites;
  for (const WorkloadTrend& workload : result.workloads) {
    TestSuite& suite = suites.emplace_back(TestSuite{.name = workload.name});
    for (const TrendSeries& series : workload.series) {
      if (TestCase test = series_case(workload, series);
          !series.is_function || test.outcome == TestCase::Outcome::failed) {
        suite.cases.push_back(std::move(test));
      }
    }
  }
  suites.front().cases.push_back(std::move(history));
  return junit_xml(suites);
}

}  // namespace profgate::report::trend
