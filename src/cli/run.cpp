// profgate run: measures two commands, or two commits, until the verdict is clear.
#include <optional>

#include "cli/cache_options.hpp"
#include "cli/commands.hpp"
#include "cli/destinations.hpp"
#include "cli/gate.hpp"
#include "cli/measuring.hpp"
#include "cli/progress.hpp"
#include "cli/result_output.hpp"
#include "profgate/record/baseline_tree.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

constexpr const char* baseline_label = "the baseline command";

struct RunSide {
  std::string command;
  std::string folder;
  std::vector<std::string> executables;
  std::string save;
};

struct RunRequest {
  RunSide base;
  RunSide candidate;
  std::string against;
  bool exact_base = false;
  std::string build;
  std::vector<std::string> command;
  std::vector<std::string> executables;
  std::string budget = "60s";
  std::string name;

  void declare(Options& options) {
    options.value("base", "COMMAND", "the baseline, as a shell command line", base.command)
        .value("new", "COMMAND", "the candidate, as a shell command line", candidate.command)
        .value("base-dir", "DIR", "the folder to run --base in", base.folder)
        .value("new-dir", "DIR", "the folder to run --new in", candidate.folder)
        .value("against", "REF", "set the working tree against its merge base with REF", against)
        .flag("exact-base", "use REF itself, not the merge base", exact_base)
        .value("build", "COMMAND", "with --against, the shell command line that builds a checkout", build)
        .value("budget", "TIME", "how long to measure at most, builds apart (default 60s)", budget)
        .value("name", "WORKLOAD", "the workload's name", name)
        .value("save-base", "FILE", "keep the baseline's runs as a snapshot", base.save)
        .value("save-new", "FILE", "keep the candidate's runs as a snapshot", candidate.save)
        .list("exe", "FILE", "a program built with -pg, relative to each side's folder; seldom needed",
              executables)
        .list("base-exe", "FILE", "as --exe, for the baseline alone", base.executables)
        .list("new-exe", "FILE", "as --exe, for the candidate alone", candidate.executables)
        .command_line(command);
  }

  void check() const {
    const bool two_commands = !trim(base.command).empty() && !trim(candidate.command).empty() &&
                              against.empty() && build.empty() && command.empty() && !exact_base;
    const bool two_commits = !against.empty() && !build.empty() && !command.empty() &&
                             (base.command + candidate.command + base.folder + candidate.folder).empty();
    if (!two_commands && !two_commits) {
      throw Error("give either --base and --new, or --against, --build and a command after '--'",
                  "see 'profgate run --help'");
    }
    for (const RunSide* side : {&base, &candidate}) {
      if (!side->save.empty()) {
        require_writable(side->save);
      }
    }
    if (!base.save.empty() && base.save == candidate.save) {
      throw Error("--save-base and --save-new name the same file");
    }
  }

  [[nodiscard]] Subject subject(const RunSide& side, const MeasureOptions& measure) const {
    Subject subject = measure.subject(&side == &base ? baseline_label : "the candidate command",
                                      against.empty() ? shell_words(side.command) : command);
    subject.process.folder = side.folder;
    for (const std::string& executable : side.executables.empty() ? executables : side.executables) {
      subject.executables.push_back(std::filesystem::path(side.folder) / executable);
    }
    subject.normalise_runs = true;
    return subject;
  }
};

void save_side(const std::string& path, std::span<const Workload> workloads, Evidence Workload::* side) {
  if (path.empty()) {
    return;
  }
  std::vector<Evidence> measured;
  for (const Workload& workload : workloads) {
    if (!(workload.*side).empty()) {
      measured.push_back(copy_evidence(workload.*side));
    }
  }
  write_snapshot(path, measured);
}

Result measure_and_judge(RunContext& context, const RunRequest& request, const MeasureOptions& measure,
                         const Gate& gate, std::optional<BaselineTree>& tree, bool full_detail) {
  const double budget = parse_duration("budget", request.budget);
  std::vector subjects{request.subject(request.base, measure), request.subject(request.candidate, measure)};
  JudgeOptions options = gate.options;
  if (tree) {
    tree->build(request.build);
    subjects.front() = tree->checkout().counterpart(subjects.front(), baseline_label);
    if (options.patch.empty()) {
      options.patch = parse_patch(tree->patch(), "the diff");
    }
  }
  subjects.front().source = tree ? request.against : request.base.command;
  subjects.back().source = tree ? "working tree" : request.candidate.command;
  MeasurePlan plan = measure.plan(request.name);
  if (tree) {
    plan.check_first_runs = [&](std::span<Recorder> sides) {
      tree->check_sides(sides.front(), sides.back());
    };
  }
  const MeasuredSides measured = [&] {
    try {
      return measure_sides(context, subjects.front(), subjects.back(), plan, gate.policy, options, budget);
    } catch (const CommandFailed& failure) {
      if (tree && std::string_view(failure.what()).starts_with(baseline_label)) {
        tree->checkout().throw_explained(failure, subjects.back().process);
      }
      throw;
    }
  }();
  save_side(request.base.save, measured.workloads, &Workload::base);
  save_side(request.candidate.save, measured.workloads, &Workload::candidate);
  return describe_measured(measured, {options.patch, gate.source_root, full_detail}, budget);
}

}  // namespace

int run_command(const Arguments& arguments) {
  Options options(
      "run --base COMMAND --new COMMAND [OPTIONS]\nrun --against REF --build COMMAND [OPTIONS] -- COMMAND...",
      "Runs a baseline and a candidate in turn, until the verdict is clear or the budget is spent.");
  RunRequest request;
  request.declare(options);
  MeasureOptions measure(options);
  CacheOptions cache(options);
  GateOptions gate_options(options);
  ResultOutput output(options);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  options.operands(0, 0);
  request.check();
  output.check();

  Result result;
  with_run_context([&](RunContext& context) {
    std::optional<BaselineTree> tree;
    if (!request.against.empty()) {
      tree.emplace(context, request.against, request.exact_base, cache.settings());
    }
    // Before the builds, which could edit the rules.
    Gate gate = tree ? gate_options.load(Checkout{tree->commit(), tree->root()}) : gate_options.load();
    result = measure_and_judge(context, request, measure, gate, tree, output.needs_full_detail());
    add_invocation(result, gate, "run", arguments);
  });
  return output.publish(std::move(result));
}

}  // namespace profgate::cli
