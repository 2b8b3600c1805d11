#include "rules/judge/cause_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "rules/judge/findings.hpp"
#include "rules/judge/sentences.hpp"

namespace profgate::judging {
namespace {

/// Bounds the work and the report where thousands of functions changed; the verdict needs only one.
constexpr std::size_t most_findings = 100;
constexpr std::size_t most_improvements = 5;

Figure cause_figure(const Analysis& analysis, const Cause& cause) {
  const bool alone =
      cause.members.size() == 1 && cause.lead == cause.culprit && analysis.comparison().metric().has_self;
  return cost_figure(analysis, cause.change, alone ? Measure::self : Measure::total);
}

class CauseJudge {
 public:
  CauseJudge(const Scope& scope, const Studies& studies, const Study& study)
      : scope_(scope), studies_(studies), study_(study), test_(scope) {}

  [[nodiscard]] Finding report(const Cause& cause, const Breach& breach, std::string rule) const {
    Finding finding = finding_for(scope_, cause_figure(study_.main(), cause), breach, std::move(rule));
    finding.cause = what_changed(study_.main(), cause);
    name_function(finding, scope_, study_.comparison(), cause.culprit);
    trace_function(finding, scope_, studies_, study_, cause.culprit, cause.members);
    return finding;
  }

  [[nodiscard]] std::optional<Finding> regression(const Cause& cause, WaiverBook& waivers) const {
    const Figure whole = cause_figure(study_.main(), cause);
    const auto before_waivers = assess(cause, whole);
    if (!before_waivers) {
      return std::nullopt;
    }
    Finding finding = report(cause, *before_waivers, "functions");
    if (waivers.accept(finding, whole, cause.culprit)) {
      waivers.excuse(cause);
      return finding;
    }
    const Figure rest = whole.without(waivers.accepted_growth(cause));
    const auto breach = assess(cause, rest);
    if (!breach) {
      return std::nullopt;
    }
    finding.status = breach->status;
    finding.limit = breach->text();
    if (breach->status == Status::inconclusive) {
      finding.advice = test_.advice(rest.change, rest.change.candidate - LimitTest::threshold(rest, *breach),
                                    cause.error_share);
    }
    return finding;
  }

  [[nodiscard]] std::optional<Finding> improvement(const Cause& cause) const {
    Figure reversed = cost_figure(study_.main(), cause.change.reversed(), Measure::self);
    const auto breach = test_.assess(reversed, {.fail = scope_.policy.functions.fail},
                                     std::max(scope_.policy.min_impact, 0.001), cause.error_share);
    return breach && breach->status == Status::fail
               ? std::optional(report(cause, {Status::improved, {}}, "functions"))
               : std::nullopt;
  }

  /// Lines added without any change to what runs: reformatting, or straight-line code.
  [[nodiscard]] std::optional<Finding> longer_source(PairId id) const {
    const Analysis& analysis = study_.main();
    Change change = analysis.change({&id, 1});
    change.candidate = change.base + analysis.growth_from_weights(id);
    const Figure figure = cost_figure(analysis, change, Measure::self);
    const auto members = analysis.move_of(id);
    const bool moved = std::ranges::any_of(
        members, [&](PairId other) { return study_.comparison().cost(other).growth() < -change.growth(); });
    const auto breach =
        test_.assess(figure, {.warn = scope_.policy.functions.fail}, scope_.policy.min_impact, 1);
    if (!breach || moved || study_.comparison().is_library(id)) {
      return std::nullopt;
    }
    Finding finding = finding_for(scope_, figure, *breach, "functions");
    name_function(finding, scope_, study_.comparison(), id);
    finding.cause =
        "runs more source lines along the same branches: it was reformatted, or straight-line code was added";
    finding.advice = "counts cannot tell which; `profgate run` also measures time";
    return finding;
  }

 private:
  [[nodiscard]] std::optional<Breach> assess(const Cause& cause, const Figure& figure) const {
    const Policy& policy = scope_.policy;
    auto breach = test_.assess(figure, policy.functions, policy.min_impact, cause.error_share);
    if ((!breach || breach->status != Status::fail) && is_proven_by_calls(cause, figure)) {
      breach = {Status::fail, *policy.functions.fail};
    }
    return breach && study_.is_hot(cause) ? breach : std::nullopt;
  }

