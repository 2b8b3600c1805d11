// Google Benchmark: its own flags list and select the benchmarks, and its JSON report gives errors and manual
// time. The agent sets the iterations, which no flag does before version 1.8, nor for each benchmark apart.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <utility>

#include "harness/framework.hpp"
#include "profgate/util/command.hpp"
#include "profgate/util/text.hpp"

namespace profgate::harness {
namespace {

/// The fields of one object of the report.
using ReportRow = std::map<std::string, std::string, std::less<>>;
/// The rows of one benchmark: its repetitions, then their aggregates.
using ReportRows = std::vector<ReportRow>;

std::string field_of(const ReportRow& row, std::string_view key) {
  const auto found = row.find(key);
  return found == row.end() ? "" : found->second;
}

/// 0 for what no count or time can be.
double number_of(const ReportRow& row, std::string_view key) {
  const double number = parse_double(field_of(row, key)).value_or(0);
  return number > 0 && number < 0x1p63 ? number : 0;
}

double seconds_in(const ReportRow& row, std::string_view key) {
  static const std::map<std::string, double> units{{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto unit = units.find(field_of(row, "time_unit"));
  return unit == units.end() ? 0 : number_of(row, key) * unit->second;
}

// Read by lines, since it may hold NaN, and a crash cuts it short:
//     {
//       "family_index": 0,
//       "run_name": "BM_Sort/8",
//     },
std::vector<ReportRows> read_report(const std::string& path) {
  std::vector<ReportRows> benchmarks;
  std::ifstream file(path);
  ReportRow row;
  for (std::string text; std::getline(file, text);) {
    std::string_view line = trim(text);
    line.remove_suffix(line.ends_with(',') ? 1 : 0);
    if (const auto colon = line.find("\": "); colon != std::string::npos && colon > 0) {
      const auto value = line.substr(colon + 3);
      row.emplace(line.substr(1, colon - 1),
                  value.starts_with('"') ? value.substr(1, value.size() - 2) : value);
    } else if (line == "{") {
      row.clear();
    } else if (line == "}" && row.contains("real_time")) {
      const auto is_same = [&](std::string_view key) {
        return field_of(benchmarks.back().front(), key) == field_of(row, key);
      };
      if (benchmarks.empty() || !is_same("family_index") || !is_same("per_family_instance_index")) {
        benchmarks.emplace_back();
      }
      benchmarks.back().push_back(std::exchange(row, {}));
    }
  }
  return benchmarks;
}

/// The N of "/key:N" in a benchmark's name; 0 if it has none.
std::uint64_t setting_in(std::string_view name, std::string_view key) {
  const auto place = name.rfind(key);
  return place == std::string::npos
             ? 0
             : parse_u64(split(name.substr(place + key.size()), '/').front()).value_or(0);
}

bool warms_up(const Benchmark& benchmark) {
  return !benchmark.own_iterations && setting_in(benchmark.name, "/repeats:") != 1;
}

std::string filter_for(const std::set<std::string_view>& names) {
  std::string pattern;
  for (const std::string_view name : names) {
    pattern += pattern.empty() ? "" : "|";
    for (const char c : name) {
      pattern.append(contains(".[\\()*+?{|^$", {&c, 1}) ? 1 : 0, '\\') += c;
    }
  }
  return fmt::format("--benchmark_filter=^({})$", pattern);
}

std::vector<std::string> listed_lines(const Command& command, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--benchmark_list_tests=true", "--benchmark_format=console",
                                     "--benchmark_out=" + report_path(command)});
  ProcessRequest request = with_arguments(command, arguments).process;
  request.capture = true;
  const ProcessResult result = run_process(request);
  if (!result.succeeded()) {
    throw CommandFailed(
        fmt::format("{} {} when asked to list its benchmarks", command.label, result.describe_ending()), "",
        result.output + result.log);
  }
  const auto lines = split(result.output, '\n');
  return {lines.begin(), lines.end()};
}

bool is_surely_a_name(std::string_view line) {
  return line.empty() || (line.starts_with("BM_") && !contains(line, ": "));
}

std::optional<std::vector<Benchmark>> list_google_benchmarks(const Command& command,
                                                             const Runner& /*runner*/) {
  bool all_have_iterations = false;
  for (const std::string& word : command.process.words) {
    all_have_iterations =
        word.starts_with("--benchmark_min_time=") ? word.ends_with('x') : all_have_iterations;
  }
  const auto lines = listed_lines(command, {});
  // A main() of the user's own may print other lines around the list. They are all that it prints for a
  // filter that matches nothing, and only their figures may differ.
  const auto without_digits = [](std::string line) {
    std::erase_if(line, is_digit);
    return line;
  };
  std::set<std::string> others;
  if (!std::ranges::all_of(lines, is_surely_a_name)) {  // Starting the program may take long.
    std::ranges::transform(listed_lines(command, {"--benchmark_filter=^$"}),
                           std::inserter(others, others.end()), without_digits);
  }
  std::vector<Benchmark> benchmarks;
  for (const std::string& line : lines) {
    if (!line.empty() && (!others.contains(without_digits(line)) || without_digits(line).empty())) {
      benchmarks.push_back(
          {.name = line, .own_iterations = all_have_iterations || setting_in(line, "/iterations:") > 0});
    }
  }
  return benchmarks;
}

/// The benchmarks that one process runs: those ordered, and any others of the same names.
class GoogleRun {
 public:
  explicit GoogleRun(const RunRequest& request)
      : request_(request), report_path_(report_path(request.command)) {
    std::map<std::size_t, std::uint64_t> iterations;
    for (const Order& order : request.orders) {
      names_.insert(request.benchmarks[order.benchmark].name);
      iterations[order.benchmark] = order.iterations;
    }
    for (std::size_t index = 0; index < request.benchmarks.size(); ++index) {
      if (const Benchmark& benchmark = request.benchmarks[index]; names_.contains(benchmark.name)) {
        members_.push_back(index);
        plan_.push_back({.wanted = iterations.contains(index), .warms_up = warms_up(benchmark)});
        plan_.back().asked_iterations =
            benchmark.own_iterations || !plan_.back().wanted ? 0 : iterations[index];
      }
    }
  }

