// Runs one command again and again, and gathers the evidence.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/counter/profile_maker.hpp"
#include "profgate/model/evidence.hpp"
#include "profgate/record/run_context.hpp"

namespace profgate {

enum class Tool { automatic, count, gprof, gcov, callgrind, perf };
/// As in --tool and Profile::tool.
[[nodiscard]] std::string_view name_of(Tool tool);
[[nodiscard]] Tool parse_tool(std::string_view name);

/// What the runs of one workload have shown that holds for as long as its files stay the same. Time does not.
struct KnownRuns {
  std::map<Tool, std::vector<Evidence>> exact;
  std::optional<bool> loops_for_set_time;
};
/// For one build, by workload.
using RunMemory = std::map<std::string, KnownRuns>;

/// A command to measure.
struct Subject {
  std::string label;  ///< Names it in messages: "the baseline command". Each side has its own.
  ProcessRequest process;
  Tool tool = Tool::automatic;
  std::vector<std::string> executables;  ///< For gmon files; when empty, they are discovered.
  std::string only;  ///< If set, only the processes of this executable count: a file name, or a path.
  /// For evidence that is judged between runs: a raw run cannot be added to normalised ones.
  bool normalise_runs = false;
  RunMemory* memory = nullptr;  ///< If set, it spares the runs that an earlier comparison made.
  std::string source;           ///< For its Evidence.
  Provenance provenance;        ///< The same. Unless it is marked as recorded, measuring fills it in.
};

/// Every method throws if the command fails, or writes no profile where one is due.
class Recorder {
 public:
  Recorder(RunContext& context, Subject subject);

  /// Runs the command as it is. Adds its CPU time and peak memory, and what its instrumentation wrote.
  void time_run();
  /// Runs it under the built-in counter or callgrind, and returns the profile for add_exact_run(). Call after
  /// time_run(). Throws if callgrind takes longer than a limit above 0.
  [[nodiscard]] Evidence exact_run(Tool tool, Launcher& launcher, double callgrind_limit_seconds);
  void add_exact_run(Tool tool, Evidence run);
  /// Adds the next such run from the subject's memory. False if that has no more.
  bool recall_exact_run(Tool tool);
  /// Takes a run. Throws CommandFailed unless exact_run() may overlap another Recorder's.
  void require_no_side_effects() const;
  /// Runs it under perf, and adds only the profile. Call after time_run().
  void sample_run();
  /// Drops that tool's profile.
  void forget(Tool tool);
  /// Whether the command does far less work when its clocks run fast. Call after time_run(); it may take
  /// several more.
  [[nodiscard]] bool loops_for_set_time();

  // For a command whose benchmarks are measured one by one.
  /// The request for a run. Also empties the folder that the instrumentation writes to.
  [[nodiscard]] ProcessRequest prepare_run(std::vector<std::string> profiler = {}) const {
    return prepare_run_in(output_, std::move(profiler));
  }
  /// Makes a scratch folder that the other side does not use. Its path is as long as the other side's.
  [[nodiscard]] std::filesystem::path own_folder(std::string_view purpose) const;
  void note_program(const std::string& executable) { programs_.insert(executable); }
  /// Adds the profile's objects to code_files(), and its source files to source_files().
  void note_code(const Profile& profile);

  [[nodiscard]] const Subject& subject() const { return subject_; }
  [[nodiscard]] Evidence& evidence() { return evidence_; }
  [[nodiscard]] const Evidence& evidence() const { return evidence_; }
  [[nodiscard]] std::size_t runs_of(Tool tool) const;
  [[nodiscard]] bool is_instrumented() const { return runs_of(Tool::gcov) + runs_of(Tool::gprof) > 0; }
  /// The executables, libraries and .gcda paths that the profiles came from.
  [[nodiscard]] const std::set<std::string>& code_files() const { return code_files_; }
  /// The source files of the functions that ran.
  [[nodiscard]] std::set<std::string> source_files() const;
  /// The executables that were seen in the timed runs. One that runs for a moment may be missing.
  [[nodiscard]] const std::set<std::string>& programs() const { return programs_; }
  /// Notes that the counter could not turn address randomisation off.
  void note_randomised() { randomised_ = true; }
  /// Warns if that may be why the profile's counts differ from run to run.
  void explain_varying_counts(const Profile& profile);
  /// Adds the warning unless it is already there.
  void warn(std::string warning);

 private:
  [[nodiscard]] ProcessRequest prepare_run_in(const std::filesystem::path& output,
                                              std::vector<std::string> profiler = {}) const;
  [[nodiscard]] Evidence count_run();
  [[nodiscard]] Evidence callgrind_run(Launcher& launcher, double limit_seconds) const;
  void add_profiler_run(Evidence run);
  /// Null without a memory.
  [[nodiscard]] KnownRuns* known_runs() const;
  [[nodiscard]] bool works_less_by_fast_clock() const;
  ProcessUsage run_natively();
  void restrict_to_program(ProcessUsage& usage, const ElapsedParts& elapsed);
  void check_processes(Evidence& run);
  /// The result of `perf script` for a new run.
  ProcessResult run_under_perf();
  [[nodiscard]] bool collects(Tool tool) const;
  [[nodiscard]] bool read_direct_gmon(Evidence& run);
  void require_profiles(const Evidence& run) const;
  void add_run(Evidence run);

  RunContext* context_;
  Subject subject_;
  std::filesystem::path output_;  ///< The same for both sides, so that their environments are.
  Evidence evidence_;
  std::set<std::string> code_files_;
  std::set<std::string> noted_sources_;
  std::set<std::string> programs_;
  std::set<std::string> threaded_programs_;
  Descriptor scratch_;  ///< Gives the scratch folder a second name, in /proc.
  /// For `only`, or as the command is not itself the one program that writes gmon files.
  bool traced_ = false;
  bool outlived_ = false;         ///< Some of its processes go on after the first has ended.
  bool writes_profiles_ = false;  ///< It was built with --coverage or -pg, whether or not that data is used.
  bool randomised_ = false;
  double native_seconds_ = 0;  ///< What the last timed run took by the clock.
  counter::ProfileMaker profile_maker_;
};

}  // namespace profgate
