// {"context": {"date": "2026-03-14T02:00:00+01:00", "executable": "./bench", "num_cpus": 4, ...},
//  "benchmarks": [{"name": "BM_sort/8", "run_type": "iteration", "iterations": 94877, "real_time": 29.3,
//                  "cpu_time": 29.1, "time_unit": "ns"}, {"name": "BM_sort/8_mean", ...}]}
#include "readers/benchmark/google_benchmark.hpp"

#include <boost/json.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
#include "readers/json_members.hpp"

namespace profgate::readers {
namespace google_benchmark {
namespace {

namespace json = boost::json;

/// The library prints NaN, Infinity, nan and inf as they are, which is not JSON.
std::string with_null_for_non_numbers(std::string_view text) {
  std::string cleaned;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size();) {
    std::size_t length = in_string && text[i] == '\\' ? 2 : 1;
    in_string = in_string != (text[i] == '"');
    if (!in_string && (text[i] == '-' || is_identifier_part(text[i]))) {
      length = std::min(text.find_first_of(",]} \t\r\n\"", i), text.size()) - i;
      const std::string word = lower_case(text.substr(i + (text[i] == '-' ? 1 : 0), 3));
      if (word == "nan" || word == "inf") {
        cleaned += "null";
        i += length;
        continue;
      }
    }
    cleaned += text.substr(i, length);
    i += length;
  }
  return cleaned;
}

/// Only a number that could be a time or a count.
std::optional<double> amount(const JsonMembers& members, std::string_view key) {
  constexpr double most = 1e18;
  const double value = members.number(key).value_or(-1);
  return value >= 0 && value <= most ? std::optional(value) : std::nullopt;
}

/// Before version 1.5.1 it has no time zone, and may be "2015/03/17-18:40:25" or "03/17/15 18:40:25".
std::int64_t read_date(std::string_view written) {
  std::string date(written);
  if (date.size() > 10 && date[4] == '/') {
    date[4] = date[7] = '-';
    date[10] = ' ';
  } else if (date.size() > 8 && date[2] == '/' && date[8] == ' ') {
    date =
        fmt::format("20{}-{}-{}{}", date.substr(6, 2), date.substr(0, 2), date.substr(3, 2), date.substr(8));
  }
  return parse_moment(date).value_or(0);
}

/// The file does not name the CPU, and its clock rate changes from run to run. Caches tell models apart.
std::string describe_cpu(const JsonMembers& context) {
  constexpr double largest_first_cache = 1 << 20;
  const json::array* caches = context.array("caches");
  if (!caches || caches->empty()) {
    return {};
  }
  std::string text = fmt::format("{} CPUs, caches", amount(context, "num_cpus").value_or(0));
  for (const json::value& cache : *caches) {
    const double size = amount(JsonMembers(cache), "size").value_or(0);
    // Up to version 1.5.0, 32 KiB was written as 32000 or 32000000.
    if (text.ends_with("caches") && (std::fmod(size, 1024) != 0 || size > largest_first_cache)) {
      return {};
    }
    text += fmt::format(" {}K", size / 1024);
  }
  return text;
}

struct Entries {
  std::string name;
  std::uint64_t iterations = 1;
  std::vector<ProcessUsage> runs;
  std::map<std::string, ProcessUsage, std::less<>> aggregates;
  double repetitions = 0;
};

/// Run `index` of `count` that have this mean and standard deviation, and none of which is negative.
double rebuilt_run(double mean, double deviation, std::size_t index, std::size_t count) {
  const auto all = static_cast<double>(count);
  const std::size_t paired = count - count % 2;
  if (const double step = deviation * std::sqrt((all - 1) / static_cast<double>(paired)); step < mean) {
    return index < paired ? mean + (index % 2 == 0 ? step : -step) : mean;
  }
  return std::max(0.0, mean + deviation / std::sqrt(all) * (index == 0 ? all - 1 : -1));
}

class Reader {
 public:
  explicit Reader(const Input& file) : where_{.file = file.name()} {
    json::parse_options options;
    options.allow_invalid_utf8 = true;
    options.allow_trailing_commas = true;
    std::error_code error;
    const json::value document = json::parse(with_null_for_non_numbers(file.content()), error, {}, options);
    const JsonMembers top(document);
    const json::array* benchmarks = top.array("benchmarks");
    if (error || !benchmarks) {
      throw Error(where_,
                  "Google Benchmark's JSON is cut short or damaged: " +
                      (error ? error.message() : "it has no list of benchmarks"),
                  "check that the program did not crash, and write the file with --benchmark_out=FILE");
    }
    read_context(top.object("context"));
    for (const json::value& entry : *benchmarks) {
      read_entry(JsonMembers(entry));
    }
  }

