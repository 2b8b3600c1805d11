// profgate history backfill: measures past commits into a store.
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/destinations.hpp"
#include "cli/measuring.hpp"
#include "cli/progress.hpp"
#include "profgate/history/labels.hpp"
#include "profgate/record/commit_range.hpp"
#include "profgate/record/incremental_build.hpp"
#include "profgate/record/measure.hpp"
#include "profgate/record/provenance.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/timer.hpp"

namespace profgate::cli {
namespace {

struct Backfill {
  std::string store;
  RunLabel label;   ///< What all its runs share.
  Subject subject;  ///< As it would run in the working tree.
  MeasurePlan plan;
  std::size_t runs = default_recorded_runs;
  double budget_seconds = 0;  ///< 0 for none.
};

/// Exists while a commit's benchmarks are being added, so that a kill does not leave it half filled for good.
std::filesystem::path unfinished_mark(const Backfill& backfill, const std::string& commit) {
  return std::filesystem::path(backfill.store) / (".backfill-" + commit);
}

/// Whether the backfill would add a run like this one.
bool is_of_backfill(const Backfill& backfill, const StoredRun& run) {
  const std::string& name = backfill.plan.name;
  const std::string& workload = run.label.workload;
  if (workload == (name.empty() ? default_workload : name)) {
    return true;
  }
  if (!name.empty() && !workload.starts_with(name + "/")) {
    return false;
  }
  // Only its command tells a benchmark of this suite from that of another.
  const Provenance provenance = load_stored_run(run).provenance;
  const auto shard_of = [](const Shard& shard) { return std::pair(shard.index, shard.count); };
  return !provenance.harness.empty() && provenance.command == backfill.subject.process.words &&
         shard_of(provenance.shard) == shard_of(backfill.plan.shard);
}

std::vector<DatedCommit> unfilled(const Backfill& backfill, std::vector<DatedCommit> commits) {
  const StoreListing listing =
      std::filesystem::exists(backfill.store) ? list_store(backfill.store) : StoreListing();
  const std::string machine =
      backfill.label.machine.empty() ? provenance_of(backfill.subject).cpu : backfill.label.machine;
  std::map<std::string, std::vector<const StoredRun*>> by_commit;
  for (const StoredRun& run : listing.runs) {
    if (run.label.machine == machine) {
      by_commit[run.label.commit].push_back(&run);
    }
  }
  std::erase_if(commits, [&](const DatedCommit& commit) {
    return !std::filesystem::exists(unfinished_mark(backfill, commit.hash)) &&
           std::ranges::any_of(by_commit[commit.hash],
                               [&](const StoredRun* run) { return is_of_backfill(backfill, *run); });
  });
  return commits;
}

std::vector<Evidence> record_commit(RunContext& context, const Backfill& backfill, const CommitTree& tree) {
  MeasurePlan plan = backfill.plan;
  plan.check_first_runs = [&](std::span<Recorder> sides) {
    tree.check_runs(sides.front(), backfill.subject.process, sides.front());
  };
  try {
    return record_workloads(context, tree.counterpart(backfill.subject, backfill.subject.label), plan,
                            backfill.runs);
  } catch (const CommandFailed& failure) {
    tree.throw_explained(failure, backfill.subject.process);
  }
}

void store_commit(RunContext& context, const Backfill& backfill, const DatedCommit& commit,
                  std::vector<Evidence> workloads) {
  RunLabel given = backfill.label;
  given.commit = commit.hash;
  given.date = commit.date;
  auto labels = complete_labels(workloads, given);
  if (workloads.size() > 1) {
    write_file(unfinished_mark(backfill, commit.hash), "");
  }
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    for (const std::string& warning : workloads[i].warnings) {
      context.note("warning: " + warning);
    }
    add_to_store(backfill.store, std::move(workloads[i]), std::move(labels[i]));
  }
  std::filesystem::remove(unfinished_mark(backfill, commit.hash));
}

/// Returns a line that sums up.
std::string fill(RunContext& context, const Backfill& backfill, const std::vector<DatedCommit>& range) {
  const Timer timer;
  const auto commits = unfilled(backfill, range);
  IncrementalBuild build(context, backfill.label.build);
  std::size_t added = 0;
  std::size_t tried = 0;
  std::exception_ptr last_failure;
  for (const DatedCommit& commit : commits) {
    if (added > 0 && backfill.budget_seconds > 0 && timer.seconds() > backfill.budget_seconds) {
      break;
    }
    const std::string title = fmt::format("{}/{} {} {}", ++tried, commits.size(), commit.hash.substr(0, 12),
                                          excerpt(build.tree().repository().subject_of(commit.hash)));
    try {
      build.build(commit.hash);
      store_commit(context, backfill, commit, record_commit(context, backfill, build.tree()));
    } catch (const Error& error) {
      throw_if_interrupted();
      last_failure = std::current_exception();
      context.note(fmt::format("{}: passed over, as {}", title, error.what()));
      continue;
    }
    ++added;
    context.note(title + ": added");
  }
  if (added == 0 && commits.size() == range.size()) {
    std::rethrow_exception(last_failure);
  }
  return fmt::format(
      "{} added, {} already stored, {} passed over{}\n", count_of(static_cast<double>(added), "commit"),
      range.size() - commits.size(), tried - added,
      tried < commits.size()
          ? fmt::format("; the budget is spent, so run this again for the other {}", commits.size() - tried)
          : "");
}

}  // namespace

