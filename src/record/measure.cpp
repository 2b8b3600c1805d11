#include "profgate/record/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "profgate/record/sequential.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/timer.hpp"
#include "record/sequential_benchmarks.hpp"
#include "record/suite.hpp"

namespace profgate {
namespace {

using record::MeasuredBenchmark;
using record::SuiteProgram;

/// Throws if the command's total says how long it chose to run, and nothing of its speed.
void require_fixed_work(Recorder& side) {
  const std::string& label = side.subject().label;
  bool has_regions = false;
  for (const std::string& program : side.programs()) {
    const std::string_view framework = harness::framework_in(program);
    if (framework == harness::google_benchmark_name) {
      throw Error(
          fmt::format(
              "{} starts {}, whose benchmarks run for a set time, so its total says nothing of their speed",
              label, as_code(base_name(program))),
          "give profgate that program itself, with no script or pipe around it");
    }
    has_regions = has_regions || framework == harness::regions_name;
  }
  if (side.loops_for_set_time()) {
    throw Error(
        label + " loops for a set time, so its total says nothing of its speed",
        has_regions
            ? "name the program that marks its regions with --only, or give profgate that program itself"
            : "loop a fixed number of times, or mark the loop and its iterations with <profgate/regions.h>");
  }
}

Evidence record_whole(RunContext& context, Subject subject, const MeasurePlan& plan, std::size_t runs,
                      bool is_checked) {
  Session session(context, {std::move(subject)});
  session.time_round();
  if (!plan.whole && is_checked) {
    require_fixed_work(session.sides().front());
  }
  session.choose_profiler(0);
  if (plan.check_first_runs && is_checked) {
    plan.check_first_runs(session.sides());
  }
  while (session.timed_rounds() < runs) {
    session.time_round();
    // A second counted run shows whether the counts repeat; a third would add nothing.
    if (!session.counts_instructions() || session.timed_rounds() == 2) {
      session.profile_round();
    }
  }
  return std::move(session.sides().front().evidence());
}

void check_benchmarks(SuiteProgram& program, const MeasurePlan& plan) {
  const auto& benchmarks = program.benchmarks->benchmarks();
  if (plan.check_first_runs && std::ranges::any_of(benchmarks, &MeasuredBenchmark::is_on_every_side)) {
    plan.check_first_runs(program.recorders);
  }
}

/// What was said of the program goes to its first benchmark, so that reports say it once.
std::vector<MeasuredBenchmark> take_benchmarks(SuiteProgram& program) {
  std::vector<MeasuredBenchmark> benchmarks = std::move(program.benchmarks->benchmarks());
  const auto paired = std::ranges::find_if(benchmarks, &MeasuredBenchmark::is_on_every_side);
  for (const Recorder& recorder :
       std::span(program.recorders).first(paired == benchmarks.end() ? 0 : program.recorders.size())) {
    std::ranges::copy(recorder.evidence().warnings, std::back_inserter(paired->evidence.back().warnings));
  }
  return benchmarks;
}

void finish_evidence(Evidence& evidence, const record::Suite& suite, bool is_first) {
  evidence.provenance.shard = suite.shard().count > 0 ? suite.shard() : Shard();
  if (is_first) {
    std::ranges::copy(suite.warnings(), std::back_inserter(evidence.warnings));
  }
}

class SuiteTest {
 public:
  SuiteTest(RunContext& context, const MeasurePlan& plan, const Policy& policy, JudgeOptions options)
      : context_(context), plan_(plan), policy_(policy), options_(std::move(options)) {}

  void measure(SuiteProgram& program, double seconds) {
    if (program.benchmarks) {
      measure_benchmarks(program, seconds);
    } else if (program.is_on_every_side()) {
      measure_whole(program, seconds);
    } else {
      const bool is_new = program.is_on_side.back();
      Workload& workload = workloads.emplace_back(Workload{.name = program.name});
      (is_new ? workload.candidate : workload.base) =
          record_whole(context_, program.subjects.front(), plan_, is_new ? constants::least_pairs : 1, false);
    }
  }

  std::vector<Workload> workloads;
  TestEnding ending;

 private:
  void add_ending(const TestEnding& more) {
    ending.error_share = std::max(ending.error_share, more.error_share);
    ending.runs_at_budget = ending.runs_at_budget ? ending.runs_at_budget : more.runs_at_budget;
  }

