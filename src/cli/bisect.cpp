// profgate bisect: finds the first commit that fails against a good one.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "cli/commands.hpp"
#include "cli/gate.hpp"
#include "cli/measuring.hpp"
#include "cli/progress.hpp"
#include "cli/result_output.hpp"
#include "profgate/record/incremental_build.hpp"
#include "profgate/record/measure.hpp"
#include "profgate/report/bisection.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

struct BisectRequest {
  std::string good;
  std::string bad = "HEAD";
  std::string build;
  std::vector<std::string> command;
  std::vector<std::string> executables;
  std::string budget = "60s";
  std::string name;
};

/// Whether counts fail, and no time is proven to have grown far more than they did.
bool counts_tell_the_story(const Judgement& judgement) {
  double counted = 0;
  double timed = 0;
  for (const WorkloadJudgement& workload : judgement.workloads) {
    for (const Decision& decision : workload.decisions) {
      if (decision.status == Status::fail && decision.figure && decision.figure->program.base > 0) {
        const double proven = decision.interval ? decision.interval->low / decision.figure->program.base
                                                : decision.figure->impact();
        double& worst = decision.figure->kind == MetricKind::exact ? counted : timed;
        worst = std::max(worst, proven);
      }
    }
  }
  return counted > 0 && timed <= constants::far_worse * counted;
}

/// Builds, measures and judges pairs of commits, in two checkouts.
class CommitComparisons {
 public:
  struct Setup {
    Subject subject;  ///< As it would run in the working tree.
    MeasurePlan plan;
    Gate gate;
    double budget_seconds = 0;
    bool full_detail = false;
  };

  CommitComparisons(RunContext& context, const std::string& build, Setup setup)
      : context_(&context), setup_(std::move(setup)), builds_{{{context, build}, {context, build}}} {}

  /// Throws if it does not build.
  void start_at(const std::string& good) { builds_[0].build(good); }

  /// Until one comparison has worked, any fault but a commit's broken build may be the user's, and is thrown.
  Trial compare(const std::string& base, const std::string& commit, std::size_t steps_left) {
    context_->note(fmt::format("about {} left; trying {} {}",
                               count_of(static_cast<double>(steps_left), "step"), commit.substr(0, 12),
                               excerpt(builds_[0].tree().repository().subject_of(commit))));
    try {
      Result measured = measure(base, commit);
      const Result& result = results_[{base, commit}] = std::move(measured);
      note(commit, fmt::format("{} against {}", name_of(result.verdict), base.substr(0, 12)));
      if (result.fails_build) {
        return Trial::fails;
      }
      return result.verdict == Verdict::pass ? Trial::passes : Trial::inconclusive;
    } catch (const Error& error) {
      throw_if_interrupted();
      if (results_.empty() && !dynamic_cast<const BuildFailed*>(&error)) {
        throw;
      }
      note(commit, fmt::format("passed over, as {}", error.what()));
      return Trial::unmeasured;
    }
  }

  [[nodiscard]] Result& result(const std::string& base, const std::string& commit) {
    return results_.at({base, commit});
  }

 private:
  void note(const std::string& commit, std::string_view outcome) const {
    context_->note(fmt::format("{}: {}", commit.substr(0, 12), outcome));
  }

  Result measure(const std::string& base, const std::string& commit) {
    const std::size_t first = builds_[1].holds(base) || builds_[0].holds(commit) ? 1 : 0;
    IncrementalBuild& earlier = builds_.at(first);
    IncrementalBuild& later = builds_.at(1 - first);
    earlier.build(base);
    later.build(commit);
    MeasurePlan plan = setup_.plan;
    plan.check_first_runs = [&](std::span<Recorder> sides) {
      earlier.tree().check_runs(sides.front(), setup_.subject.process, sides.back());
      later.tree().check_runs(sides.back(), setup_.subject.process, sides.back());
    };
    JudgeOptions options = setup_.gate.options;
    options.patch = parse_patch(later.tree().repository().patch_between(base, commit), "the diff");
    const auto subject_in = [&](IncrementalBuild& build) {
      const CommitTree& tree = build.tree();
      Subject subject = tree.counterpart(setup_.subject, "the command at " + tree.commit().substr(0, 12));
      subject.memory = &build.memory();
      return subject;
    };
    try {
      const MeasuredSides measured = measure_sides(*context_, subject_in(earlier), subject_in(later), plan,
                                                   setup_.gate.policy, options, setup_.budget_seconds);
      Result result = describe_measured(
          measured, {options.patch, setup_.gate.source_root, setup_.full_detail}, setup_.budget_seconds);
      // Proving that a commit keeps the limits on time takes most of the runs, and the search is not about
      // them.
      if (results_.empty() && counts_tell_the_story(measured.judgement)) {
        setup_.gate.policy.total_time = setup_.gate.policy.elapsed_time = {};
      }
      return result;
    } catch (const CommandFailed& failure) {
      (contains(failure.what(), base.substr(0, 12)) ? earlier : later)
          .tree()
          .throw_explained(failure, setup_.subject.process);
    }
  }