int history_backfill(const Arguments& arguments) {
  Options options(
      std::string(backfill_usage),
      "Builds, measures and stores past commits, in a checkout of its own. RANGE is A..B, DATE..B, or B "
      "with all its\nhistory; it follows first parents. Commits that the store has are left out, so it "
      "resumes where it stopped.");
  Backfill backfill;
  std::size_t step = 1;
  std::string budget;
  std::string name;
  std::vector<std::string> command;
  std::vector<std::string> executables;
  options.value("store", "DIR", "the folder that holds the history", backfill.store)
      .value("build", "COMMAND", "the shell command line that builds a checkout", backfill.label.build)
      .number("step", "N", "measure only every Nth commit, and the newest", step)
      .value("budget", "TIME", "start no further commit after this long, such as 30m", budget)
      .value("name", "WORKLOAD", "the workload's name", name)
      .value("machine", "NAME", "the kind of machine (default: the processor's name)", backfill.label.machine)
      .number("runs", "N", "how often to run the command at each commit (default 5)", backfill.runs)
      .list("exe", "FILE", "a program built with -pg; seldom needed", executables)
      .command_line(command);
  MeasureOptions measure(options);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const std::string range = options.operands(1, 1).front();
  if (backfill.store.empty() || trim(backfill.label.build).empty() || command.empty()) {
    throw Error("backfill needs --store, --build and a command after '--'",
                "for example: profgate history backfill v1.0..main --store history --build make -- ./bench");
  }
  if (step == 0 || backfill.runs == 0) {
    throw Error(fmt::format("--{} must be at least 1", step == 0 ? "step" : "runs"));
  }
  require_writable(backfill.store + "/run");
  backfill.budget_seconds = budget.empty() ? 0 : parse_duration("budget", budget);
  backfill.plan = measure.plan(name);
  backfill.subject = measure.subject("the command", command);
  backfill.subject.executables = executables;
  std::string summary;
  with_run_context([&](RunContext& context) {
    const record::Repository repository(std::filesystem::current_path());
    if (repository.is_shallow()) {
      print_note(
          "warning: this clone is shallow, so it may lack commits of the range; 'git fetch --unshallow' gets "
          "them");
    }
    summary = fill(context, backfill, commits_in_range(repository, range, step));
  });
  print(summary);
  return exit_pass;
}

}  // namespace profgate::cli