  /// Nothing, with the obstacle set, if the agent could not do its work.
  std::optional<std::vector<Timing>> run_steered() {
    const bool repeats = std::ranges::any_of(plan_, &preload::Entry::warms_up);
    const AgentRun run = run_with_agent(command_with(repeats ? 2 : 1), preload::Framework::google_benchmark,
                                        plan_, request_.runner);
    check(run.process);
    if (run.entries.size() != members_.size()) {
      request_.obstacle = run.attached ? "it is stripped" : "it is stripped, or linked with `-static`";
      return std::nullopt;
    }
    std::vector<Timing> timings;
    for (const Order& order : request_.orders) {
      const std::size_t number = number_of_order(order);
      Timing& timing = timings.emplace_back(run.timing_of(number));
      if (is_skipped(number)) {
        timing.iterations = 0;
      } else if (!is_sound(run.entries[number])) {
        request_.obstacle = "its timer was not found";
        return std::nullopt;
      } else if (is_manual(order)) {
        timing.manual_seconds = manual_seconds(number, run.entries[number]);
      }
    }
    return timings;
  }

  /// As the library itself runs and times them.
  std::vector<Timing> run_freely() {
    Command command = command_with(1);
    if (!request_.benchmarks[members_.front()].own_iterations) {
      command.process.words.emplace_back("--benchmark_min_time=0.01");
    }
    check(request_.runner(command.process));
    std::vector<Timing> timings;
    for (const Order& order : request_.orders) {
      const ReportRow& row = report_[number_of_order(order)].front();
      const double iterations = is_skipped(number_of_order(order)) ? 0 : number_of(row, "iterations");
      const double seconds =
          seconds_in(row, is_manual(order) || contains(field_of(row, "run_name"), "/real_time") ? "real_time"
                                                                                                : "cpu_time");
      timings.push_back(
          {.iterations = static_cast<std::uint64_t>(iterations), .cpu_seconds = seconds * iterations});
    }
    return timings;
  }

 private:
  [[nodiscard]] Command command_with(int repetitions) const {
    Command command = with_arguments(
        request_.command,
        {filter_for(names_), fmt::format("--benchmark_repetitions={}", repetitions),
         "--benchmark_out=" + report_path_, "--benchmark_out_format=json",
         "--benchmark_report_aggregates_only=false", "--benchmark_enable_random_interleaving=false"},
        {"--benchmark_dry_run", "--benchmark_min_warmup_time", "--benchmark_perf_counters",
         "--benchmark_list_tests"});
    command.process.environment.insert(
        command.process.environment.end(),
        {"BENCHMARK_DRY_RUN", "BENCHMARK_MIN_WARMUP_TIME", "BENCHMARK_PERF_COUNTERS"});
    return command;
  }

