#include "rules/judge/trust.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::judging {
namespace {

std::string what_it_measures(const Evidence& evidence) {
  std::vector<std::string> parts;
  parts.reserve(evidence.profiles.size() + 1);
  for (const Profile& profile : evidence.profiles) {
    parts.push_back(fmt::format(
        "{} from {}", profile.metrics.empty() ? "nothing" : profile.metrics.front().name, profile.format));
  }
  if (!evidence.usage.empty()) {
    parts.emplace_back("process totals");
  }
  return fmt::format("{} has {}", evidence.source, join(parts, " and "));
}

bool has_negative_samples(const Profile& profile) {
  for (const Run& run : profile.runs) {
    for (std::size_t metric = 0; metric < run.self.size(); ++metric) {
      if (profile.metrics[metric].kind == MetricKind::sampled &&
          std::ranges::any_of(run.self[metric], [](double cost) { return cost < 0; })) {
        return true;
      }
    }
  }
  return false;
}

void check_side(const Evidence& evidence, std::vector<std::string>& warnings) {
  warnings.insert(warnings.end(), evidence.warnings.begin(), evidence.warnings.end());
  for (const Profile& profile : evidence.profiles) {
    if (!profile.defects.empty()) {
      throw Error(fmt::format("{} cannot be trusted: {}", evidence.source, profile.defects.front().cause),
                  profile.defects.front().cure);
    }
    if (has_negative_samples(profile)) {
      throw Error(evidence.source + " cannot be trusted: a sampled cost is negative", "record it again");
    }
    if (profile.functions.empty() && evidence.usage.empty()) {
      throw Error(evidence.source + " holds no functions",
                  "check that the profiled program ran its workload and exited normally");
    }
    warnings.insert(warnings.end(), profile.warnings.begin(), profile.warnings.end());
  }
}

std::string_view compiler_family(const Profile& profile) { return split(profile.compiler, ' ').front(); }

void check_counts(const Scope& scope, const Profile& base, const Profile& candidate,
                  std::vector<std::string>& warnings) {
  if (!base.compiler.empty() && !candidate.compiler.empty() &&
      compiler_family(base) != compiler_family(candidate)) {
    throw Error(
        fmt::format(
            "the baseline was counted by {} and the candidate by {}, which divide code into different blocks",
            base.compiler, candidate.compiler),
        "build both sides with the same compiler");
  }
  if (base.format != candidate.format) {
    throw Error(fmt::format("the baseline is in the format {} and the candidate in {}, which give lines to "
                            "functions differently",
                            base.format, candidate.format),
                "give both sides in one format, best of all as .gcno and .gcda files");
  }
  const bool recorded =
      scope.workload.base.provenance.recorded && scope.workload.candidate.provenance.recorded;
  if (recorded || base.merged_processes == candidate.merged_processes || base.merged_processes == 0 ||
      candidate.merged_processes == 0) {
    return;
  }
  const std::string cause = fmt::format(
      "the baseline's .gcda files hold {} and the candidate's {}, so stale counts may be mixed in",
      count_of(static_cast<double>(base.merged_processes), "run"),
      count_of(static_cast<double>(candidate.merged_processes), "run"));
  if (scope.policy.different_run_counts == Reaction::fail) {
    throw Error(cause,
                "delete the .gcda files and run each side once, or use 'profgate record'; if the number of "
                "processes really changed, put 'policy: {different_run_counts: warn}' in the rules");
  }
  if (scope.policy.different_run_counts == Reaction::warn) {
    warnings.push_back(cause);
  }
}

void note_difference(std::string_view what, const std::string& base, const std::string& candidate,
                     std::vector<std::string>& warnings) {
  if (!base.empty() && !candidate.empty() && base != candidate) {
    warnings.push_back(fmt::format("the {} differs: {} for the baseline, {} for the candidate", what,
                                   as_code(base), as_code(candidate)));
  }
}

void check_provenance(const Scope& scope, std::vector<std::string>& warnings) {
  const Provenance& base = scope.workload.base.provenance;
  const Provenance& candidate = scope.workload.candidate.provenance;
  note_difference("CPU", base.cpu, candidate.cpu, warnings);
  note_difference("compiler", base.compiler, candidate.compiler, warnings);
  note_difference("workload", base.workload, candidate.workload, warnings);
  if (!scope.is_interleaved()) {
    note_difference("command", join(base.command, " "), join(candidate.command, " "), warnings);
  }
}

const Profile* counterpart(const Profile& profile, const Evidence& other) {
  const auto found = std::ranges::find(other.profiles, profile.tool, &Profile::tool);
  return found == other.profiles.end() ? nullptr : &*found;
}

/// Instrumented code is slower, so its process time says nothing about a build without it.
void check_instrumentation(const Workload& workload) {
  const auto& [name, base, candidate] = workload;
  for (const auto& [own, other] : {std::pair(&base, &candidate), {&candidate, &base}}) {
    for (const Profile& profile : own->profiles) {
      if ((profile.tool == "gcov" || profile.tool == "gprof") && counterpart(profile, *other) == nullptr &&
          !base.usage.empty() && !candidate.usage.empty()) {
        throw Error(fmt::format("{} was built for {} and {} was not, so they have no metric in common",
                                own->source, profile.tool, other->source),
                    "build both sides with the same flags, and record them with the same --tool");
      }
    }
  }
}

const Metric* common_metric(const Profile& profile, const Profile* other) {
  const auto found = std::ranges::find_if(profile.metrics, [&](const Metric& metric) {
    const auto index = other ? other->find_metric(metric.name) : std::nullopt;
    return index && other->metrics[*index].unit == metric.unit &&
           other->metrics[*index].has_self == metric.has_self;
  });
  return found == profile.metrics.end() || other->functions.empty() || profile.functions.empty() ? nullptr
                                                                                                 : &*found;
}

void check_comparable(const Scope& scope, const Study& study) {
  const Comparison& comparison = study.comparison();
  const auto& pairs = comparison.matching().pairs;
  if (std::ranges::all_of(pairs, [](const FunctionPair& pair) { return pair.reason == MatchReason::none; }) &&
      !comparison.is_sampled()) {
    throw Error(fmt::format("{} and {} have no function in common", scope.workload.base.source,
                            scope.workload.candidate.source),
                "compare two profiles of the same program and workload");
  }
  if (!comparison.is_sampled() && comparison.total().base <= 0) {
    throw Error(fmt::format("{} records no {} to compare against", scope.workload.base.source,
                            comparison.metric().name),
                scope.policy.ignore.empty()
                    ? "check that the baseline ran its workload"
                    : "check that 'ignore' in the rules does not cover every function");
  }
}

/// Little of the cost, and few of the functions, are on both sides.
bool looks_like_another_program(const Comparison& comparison) {
  BeforeAfter shared;
  double in_both = 0;
  double ran = 0;
  for (PairId id = 0; id < comparison.size(); ++id) {
    const auto [before, after, reason] = comparison.pair(id);
    const bool in_base = comparison.base().ran(before);
    const bool in_candidate = comparison.candidate().ran(after);
    ran += in_base || in_candidate ? 1 : 0;
    if (in_base && in_candidate) {
      in_both += 1;
      shared += comparison.cost(id);
    }
  }
  return in_both < ran / 4 && shared.base < comparison.total().base / 4 &&
         shared.candidate < comparison.total().candidate / 4;
}

}  // namespace