  RunContext* context_;
  Setup setup_;
  std::array<IncrementalBuild, 2> builds_;
  std::map<std::pair<std::string, std::string>, Result> results_;
};

/// The two commits. As for `run --against`, a good one on another branch gives way to the merge base.
std::pair<std::string, std::string> ends_of_search(const record::Repository& repository,
                                                   const BisectRequest& request) {
  const std::string bad = repository.baseline_commit(request.bad, true);
  const auto good = repository.try_git({"merge-base", repository.baseline_commit(request.good, true), bad});
  if (!good) {
    throw Error(
        fmt::format("{} and {} share no history in this clone", excerpt(request.good), excerpt(request.bad)),
        "fetch more history (git fetch --unshallow)");
  }
  if (*good == bad) {
    throw Error(
        fmt::format("{} has no commit that {} lacks", excerpt(request.bad), excerpt(request.good)),
        "--good is the older, faster commit; to judge uncommitted changes, use 'profgate run --against'");
  }
  return {*good, bad};
}

Result report_of(const Bisection& found, CommitComparisons& comparisons, const record::Repository& repository,
                 const std::string& bad) {
  if (found.first.empty() && found.bad != bad) {
    throw Error(found.bad.empty()
                    ? "no commit after the good one builds"
                    : fmt::format("the commits after {} do not build, and that one does not fail",
                                  found.bad.substr(0, 12)),
                "--build must work in a fresh checkout of each commit");
  }
  if (found.first.empty()) {
    Result result = std::move(comparisons.result(found.good, bad));
    result.commit_note = no_bisection_note(found);
    return result;
  }
  Result& result = comparisons.result(found.alone == Trial::fails ? found.before : found.good, found.first);
  result.commit = found.first;
  result.commit_note = describe_bisection(found, repository.subject_of(found.first),
                                          comparisons.result(found.good, found.first),
                                          comparisons.result(found.good, found.bad));
  return std::move(result);
}

}  // namespace

int bisect_command(const Arguments& arguments) {
  Options options("bisect --good REF [--bad REF] --build COMMAND [OPTIONS] -- COMMAND...",
                  "Finds the first commit that fails against a good one, and reports on it. It builds in "
                  "checkouts of its own.\nThe exit status is 1 if it finds one.");
  BisectRequest request;
  options.value("good", "REF", "a commit from before the regression", request.good)
      .value("bad", "REF", "a commit that has it (default HEAD)", request.bad)
      .value("build", "COMMAND", "the shell command line that builds a checkout", request.build)
      .value("budget", "TIME", "how long to measure each commit at most (default 60s)", request.budget)
      .value("name", "WORKLOAD", "the workload's name", request.name)
      .list("exe", "FILE", "a program built with -pg; seldom needed", request.executables)
      .command_line(request.command);
  MeasureOptions measure(options);
  GateOptions gate_options(options);
  ResultOutput output(options);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  options.operands(0, 0);
  if (request.good.empty() || trim(request.build).empty() || request.command.empty()) {
    throw Error("bisect needs --good, --build and a command after '--'",
                "for example: profgate bisect --good v1.0 --build make -- ./bench");
  }
  output.check();
  CommitComparisons::Setup setup{.subject = measure.subject("the command", request.command),
                                 .plan = measure.plan(request.name),
                                 .budget_seconds = parse_duration("budget", request.budget),
                                 .full_detail = output.needs_full_detail()};
  setup.subject.executables = request.executables;
  setup.subject.normalise_runs = true;

  Result result;
  with_run_context([&](RunContext& context) {
    const record::Repository repository(std::filesystem::current_path());
    const auto [good, bad] = ends_of_search(repository, request);
    setup.gate = gate_options.load();
    CommitComparisons comparisons(context, request.build, setup);
    comparisons.start_at(good);
    const Bisection found =
        bisect(repository, good, bad, std::bind_front(&CommitComparisons::compare, &comparisons));
    result = report_of(found, comparisons, repository, bad);
    add_invocation(result, setup.gate, "bisect", arguments);
  });
  return output.publish(std::move(result));
}

}  // namespace profgate::cli
