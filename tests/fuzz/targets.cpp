// The table of targets, and those whose input is not a profile.
#include "fuzz/targets.hpp"

#include <fmt/core.h>
#include <protozero/exception.hpp>

#include <algorithm>
#include <iterator>

#include "fuzz/downstream.hpp"
#include "fuzz/fixtures.hpp"
#include "fuzz/profile_targets.hpp"
#include "fuzz/tool_targets.hpp"
#include "history/store/counts.hpp"
#include "history/store/delta.hpp"
#include "history/store/run_file.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/report/result_formats.hpp"
#include "profgate/report/trend_formats.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/gzip.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/text.hpp"
#include "readers/benchmark/google_benchmark.hpp"

namespace profgate::fuzz {
namespace {

Result judge_regression(const Policy& policy, const std::string& patch) {
  static const Evidence base = load_evidence("data/gprof-text/brief.txt");
  static const Evidence slower = load_evidence("data/gprof-text/brief-slower.txt");
  return judge_pair(base, slower, policy, patch);
}

void fuzz_name(std::string_view symbol) {
  const NameForms forms(symbol);
  static_cast<void>(forms.key());
  static_cast<void>(forms.spelled());
  static_cast<void>(short_name(symbol, 10 + symbol.size() % 70));
  static_cast<void>(is_profiler_overhead(symbol) || is_startup_stub(symbol));
  static_cast<void>(special_member(symbol));
  promise(symbol.starts_with(split_clone(symbol).original), "a clone's name starts with its original's");
}

Inputs name_seeds() {
  const Executable program = read_executable("data/gmon/cxx-clang/app");
  Inputs seeds;
  for (const CodeSymbol& function : program.functions.all()) {
    seeds.emplace_back(function.name);
    seeds.push_back(demangle(function.name) + " [clone .isra.0]");
  }
  return seeds;
}

void fuzz_rules(std::string_view yaml) {
  const std::string file = scratch_path("rules.yml");
  const Result result = judge_regression(parse_policy(yaml, file), "");
  check_result(result, stable_hash(yaml));
  const Waiver waiver{.function = "work", .up_to = 2, .reason = "a: 'reason'"};
  static_cast<void>(add_waivers(yaml, file, {&waiver, 1}));
}

/// A glob or a regex, then a name or a path.
void fuzz_pattern(std::string_view bytes) {
  const Inputs parts = parts_of(bytes, 2);
  const NameForms name(parts[1]);
  const NamePattern pattern({parts[0]});
  const auto keys = pattern.keys();
  promise(!pattern.matches(name) || keys.empty() || std::ranges::count(keys, name.key()) > 0,
          "the index of keys hides no match");
  static_cast<void>(NamePattern::exactly(parts[0]).matches(name));
  static_cast<void>(TextPattern::for_paths({parts[0]}).matches(parts[1]));
}

void fuzz_result(std::string_view json) {
  std::vector<Result> parts(2, read_result({"result.json", std::string(json)}));
  check_result(json.size() % 2 == 0 ? parts[0] : merge_results(parts), stable_hash(json));
}

/// A baseline, then a candidate.
void fuzz_google_benchmark(std::string_view bytes) {
  const Inputs parts = parts_of(bytes, 2);
  auto base = readers::read_google_benchmark({"base.json", parts[0]});
  check_evidence(base.front(), base.back(), stable_hash(bytes));
  auto workloads = pair_by_name(std::move(base), readers::read_google_benchmark({"new.json", parts[1]}));
  check_result(describe(judge(normalised(workloads), default_policy(), {}), {}), stable_hash(bytes));
}

Inputs google_benchmark_seeds() {
  const std::string base = content_of("data/google-benchmark/1.9-base.json");
  Inputs seeds;
  for (const std::string& other : contents_under("data/google-benchmark", ".json")) {
    if (!contains(other, "error_occurred")) {
      seeds.push_back(joined({base, other}));
    }
  }
  return seeds;
}

void fuzz_patch(std::string_view text) {
  check_result(judge_regression(default_policy(), std::string(text)), stable_hash(text));
}

void fuzz_csv(std::string_view text) { check_trend(scratch_file("trend.csv", text), stable_hash(text)); }

Evidence counted_run() { return load_evidence("data/gcov/versions/gcc-12-three-runs"); }

/// The counts of a stored run, as differences from its base.
void fuzz_history_counts(std::string_view bytes) {
  static const Evidence base = counted_run();
  Evidence run = copy_evidence(base);
  static_cast<void>(history::take_counts(run, base));
  try {
    history::restore_counts(run, base, bytes);
  } catch (const protozero::exception& damage) {
    throw Error(damage.what());
  }
  check_evidence(run, base, stable_hash(bytes));
}

Inputs history_counts_seeds() {
  Evidence run = counted_run();
  return {history::take_counts(run, counted_run())};
}

/// A run's file without its checksum, which would stop every mutation at the door.
void fuzz_history_file(std::string_view bytes) {
  std::string file(bytes);
  const auto checksum = crc32_of(file);
  for (const unsigned shift : {0U, 8U, 16U, 24U}) {
    file += static_cast<char>(checksum >> shift);
  }
  scratch_file("files/default/unknown/a.run", file);
  const StoreListing listing = list_store(scratch_path("files"));
  for (const std::string_view format : listing_format_names()) {
    static_cast<void>(render_listing(listing, format, false));
  }
  check_trend(scratch_path("files"), stable_hash(bytes));
  static_cast<void>(load_stored_run(listing.runs.at(0)));
}

Inputs history_file_seeds() {
  Inputs seeds = contents_under("data/history", history::run_extension);
  std::ranges::for_each(seeds, [](std::string& file) { file.resize(file.size() - 4); });
  return seeds;
}

/// A base, then a difference from it.
void fuzz_history_delta(std::string_view bytes) {
  const Inputs parts = parts_of(bytes, 2);
  promise(history::apply_delta(parts[0], history::encode_delta(parts[0], parts[1])) == parts[1],
          "a difference gives back what it was made from");
  try {
    static_cast<void>(history::apply_delta(parts[0], parts[1]));
  } catch (const protozero::exception& damage) {
    throw Error(damage.what());
  }
}

Inputs history_delta_seeds() {
  const std::string base = content_of("data/stacks/work.folded");
  return {joined({base, history::encode_delta(base, base.substr(100) + "new" + base)})};
}

}  // namespace

std::span<const Target> targets() {
  static const std::vector<Target> all = [] {
    std::vector<Target> table = profile_targets();
    table.insert(table.end(),
                 {
                     {"name", fuzz_name, name_seeds},
                     {"rules", fuzz_rules, [] { return contents_under("../rules", ".yml"); }},
                     {"pattern", fuzz_pattern},
                     {"result", fuzz_result, [] { return contents_under("data/report", ".json"); }},
                     {"google-benchmark", fuzz_google_benchmark, google_benchmark_seeds},
                     {"patch", fuzz_patch, [] { return contents_under("../examples", ".patch"); }},
                     {"csv", fuzz_csv},
                     {"history-counts", fuzz_history_counts, history_counts_seeds},
                     {"history-file", fuzz_history_file, history_file_seeds},
                     {"history-delta", fuzz_history_delta, history_delta_seeds},
                 });
    std::ranges::move(tool_targets(), std::back_inserter(table));
    return table;
  }();
  return all;
}

Inputs kept_cases(const Target& target) {
  return contents_under(fmt::format("data/fuzz/{}", target.name), "");
}

bool try_input(const Target& target, std::string_view bytes) {
  try {
    target.run(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace profgate::fuzz