  [[nodiscard]] std::string name_of(std::size_t number) const {
    return as_code(request_.benchmarks[members_[number]].name);
  }

  /// Reads the report, and throws unless it has every benchmark and no error.
  void check(const ProcessResult& result) {
    const std::string& label = request_.command.label;
    report_ = read_report(report_path_);
    for (std::size_t number = 0; number < std::min(report_.size(), members_.size()); ++number) {
      for (const ReportRow& row : report_[number]) {
        if (field_of(row, "error_occurred") == "true") {
          throw CommandFailed(fmt::format("{} reported an error in the benchmark {}: {}", label,
                                          name_of(number), printable(field_of(row, "error_message"))),
                              "mend it, or leave it out with --benchmark_filter", "");
        }
      }
    }
    // What it printed has figures for the pretended iterations, which would only mislead.
    std::string log;
    for (const auto line : split(result.log, '\n')) {
      if (std::ranges::none_of(names_, [&](std::string_view name) { return line.starts_with(name); })) {
        log.append(line) += '\n';
      }
    }
    if (!result.succeeded()) {
      const CommandFailed failure(label, result);
      throw CommandFailed(report_.size() < members_.size()
                              ? fmt::format("{} in the benchmark {}", failure.what(), name_of(report_.size()))
                              : failure.what(),
                          failure.cure(), log);
    }
    if (report_.size() != members_.size()) {
      throw CommandFailed(
          fmt::format("{} was asked for {} benchmarks, and reported {}", label, members_.size(),
                      report_.size()),
          "let its main() pass the arguments to benchmark::Initialize, and call "
          "benchmark::RunSpecifiedBenchmarks once, with no file reporter or filter of its own; "
          "if it is no benchmark program, add --whole",
          log);
    }
  }

  [[nodiscard]] std::size_t number_of_order(const Order& order) const {
    return static_cast<std::size_t>(std::ranges::find(members_, order.benchmark) - members_.begin());
  }

  [[nodiscard]] bool is_skipped(std::size_t number) const {
    return std::ranges::any_of(report_[number],
                               [](const ReportRow& row) { return field_of(row, "skipped") == "true"; });
  }

  [[nodiscard]] bool is_manual(const Order& order) const {
    return contains(request_.benchmarks[order.benchmark].name, "/manual_time");
  }

  /// The report divides it by the pretended iterations.
  [[nodiscard]] double manual_seconds(std::size_t number, const preload::Entry& entry) const {
    const ReportRows& rows = report_[number];
    const auto threads = static_cast<double>(entry.parts);
    const double scale = static_cast<double>(preload::pretended_iterations) * threads;
    if (field_of(rows.front(), "run_type") != "aggregate") {
      // A benchmark that waits for a processor reports that time too, if it reads a clock.
      const double reported =
          seconds_in(rows[entry.warms_up && rows.size() > 1 ? 1 : 0], "real_time") * scale;
      const auto wall = static_cast<double>(entry.wall);
      return reported * 1e9 > wall
                 ? reported
                 : reported * std::min(1.0, static_cast<double>(entry.cpu + entry.blocked) / wall);
    }
    // Only the mean is there, of the measured run and of others that made one iteration each.
    const double runs = number_of(rows.front(), "repetitions");
    const auto measured = static_cast<double>(entry.iterations);
    return seconds_in(rows.front(), "real_time") * scale * runs * measured /
           (measured + (runs - 1) * threads);
  }

  const RunRequest& request_;
  std::string report_path_;
  std::set<std::string_view> names_;
  std::vector<std::size_t> members_;  ///< Indexes into the list of benchmarks.
  std::vector<preload::Entry> plan_;
  std::vector<ReportRows> report_;
};

std::vector<Timing> run_google_benchmarks(const RunRequest& request) {
  auto timings = request.obstacle.empty() ? GoogleRun(request).run_steered() : std::nullopt;
  return timings ? std::move(*timings) : GoogleRun(request).run_freely();
}

}  // namespace

Framework google_benchmark_framework() {
  return {.name = google_benchmark_name,
          .signs = {"_ZN9benchmark5State16StartKeepRunningEv", "_ZN9benchmark22RunSpecifiedBenchmarks",
                    "libbenchmark_main.so", "[--benchmark_list_tests={true|false}]"},
          .list = list_google_benchmarks,
          .run = run_google_benchmarks,
          // Few enough that the two sides' runs are close in time, and that the filter stays short.
          .timed_at_once = 25,
          .counted_at_once = 100};
}

}  // namespace profgate::harness
