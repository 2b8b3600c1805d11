// profgate record: a command, or any profile, into a snapshot.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/destinations.hpp"
#include "cli/measuring.hpp"
#include "cli/progress.hpp"
#include "cli/read_options.hpp"
#include "profgate/model/combine.hpp"
#include "profgate/readers/load.hpp"

namespace profgate::cli {
namespace {

void print_evidence_warnings(const Evidence& evidence) {
  print_warnings(evidence.warnings);
  for (const Profile& profile : evidence.profiles) {
    print_warnings(profile.warnings);
    for (const Defect& defect : profile.defects) {
      print_note(
          fmt::format("warning: compare will refuse this snapshot: {}; {}", defect.cause, defect.cure));
    }
  }
}

}  // namespace

int record_command(const Arguments& arguments) {
  Options options(
      "record --output FILE [OPTIONS] -- COMMAND...\nrecord --output FILE --from PROFILE [OPTIONS]",
      "Profiles a command, or converts a profile, into one self-contained snapshot.");
  std::string output;
  std::string from;
  std::string name;
  std::string commit;
  std::size_t runs = default_recorded_runs;
  ReadOptions read;
  std::vector<std::string> command;
  options.value("output,o", "FILE", "the snapshot to write", output)
      .number("runs", "N", "how often to run the command (default 5)", runs);
  MeasureOptions measure(options);
  options.value("from", "PROFILE", "convert this file or folder, and run nothing", from)
      .list("notes", "DIR", "with --from, where to look for .gcno files; may be repeated", read.notes_folders)
      .value("name", "WORKLOAD", "the workload's name", name)
      .value("commit", "ID", "the commit that was measured (default for a command: HEAD)", commit)
      .command_line(command);
  add_read_options(options, read);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  options.operands(0, 0);
  if (output.empty() || command.empty() == from.empty()) {
    throw Error(output.empty() ? "--output is required" : "give either a command after '--', or --from",
                "for example: profgate record --output app.snapshot -- ./app input.txt");
  }
  if (runs == 0) {
    throw Error("--runs must be at least 1");
  }
  require_writable(output);
  Subject subject = measure.subject("the command", command);
  subject.executables = read.executables;

  std::vector<Evidence> workloads;
  if (from.empty()) {
    with_run_context([&](RunContext& context) {
      workloads = record_workloads(context, subject, measure.plan(name), runs);
    });
  } else {
    workloads = load_workloads(from, read);
  }
  const bool is_renamed = !from.empty() && !name.empty();
  const bool keeps_own_names = is_suite(workloads);
  for (Evidence& evidence : workloads) {
    Provenance& provenance = evidence.provenance;
    if (is_renamed) {
      provenance.workload = keeps_own_names ? name + "/" + provenance.workload : name;
    }
    provenance.commit = commit.empty() ? provenance.commit : commit;
    print_evidence_warnings(evidence);
  }
  write_snapshot(output, workloads);
  return exit_pass;
}

}  // namespace profgate::cli
