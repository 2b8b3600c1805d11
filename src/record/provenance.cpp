#include "profgate/record/provenance.hpp"

#include <fstream>
#include <map>

#include "profgate/symbols/executable.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

// model name	: AMD EPYC 7763 64-Core Processor
std::string cpu_model() {
  std::map<std::string, std::string> fields;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    if (const auto colon = line.find(':'); colon != std::string::npos) {
      fields.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
  }
  // 64-bit Arm gives numbers in place of a name.
  return fields.contains("CPU part") ? "Arm " + fields["CPU implementer"] + " part " + fields["CPU part"]
                                     : fields["model name"];
}

/// Empty for a script, and for a program that does not say.
std::string compiler_of(const std::string& program) {
  try {
    return looks_executable(program) ? read_executable(program).compiler : "";
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

bool has_uncommitted_edits(const std::string& folder) {
  return !capture_output(
              {"git", "--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain",
               "--untracked-files=no", "--", ":/", ":(top,exclude)*.profgate.yml", ":(top,exclude)*Z-*.run"},
              folder)
              .value_or("")
              .empty();
}

Provenance provenance_of(const Subject& subject) {
  const std::string& folder = subject.process.folder;
  const auto root = capture_output({"git", "rev-parse", "--show-toplevel"}, folder);
  return {.commit =
              root ? capture_output({"git", "rev-parse", "--verify", "--quiet", "HEAD"}, folder).value_or("")
                   : "",
          .compiler = compiler_of(find_program(subject.process.words.front(), folder)),
          .cpu = cpu_model(),
          .command = subject.process.words,
          .source_root = root.value_or(""),
          .recorded_at = current_moment(),
          .recorded = true,
          .uncommitted = root && has_uncommitted_edits(folder)};
}

}  // namespace profgate
