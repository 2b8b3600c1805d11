#include "record/suite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/record/provenance.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "record/benchmark_names.hpp"

namespace profgate::record {
namespace {

void run_once(RunContext& context, const Subject& subject) {
  context.progress("running " + subject.label);
  if (const ProcessResult result = context.launcher.run(subject.process); !result.succeeded()) {
    throw CommandFailed(subject.label, result);
  }
}

std::string prefix_of(const std::string& name) { return name.empty() ? "" : name + "/"; }

}  // namespace

Suite::Suite(RunContext& context, std::vector<Subject> sides, const MeasurePlan& plan)
    : context_(&context), shard_(plan.shard) {
  for (Subject& side : sides) {
    side.provenance = side.provenance.recorded ? side.provenance : provenance_of(side);
  }
  const bool has_tests = !plan.whole && add_tests(sides, prefix_of(plan.name));
  if (!has_tests) {
    programs_.push_back(
        {.name = plan.name, .is_on_side = std::vector(sides.size(), true), .subjects = std::move(sides)});
  }
  for (SuiteProgram& program : programs_) {
    for (Subject& subject : program.subjects) {
      subject.provenance.workload = program.name;
    }
    if (!plan.whole) {
      find_benchmarks(program);
    }
  }
  if (shard_.count > 0 && !has_tests && !programs_.front().benchmarks) {
    throw Error("--shard splits benchmarks or tests, and the command is one workload", "leave out --shard");
  }
  keep_shard();
}

std::vector<Subject> Suite::tests_to_measure(const Subject& ctest, std::vector<harness::Test> tests) {
  if (std::ranges::any_of(tests, &harness::Test::has_own_criteria)) {
    Subject whole = ctest;
    whole.process.timeout_seconds *= static_cast<double>(tests.size());
    run_once(*context_, whole);
  }
  std::vector<Subject> measured;
  for (harness::Test& test : tests) {
    Subject subject = ctest;
    subject.label = fmt::format("{}'s test {}", ctest.label, as_code(printable(test.name)));
    subject.process = std::move(test.process);
    subject.provenance.harness = "ctest";
    subject.provenance.workload = test.name;
    if (test.role == harness::Test::Role::set_up) {
      run_once(*context_, subject);
    } else if (test.role == harness::Test::Role::clean_up) {
      cleaners_.push_back(std::move(subject));
    } else if (test.has_own_criteria && !context_->launcher.run(subject.process).succeeded()) {
      add_once(warnings_,
               fmt::format("The test {} is left out, as it is skipped or is meant to exit with an error.",
                           as_code(printable(test.name))));
    } else {
      measured.push_back(std::move(subject));
    }
  }
  return measured;
}

bool Suite::add_tests(const std::vector<Subject>& sides, const std::string& prefix) {
  std::vector<std::vector<Subject>> tests;
  std::vector<std::vector<harness::Benchmark>> names;
  for (const Subject& side : sides) {
    // With --only, ctest is a script that drives one program.
    auto listed = side.only.empty() ? harness::list_tests(side.label, side.process) : std::nullopt;
    if (!listed) {
      continue;
    }
    names.emplace_back();
    for (const Subject& test : tests.emplace_back(tests_to_measure(side, std::move(*listed)))) {
      names.back().push_back({.name = test.provenance.workload});
    }
    if (names.back().empty()) {
      throw Error(side.label + " selects no test",
                  "run ctest in a build folder, or give it --test-dir, and check its filters");
    }
  }
  if (!tests.empty() && tests.size() != sides.size()) {
    throw Error("only one of the two commands is ctest",
                "give both sides the same kind of command, or add --whole");
  }
  for (const NamedBenchmark& named : name_benchmarks(names)) {
    SuiteProgram& program = programs_.emplace_back(SuiteProgram{.name = prefix + named.name});
    for (std::size_t side = 0; side < sides.size(); ++side) {
      program.is_on_side.push_back(named.places[side].has_value());
      if (named.places[side]) {
        program.subjects.push_back(std::move(tests[side][*named.places[side]]));
      }
    }
  }
  return !tests.empty();
}

void Suite::find_benchmarks(SuiteProgram& program) {
  for (const Subject& subject : program.subjects) {
    program.recorders.emplace_back(*context_, subject);
  }
  std::vector<std::optional<BenchmarkRecorder>> sides;
  std::size_t found = 0;
  std::size_t listed = 0;
  bool only_regions = true;
  auto recorder = program.recorders.begin();
  for (const bool is_there : program.is_on_side) {
    if (is_there) {
      context_->progress("looking for benchmarks in " + recorder->subject().label);
    }
    if (const auto& side =
            sides.emplace_back(is_there ? BenchmarkRecorder::find(*context_, *recorder++) : std::nullopt)) {
      ++found;
      listed += side->program().benchmarks().size();
      only_regions = only_regions && side->program().only_marks_regions();
    }
  }
  if (found > 0 && listed == 0) {
    throw Error(program.subjects.back().label + " selects no benchmark", "check its --benchmark_filter");
  }
  // A change that adds a program's first regions has only the whole to be judged by.
  if (found == 0 || (only_regions && found < program.subjects.size())) {
    program.recorders.clear();
  } else {
    program.benchmarks.emplace(*context_, std::move(sides), prefix_of(program.name));
  }
}

void Suite::keep_shard() {
  shard_.suite_size = 0;
  std::vector<SuiteProgram> kept;
  for (SuiteProgram& program : programs_) {
    if (program.benchmarks) {
      auto& benchmarks = program.benchmarks->benchmarks();
      shard_.suite_size += std::ranges::count_if(
          benchmarks, [](const MeasuredBenchmark& one) { return one.places.back().has_value(); });
      std::erase_if(benchmarks, [&](const MeasuredBenchmark& one) { return !shard_.holds(one.name); });
    } else {
      shard_.suite_size += program.is_on_side.back() ? 1 : 0;
    }
    if (program.benchmarks ? program.workloads() > 0 : shard_.holds(program.name)) {
      kept.push_back(std::move(program));
    }
  }
  programs_ = std::move(kept);
}

void Suite::clean_up() {
  for (const Subject& cleaner : cleaners_) {
    run_once(*context_, cleaner);
  }
}

}  // namespace profgate::record