  std::vector<Evidence> finish() && {
    if (all_.empty()) {
      throw Error(where_, "holds no benchmark that ran", "check --benchmark_filter");
    }
    std::vector<Evidence> workloads;
    for (Entries& entries : all_) {
      Evidence& evidence = workloads.emplace_back(Evidence{
          .source = std::string(where_.file), .usage = std::move(entries.runs), .provenance = context_});
      evidence.provenance.workload = entries.name;
      evidence.provenance.iterations = entries.iterations;
      if (evidence.usage.empty()) {
        rebuild_runs(entries, evidence);
      }
      if (was_overloaded_ && !contains(entries.name, "/real_time") &&
          !contains(entries.name, "/manual_time")) {
        std::ranges::for_each(evidence.usage, [](ProcessUsage& run) { run.elapsed_seconds = 0; });
        evidence.warnings.push_back(fmt::format(
            "{} was measured on an overloaded machine, so only its CPU time is used", as_code(where_.file)));
      }
    }
    return workloads;
  }

 private:
  void read_context(const JsonMembers& context) {
    context_ = {.cpu = describe_cpu(context),
                .recorded_at = read_date(context.text("date")),
                .harness = "Google Benchmark"};
    if (const auto program = base_name(context.text("executable")); !program.empty()) {
      context_.command = {std::string(program)};
    }
    // Real time then includes waiting for a processor, which was nine tenths of it with six programs to a
    // core.
    const json::array* loads = context.array("load_avg");
    was_overloaded_ = loads != nullptr && !loads->empty() && loads->front().is_number() &&
                      loads->front().to_number<double>() > amount(context, "num_cpus").value_or(HUGE_VAL);
  }

  /// The benchmark's name, and the aggregate's if it is one. Old versions say so only by a suffix.
  static std::pair<std::string_view, std::string_view> names_of(const JsonMembers& entry) {
    const std::string_view name = entry.text("name");
    if (entry.text("run_type") == "iteration") {
      return {name, ""};
    }
    if (const auto own = entry.text("run_name"); !own.empty() && name.starts_with(own) && name != own) {
      return {own, name.substr(own.size() + 1)};
    }
    constexpr std::array<std::string_view, 6> aggregates{"mean", "median", "stddev", "cv", "BigO", "RMS"};
    const auto mark = name.rfind('_');
    const auto suffix = mark == std::string_view::npos ? "" : name.substr(mark + 1);
    return entry.text("run_type") == "aggregate" || std::ranges::count(aggregates, suffix) > 0
               ? std::pair(name.substr(0, mark), suffix)
               : std::pair(name, std::string_view());
  }

