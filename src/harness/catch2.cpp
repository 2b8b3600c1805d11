// Catch2 2 and 3. A benchmark is a statement in a test case, so only running the tests shows which there are.
// Every run passes through them all; the agent measures those that are wanted, and the XML report names them.
#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>

#include "harness/framework.hpp"
#include "profgate/util/command.hpp"
#include "profgate/util/text.hpp"

namespace profgate::harness {
namespace {

// <TestCase name="Parsing"> <Section name="numbers"> <BenchmarkResults name="small" ...>
struct Catch2Report : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    const std::string_view kind = node.name();
    has_tests = has_tests || kind == "TestCase";
    if (kind == "BenchmarkResults") {
      Benchmark& benchmark = benchmarks.emplace_back(Benchmark{.name = node.attribute("name").value()});
      for (pugi::xml_node outer = node.parent(); !outer.empty(); outer = outer.parent()) {
        if (const std::string_view level = outer.name(); level == "Section" || level == "TestCase") {
          benchmark.group.insert(
              0, outer.attribute("name").value() + std::string(benchmark.group.empty() ? "" : "/"));
        }
      }
    } else if (kind == "failed" || kind == "Exception" || kind == "FatalErrorCondition" ||
               kind == "Failure" || (kind == "Expression" && !node.attribute("success").as_bool())) {
      const std::string_view message =
          kind == "Expression" ? node.child_value("Original") : node.child_value();
      failures +=
          fmt::format("{}:{}: {}{}\n", node.attribute("filename").value(), node.attribute("line").value(),
                      trim(message), node.attribute("message").value());
    }
    last_test = kind == "TestCase" && failures.empty() ? node.attribute("name").value() : last_test;
    return true;
  }

  std::vector<Benchmark> benchmarks;
  bool has_tests = false;
  std::string last_test;  ///< The first that failed, if any did.
  std::string failures;
};

struct Catch2Run {
  AgentRun agent;
  Catch2Report report;
};

Catch2Run run_tests(const Command& command, std::span<const preload::Entry> plan, const Runner& runner) {
  const std::string path = report_path(command);
  std::vector<std::string> arguments{"--benchmark-samples",
                                     "1",
                                     "--benchmark-warmup-time",
                                     "0",
                                     "--benchmark-no-analysis",
                                     "--order",
                                     "decl",
                                     "--reporter",
                                     "xml",
                                     "--out",
                                     path};
  const auto& words = command.process.words;
  if (std::ranges::none_of(words, [](const std::string& word) { return word.starts_with("--rng-seed"); })) {
    arguments.insert(arguments.end(), {"--rng-seed", "1"});
  }
  Catch2Run run{run_with_agent(
      with_arguments(command, arguments,
                     {"--benchmark-samples ", "--benchmark-warmup-time ", "--benchmark-no-analysis",
                      "--order ", "--reporter ", "-r ", "--out ", "-o "}),
      preload::Framework::catch2, plan, runner)};
  pugi::xml_document document;
  document.load_file(path.c_str());  // After a crash, it holds what came before.
  document.traverse(run.report);
  if (!run.report.has_tests && run.agent.process.status.ending == ProcessResult::Ending::exited) {
    throw CommandFailed(command.label + " ran no test case",
                        "give it a filter that matches; hidden benchmarks need one, such as '[!benchmark]'",
                        run.agent.process.log);
  }
  if (!run.agent.process.succeeded()) {
    const CommandFailed failure(command.label, run.agent.process);
    throw CommandFailed(run.report.has_tests ? fmt::format("{} in the test case {}", failure.what(),
                                                           as_code(printable(run.report.last_test)))
                                             : failure.what(),
                        failure.cure(), run.agent.process.log + run.report.failures);
  }
  if (run.agent.entries.size() != run.report.benchmarks.size()) {
    throw Error(fmt::format("the timed parts of the benchmarks of {} cannot be found", command.label),
                "link it without -static and -s, and do not strip it");
  }
  return run;
}

std::optional<std::vector<Benchmark>> list_catch2_benchmarks(const Command& command, const Runner& runner) {
  std::vector<Benchmark> benchmarks = run_tests(command, {}, runner).report.benchmarks;
  return benchmarks.empty() ? std::nullopt : std::optional(std::move(benchmarks));
}

std::vector<Timing> run_catch2_benchmarks(const RunRequest& request) {
  std::vector<preload::Entry> plan(request.benchmarks.size());
  for (const Order& order : request.orders) {
    plan[order.benchmark] = {.wanted = true, .asked_iterations = order.iterations};
  }
  const Catch2Run run = run_tests(request.command, plan, request.runner);
  if (!std::ranges::equal(run.report.benchmarks, request.benchmarks, {}, &Benchmark::name,
                          &Benchmark::name)) {
    throw Error(fmt::format("the benchmarks of {} differ from run to run", request.command.label),
                "let the tests reach the same benchmarks in every run");
  }
  std::vector<Timing> timings;
  for (const Order& order : request.orders) {
    if (!is_sound(run.agent.entries[order.benchmark])) {
      throw Error(fmt::format("the benchmark {} of {} timed nothing",
                              as_code(request.benchmarks[order.benchmark].name), request.command.label),
                  "call meter.measure() in it");
    }
    timings.push_back(run.agent.timing_of(order.benchmark));
  }
  return timings;
}

}  // namespace

Framework catch2_framework() {
  return {.name = "Catch2",
          // The start of a type's name, for a benchmark in a function; stripping leaves it in place.
          .signs = {"N5Catch9Benchmark6Detail17BenchmarkFunction5modelIZ"},
          .list = list_catch2_benchmarks,
          .run = run_catch2_benchmarks,
          .timed_at_once = preload::board_capacity,
          .counted_at_once = preload::board_capacity};
}

}  // namespace profgate::harness
