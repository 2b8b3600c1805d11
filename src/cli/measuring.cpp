#include "cli/measuring.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <array>

#include "cli/console.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

bool input_is_a_file() {
  struct stat status{};
  return ::fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

MeasureOptions::MeasureOptions(Options& options) {
  options.value("tool", "TOOL", "auto (default), count, gprof, gcov, callgrind or perf", tool_)
      .value("timeout", "TIME", "give up if one run takes longer, such as 30s or 5m", timeout_)
      .value("only", "PROGRAM", "judge only the processes of this executable, by its name or path", only_)
      .parsed("shard", "K/N", "measure only the Kth of N parts of the benchmarks or tests",
              [this](const std::string& text) { shard_ = parse_shard(text); })
      .flag("whole", "measure the command as one workload, even if it holds benchmarks or tests", whole_);
}

MeasurePlan MeasureOptions::plan(std::string name) const { return {std::move(name), shard_, whole_}; }

Subject MeasureOptions::subject(std::string label, std::vector<std::string> words) const {
  Subject subject{.label = std::move(label), .tool = parse_tool(tool_), .only = only_};
  subject.process.words = std::move(words);
  subject.process.timeout_seconds = timeout_.empty() ? 0 : parse_duration("timeout", timeout_);
  if (input_is_a_file()) {
    subject.process.input = "/proc/self/fd/0";  // Opened anew, so that every run reads it from the start.
  }
  return subject;
}

double parse_duration(std::string_view option, std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}};
  for (const auto& [suffix, seconds] : units) {
    const auto number = text.ends_with(suffix)
                            ? parse_double(trim(text.substr(0, text.size() - suffix.size())))
                            : std::nullopt;
    if (number && *number > 0 && *number < 1e9) {
      return *number * seconds;
    }
  }
  throw Error(fmt::format("--{} needs a time above zero, not {}", option, excerpt(text)),
              "write it as 500ms, 60s, 5m or 1h");
}

void write_snapshot(const std::string& path, std::span<const Evidence> workloads) {
  if (workloads.empty()) {
    print_note(fmt::format("warning: this shard holds no workload, so {} is not written", path));
  } else if (path == "-") {
    print(encode_workloads(workloads));
  } else {
    write_file(path, encode_workloads(workloads));
  }
}

Result describe_measured(const MeasuredSides& measured, DescribeOptions options, double budget_seconds) {
  options.shard = measured.shard;
  Result result = describe(measured.judgement, options);
  if (measured.runs_at_budget) {
    result.warnings.push_back(out_of_budget_warning(budget_seconds, *measured.runs_at_budget));
  }
  return result;
}

}  // namespace profgate::cli