Studies open_studies(const Scope& scope, std::vector<std::string>& warnings) {
  const auto& [name, base, candidate] = scope.workload;
  check_side(base, warnings);
  check_side(candidate, warnings);
  check_provenance(scope, warnings);
  Studies studies;
  for (const Profile& profile : candidate.profiles) {
    const Profile* other = counterpart(profile, base);
    const Metric* metric = common_metric(profile, other);
    if (metric == nullptr) {
      warnings.push_back(fmt::format("the candidate's {} data was not judged: the baseline has none like it",
                                     profile.format));
      continue;
    }
    if (profile.tool == "gcov") {
      check_counts(scope, *other, profile, warnings);
    }
    if (base.provenance.compiler.empty() || candidate.provenance.compiler.empty()) {
      note_difference("compiler", other->compiler, profile.compiler, warnings);
    }
    check_comparable(scope,
                     *studies.emplace_back(std::make_unique<Study>(scope, *other, profile, metric->name)));
  }
  for (const Profile& profile : base.profiles) {
    if (counterpart(profile, candidate) == nullptr) {
      warnings.push_back(fmt::format("the baseline's {} data was not judged: the candidate has none like it",
                                     profile.format));
    }
  }
  check_instrumentation(scope.workload);
  if (studies.empty() && (base.usage.empty() || candidate.usage.empty() ||
                          (!base.profiles.empty() && !candidate.profiles.empty()))) {
    throw Error(fmt::format("the profiles have no metric in common: {}; {}", what_it_measures(base),
                            what_it_measures(candidate)),
                "record both sides with the same profiler, and give both in the same format");
  }
  std::ranges::stable_partition(studies, [](const auto& study) { return !study->comparison().is_sampled(); });
  return studies;
}

std::vector<std::string> doubts_about(const Study& study) {
  constexpr double least_telling_samples = 20;
  const Comparison& comparison = study.comparison();
  const BeforeAfter total = comparison.total();
  std::vector<std::string> doubts;
  if (total.candidate < total.base / 10 &&
      total.base > least_telling_samples * comparison.base().per_run(comparison.metric().sample_cost)) {
    doubts.push_back(
        fmt::format("the candidate has only {} of the baseline's {}, so its workload may have broken",
                    format_share(total.candidate / total.base), comparison.metric().name));
  }
  if (comparison.base().profile().cut_short || comparison.candidate().profile().cut_short) {
    doubts.emplace_back("a report is cut to its first rows, so the functions below them are unknown");
  }
  if (looks_like_another_program(comparison)) {
    doubts.emplace_back(
        "the sides share few functions and little cost, so they may not be the same program and workload");
  }
  return doubts;
}

}  // namespace profgate::judging