  /// Call counts are exact. If the extra calls break the limits even at the lowest likely baseline cost per
  /// call, the samples need only favour that over the same work done in smaller pieces.
  [[nodiscard]] bool is_proven_by_calls(const Cause& cause, const Figure& figure) const {
    constexpr double leaning = 0.2;  // As a p-value.
    const Change& seen = figure.change;
    // Interleaved runs go on until time itself can tell.
    if (seen.is_exact() || !cause.ratio_by_calls || !scope_.policy.confidence || scope_.is_interleaved()) {
      return false;
    }
    const double least_base = seen.least_base(test_.error_rate());
    const auto breaks = [&](const Change& change) {
      const auto breach = test_.assess(cost_figure(study_.main(), change, figure.measure),
                                       {.fail = scope_.policy.functions.fail}, scope_.policy.min_impact, 1);
      return breach.has_value();
    };
    return breaks({.base = least_base, .candidate = least_base * *cause.ratio_by_calls}) &&
           breaks({.base = seen.base, .candidate = seen.candidate}) &&
           seen.candidate >= seen.base * std::sqrt(*cause.ratio_by_calls) &&
           seen.p_growth_beyond(1) < leaning;
  }

  const Scope& scope_;
  const Studies& studies_;
  const Study& study_;
  LimitTest test_;
};

}  // namespace

void add_cause_findings(const Scope& scope, const Studies& studies, const Study& study,
                        std::span<const RuleUse> uses, WaiverBook& waivers, std::vector<Finding>& findings) {
  std::set<PairId> ruled;
  for (const RuleUse& use : uses) {
    if (replaces_default_limit(study, use)) {
      ruled.insert(use.id);
    }
  }
  const CauseJudge judge(scope, studies, study);
  const auto& causes = study.main().causes();
  const auto add = [&](std::optional<Finding> finding, std::size_t& room) {
    if (finding) {
      room -= finding->status == Status::accepted ? 0 : 1;
      findings.push_back(std::move(*finding));
    }
  };
  std::size_t room = most_findings;
  for (auto cause = causes.begin(); cause != causes.end() && room > 0; ++cause) {
    if (!ruled.contains(cause->lead) && (cause->change.growth() > 0 || scope.policy.functions.max)) {
      add(judge.regression(*cause, waivers), room);
    }
  }
  for (PairId id = 0; id < study.comparison().size() && room > 0; ++id) {
    if (study.main().growth_from_weights(id) > 0) {
      add(judge.longer_source(id), room);
    }
  }
  room = most_improvements;
  for (auto cause = causes.rbegin(); cause != causes.rend() && cause->change.growth() < 0 && room > 0;
       ++cause) {
    add(judge.improvement(*cause), room);
  }
}

std::optional<Finding> explain_total(const Scope& scope, const Studies& studies, const Study& study,
                                     const Finding& total, std::span<const Finding> findings) {
  constexpr double least_part = 1.0 / 3;
  const Comparison& comparison = study.comparison();
  const LimitTest test(scope);
  const double needed = least_part * total.impact.value_or(0) * comparison.total().base;
  for (const Cause& cause : study.main().causes()) {
    if (cause.change.growth() < needed || cause.change.growth() <= 0) {
      break;
    }
    const std::string name = demangle(comparison.symbol(cause.culprit));
    const bool accepted = std::ranges::any_of(
        findings, [&](const Finding& f) { return f.status == Status::accepted && f.function == name; });
    // The total is already proven, so this is no further chance for a false alarm, only for a wrong name.
    Change plain = cause.change;
    plain.bias_variance = 0;
    const bool is_unproven = scope.policy.confidence && cause.change.unproven > cause.change.growth() / 2;
    if (!accepted && !is_unproven && test.has_grown(plain, 1 / scope.options.error_share)) {
      Finding finding = CauseJudge(scope, studies, study).report(cause, {Status::fail, {}}, total.rule);
      finding.limit = total.limit;
      return finding;
    }
  }
  return std::nullopt;
}

std::string describe_spread(const Study& study) {
  constexpr std::size_t most_named = 3;
  const Comparison& comparison = study.comparison();
  std::vector<std::string> largest;
  double grown = 0;
  for (const Cause& cause : study.main().causes()) {
    grown += cause.change.growth() > 0 ? 1 : 0;
    if (cause.change.growth() > 0 && largest.size() < most_named && comparison.total().base > 0) {
      largest.push_back(fmt::format("{} ({})", name_in_sentence(comparison, cause.culprit),
                                    format_change(cause.change.growth() / comparison.total().base)));
    }
  }
  if (largest.size() < 2) {
    return largest.empty() ? "no one function stands out"
                           : fmt::format("the rise, as a share of the program, is in {}", largest.front());
  }
  return comparison.is_sampled()
             ? fmt::format(
                   "no one function is proven to blame; the largest rises, as shares of the program, are in "
                   "{}",
                   join(largest, ", "))
             : fmt::format("spread over {}; the largest, as shares of the program, are {}",
                           count_of(grown, "function"), join(largest, ", "));
}

}  // namespace profgate::judging