  [[nodiscard]] ProcessUsage times_of(const JsonMembers& entry, std::string_view name) const {
    static const std::map<std::string_view, double> units{
        {"", 1e-9}, {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    const auto unit = units.find(entry.text("time_unit"));
    const auto cpu = amount(entry, "cpu_time");
    const auto real = amount(entry, "real_time");
    if (unit == units.end() || !cpu || !real) {
      throw Error(
          where_,
          fmt::format("the benchmark {} has no valid 'cpu_time', 'real_time' or 'time_unit'", excerpt(name)),
          "write the file again with --benchmark_out=FILE");
    }
    // The CPU time of a benchmark that times itself includes what it chose to leave out.
    return {.cpu_seconds = (contains(name, "/manual_time") ? *real : *cpu) * unit->second,
            .elapsed_seconds = *real * unit->second};
  }

  /// Two benchmarks may be registered under one name. The second becomes "NAME #2".
  Entries& entries_of(const JsonMembers& entry, std::string_view name) {
    auto& namesakes = places_[std::string(name)];
    const auto [place, is_new] = namesakes.try_emplace(
        {amount(entry, "family_index").value_or(0), amount(entry, "per_family_instance_index").value_or(0)},
        all_.size());
    if (is_new) {
      all_.push_back({.name = namesakes.size() == 1 ? std::string(name)
                                                    : fmt::format("{} #{}", name, namesakes.size())});
    }
    return all_[place->second];
  }

  void read_entry(const JsonMembers& entry) {
    const auto [name, aggregate] = names_of(entry);
    if (name.empty()) {
      throw Error(where_, "a benchmark has no name", "write the file again with --benchmark_out=FILE");
    }
    if (entry.is_true("error_occurred")) {
      throw Error(where_,
                  fmt::format("the benchmark {} reported an error: {}", excerpt(name),
                              excerpt(entry.text("error_message"))),
                  "mend it, or leave it out with --benchmark_filter");
    }
    if (entry.is_true("skipped")) {
      return;
    }
    if (aggregate.empty()) {
      Entries& entries = entries_of(entry, name);
      entries.runs.push_back(times_of(entry, name));
      entries.iterations = static_cast<std::uint64_t>(std::max(amount(entry, "iterations").value_or(1), 1.0));
    } else if (aggregate == "mean" || aggregate == "stddev") {
      Entries& entries = entries_of(entry, name);
      // A deviation of nothing at all can come out as the root of a negative number.
      if (aggregate == "mean" || (amount(entry, "cpu_time") && amount(entry, "real_time"))) {
        entries.aggregates[std::string(aggregate)] = times_of(entry, name);
      }
      entries.repetitions = amount(entry, "repetitions").value_or(0);
    }
  }

  /// The tests on noise need only the runs' number, mean and deviation.
  void rebuild_runs(const Entries& entries, Evidence& evidence) const {
    constexpr double most_runs = 100;
    const auto mean = entries.aggregates.find("mean");
    const auto deviation = entries.aggregates.find("stddev");
    if (mean == entries.aggregates.end()) {
      throw Error(where_, fmt::format("the benchmark {} has neither runs nor a mean", excerpt(entries.name)),
                  "write the file again with --benchmark_out=FILE");
    }
    if (deviation == entries.aggregates.end()) {
      evidence.usage = {mean->second};
      return;
    }
    evidence.usage.resize(static_cast<std::size_t>(std::clamp(entries.repetitions, 2.0, most_runs)));
    for (std::size_t run = 0; run < evidence.usage.size(); ++run) {
      for (const auto time : {&ProcessUsage::cpu_seconds, &ProcessUsage::elapsed_seconds}) {
        evidence.usage[run].*time =
            rebuilt_run(mean->second.*time, deviation->second.*time, run, evidence.usage.size());
      }
    }
    evidence.warnings.push_back(
        fmt::format("{} has only aggregates, so its runs are rebuilt from their mean and standard deviation",
                    as_code(where_.file)));
  }

  InputPosition where_;
  Provenance context_;
  bool was_overloaded_ = false;
  std::vector<Entries> all_;
  std::map<std::string, std::map<std::pair<double, double>, std::size_t>> places_;
};

}  // namespace
}  // namespace google_benchmark

bool is_google_benchmark(std::string_view content) {
  const auto head = trim(content.substr(0, std::size_t{1} << 17U));
  return head.starts_with('{') && ((contains(head, R"("context")") && contains(head, R"("num_cpus")")) ||
                                   (contains(head, R"("benchmarks")") && contains(head, R"("real_time")")));
}

std::vector<Evidence> read_google_benchmark(const Input& file) {
  return google_benchmark::Reader(file).finish();
}

}  // namespace profgate::readers
