#include "verdict/comparable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "profgate/model/capabilities.hpp"
#include "profgate/stats/constants.hpp"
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

void check_side(const Evidence& evidence) {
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
  }
}

std::string_view compiler_family(const Profile& profile) { return split(profile.compiler, ' ').front(); }

void check_counts(const Context& context, const Profile& base, const Profile& candidate) {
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
  if (context.policy.different_run_counts == Reaction::fail &&
      may_hold_stale_counts(context.sides, base, candidate)) {
    throw Error(
        fmt::format(
            "the baseline's .gcda files hold {} and the candidate's {}, so stale counts may be mixed in",
            count_of(static_cast<double>(base.merged_processes), "run"),
            count_of(static_cast<double>(candidate.merged_processes), "run")),
        "delete the .gcda files and run each side once, or use 'profgate record'; if the number of "
        "processes really changed, put 'policy: {different_run_counts: warn}' in the rules");
  }
}

const Profile* counterpart(const Profile& profile, const Evidence& other) {
  const auto found = std::ranges::find(other.profiles, profile.tool, &Profile::tool);
  return found == other.profiles.end() ? nullptr : &*found;
}

/// Instrumented code is slower, so its process time says nothing about a build without it.
void check_instrumentation(const Evidence& base, const Evidence& candidate) {
  for (const auto& [own, other] : {std::pair(&base, &candidate), {&candidate, &base}}) {
    for (const Profile& profile : own->profiles) {
      if (capabilities_of(profile).instrumented && counterpart(profile, *other) == nullptr &&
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

void check_comparable(const Context& context, const Comparison& comparison) {
  const auto& pairs = comparison.matching().pairs;
  if (std::ranges::all_of(pairs, [](const FunctionPair& pair) { return pair.reason == MatchReason::none; }) &&
      !comparison.is_sampled()) {
    throw Error(fmt::format("{} and {} have no function in common", context.sides.base().source,
                            context.sides.candidate().source),
                "compare two profiles of the same program and workload");
  }
  if (!comparison.is_sampled() && comparison.total().base <= 0) {
    throw Error(fmt::format("{} records no {} to compare against", context.sides.base().source,
                            comparison.metric().name),
                context.policy.ignore.empty()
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
  return in_both < ran * constants::least_shared &&
         shared.base < comparison.total().base * constants::least_shared &&
         shared.candidate < comparison.total().candidate * constants::least_shared;
}

/// Of the totals that measure work, the first that fell too far to be believed.
std::optional<Decision> lost_work(const Context& context, const std::vector<JudgedTotal>& totals) {
  const Output output = context.sides.output();
  const auto total = std::ranges::find_if(totals, [&](const JudgedTotal& one) {
    // Another CPU can halve the time of the same work.
    const double least = output == Output::unknown || one.assurance == Assurance::other_cpu
                             ? constants::least_work_if_output_unknown
                             : constants::least_work_if_output_differs;
    const Change& change = one.figure.change;
    return one.assurance != Assurance::not_needed && change.candidate < least * change.base &&
           context.test.exceeds(change.reversed(), 1);
  });
  if (output == Output::same || total == totals.end()) {
    return std::nullopt;
  }
  Decision decision = context.decide({.profile = total->profile,
                                      .figure = total->figure,
                                      .waiver = context.waivers.for_total(total->figure, true)},
                                     std::nullopt);
  if (!holds(decision.waiver)) {
    decision.status = output == Output::unknown ? Status::inconclusive : Status::fail;
    decision.reason = output == Output::unknown ? Reason::lost_work : Reason::broken_workload;
  }
  return decision;
}

}  // namespace

std::vector<std::unique_ptr<ComparedProfile>> compare_profiles(const Context& context) {
  const Evidence& base = context.sides.base();
  const Evidence& candidate = context.sides.candidate();
  check_side(base);
  check_side(candidate);
  if ((base.provenance.iterations == 0) != (candidate.provenance.iterations == 0)) {
    const auto [benchmark, whole] =
        context.sides.is_benchmark() ? std::tie(candidate, base) : std::tie(base, candidate);
    throw Error(fmt::format("{} measures one iteration of a benchmark, and {} a whole program",
                            benchmark.source, whole.source),
                "record both sides in the same way");
  }
  std::vector<std::unique_ptr<ComparedProfile>> profiles;
  for (const Profile& profile : candidate.profiles) {
    const Profile* other = counterpart(profile, base);
    if (const Metric* metric = common_metric(profile, other)) {
      if (capabilities_of(profile).counts_source_lines) {
        check_counts(context, *other, profile);
      }
      profiles.push_back(std::make_unique<ComparedProfile>(context.policy, context.sides.machines(), *other,
                                                           profile, metric->name));
      check_comparable(context, profiles.back()->comparison());
    }
  }
  check_instrumentation(base, candidate);
  if (profiles.empty() && (base.usage.empty() || candidate.usage.empty() ||
                           (!base.profiles.empty() && !candidate.profiles.empty()))) {
    throw Error(fmt::format("the profiles have no metric in common: {}; {}", what_it_measures(base),
                            what_it_measures(candidate)),
                "record both sides with the same profiler, and give both in the same format");
  }
  std::ranges::stable_partition(profiles,
                                [](const auto& profile) { return !profile->comparison().is_sampled(); });
  return profiles;
}

Error nothing_in_common(std::span<const Sides> unpaired) {
  const auto example = [&](bool of_base) {
    const auto found =
        std::ranges::find(unpaired, of_base, [](const Sides& sides) { return !sides.base().empty(); });
    if (found == unpaired.end()) {
      return std::string("none");
    }
    return found->name().empty() ? "one without a name" : excerpt(found->name());
  };
  return Error(fmt::format("the sides have no workload in common: the baseline has {}, and the candidate {}",
                           example(true), example(false)),
               "record the same benchmarks on both sides, under the same names");
}

std::vector<Decision> doubts_about_data(const Context& context, const WorkloadJudgement& workload) {
  std::vector<Decision> doubts;
  if (auto decision = lost_work(context, workload.totals)) {
    doubts.push_back(std::move(*decision));
  }
  for (std::size_t index = 0; index < workload.profiles.size(); ++index) {
    const Comparison& comparison = workload.profiles[index]->comparison();
    if (comparison.base().profile().cut_short || comparison.candidate().profile().cut_short) {
      doubts.push_back({.status = Status::inconclusive, .reason = Reason::cut_short, .profile = index});
    }
    if (workload.profiles[index]->settings() && capabilities_of(comparison.base().profile()).instrumented &&
        std::ranges::count(doubts, Reason::built_differently, &Decision::reason) == 0) {
      doubts.push_back(
          {.status = Status::inconclusive, .reason = Reason::built_differently, .profile = index});
    }
    if (looks_like_another_program(comparison)) {
      doubts.push_back({.status = Status::inconclusive, .reason = Reason::other_program, .profile = index});
    }
  }
  return doubts;
}

}  // namespace profgate::judging