  void measure_benchmarks(SuiteProgram& program, double seconds) {
    add_ending(record::test_benchmarks(*program.benchmarks, policy_, options_, seconds,
                                       [&] { check_benchmarks(program, plan_); }));
    for (MeasuredBenchmark& benchmark : take_benchmarks(program)) {
      workloads.push_back(
          {benchmark.name, std::move(benchmark.evidence.front()), std::move(benchmark.evidence.back())});
    }
  }

  void measure_whole(SuiteProgram& program, double seconds) {
    Session session(context_, program.subjects);
    SequentialTest test(session, policy_, options_, seconds);
    // A candidate that alone waits for a set time has simply become slower.
    test.start([&] {
      if (!plan_.whole) {
        require_fixed_work(session.sides().front());
      }
    });
    if (plan_.check_first_runs) {
      plan_.check_first_runs(session.sides());
    }
    add_ending(test.finish());
    workloads.push_back({program.name, std::move(session.sides().front().evidence()),
                         std::move(session.sides().back().evidence())});
  }

  RunContext& context_;
  const MeasurePlan& plan_;
  const Policy& policy_;
  JudgeOptions options_;
};

}  // namespace

MeasuredSides measure_sides(RunContext& context, Subject base, Subject candidate, const MeasurePlan& plan,
                            const Policy& policy, JudgeOptions options, double budget_seconds) {
  const Timer timer;
  record::Suite suite(context, {std::move(base), std::move(candidate)}, plan);
  options.time_required = true;
  options.suite_size = suite.shard().suite_size;
  SuiteTest test(context, plan, policy, options);
  double waiting = 0;
  for (SuiteProgram& program : suite.programs()) {
    waiting += static_cast<double>(program.workloads());
  }
  for (SuiteProgram& program : suite.programs()) {
    // Most programs are settled early, so each may take twice its share of what is left.
    const auto own = static_cast<double>(program.workloads());
    const double left = budget_seconds - timer.seconds();
    test.measure(program, std::max(left, 0.001) * std::min(1.0, 2 * own / (waiting + own)));
    waiting -= own;
  }
  suite.clean_up();

  bool has_paired = false;
  for (Workload& workload : test.workloads) {
    const bool is_paired = !workload.base.empty() && !workload.candidate.empty();
    finish_evidence(workload.base, suite, false);
    finish_evidence(workload.candidate, suite, is_paired && !std::exchange(has_paired, true));
  }
  options.error_share = test.ending.error_share > 0 ? test.ending.error_share : final_error_share;
  // Only a shard may have nothing to compare.
  options.suite_size =
      plan.shard.count > 0 ? std::max<std::size_t>(options.suite_size, test.workloads.size() + 1) : 0;
  Judgement judgement = judge(normalised(test.workloads), policy, options);
  return {plan.shard.count > 0 ? suite.shard() : Shard(), std::move(test.workloads), std::move(judgement),
          test.ending.runs_at_budget};
}

std::vector<Evidence> record_workloads(RunContext& context, Subject subject, const MeasurePlan& plan,
                                       std::size_t runs) {
  record::Suite suite(context, {std::move(subject)}, plan);
  std::vector<Evidence> workloads;
  for (SuiteProgram& program : suite.programs()) {
    if (!program.benchmarks) {
      workloads.push_back(record_whole(context, program.subjects.front(), plan, runs, true));
      continue;
    }
    program.benchmarks->start();
    check_benchmarks(program, plan);
    const record::BenchmarkSet all = program.benchmarks->all();
    for (std::size_t run = 1; run < runs; ++run) {
      program.benchmarks->time_round(all);
      program.benchmarks->count_round(run == 1 ? all : record::BenchmarkSet());
    }
    for (MeasuredBenchmark& benchmark : take_benchmarks(program)) {
      workloads.push_back(std::move(benchmark.evidence.front()));
    }
  }
  suite.clean_up();
  if (workloads.empty() && plan.shard.count == 0) {
    throw Error("every benchmark of the command skipped itself");
  }
  for (Evidence& evidence : workloads) {
    finish_evidence(evidence, suite, &evidence == workloads.data());
  }
  return workloads;
}

}  // namespace profgate
