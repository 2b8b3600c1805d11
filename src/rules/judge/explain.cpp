#include "profgate/rules/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/diff/where.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "rules/judge/findings.hpp"
#include "rules/judge/inspection.hpp"
#include "rules/judge/rule_findings.hpp"
#include "rules/judge/sentences.hpp"

namespace profgate {
namespace judging {
namespace {

using Sentences = std::vector<std::string>;
constexpr std::size_t most_items = 8;

std::string with_change(const BeforeAfter& values, std::string_view unit) {
  return fmt::format("{} ({})", from_to(values, unit), format_change(values.base, values.candidate));
}

std::string limits_text(const Limits& limits) {
  Sentences parts;
  for (const auto& [name, limit] :
       {std::pair("warn", limits.warn), {"fail", limits.fail}, {"max", limits.max}}) {
    if (limit) {
      parts.push_back(fmt::format("{} {}", name, limit->text));
    }
  }
  return parts.empty() ? "no limit" : join(parts, ", ");
}

class Explainer {
 public:
  Explainer(const Scope& scope, const Study& study, PairId id)
      : scope_(scope),
        study_(study),
        analysis_(study.main()),
        comparison_(study.comparison()),
        id_(id),
        unit_(comparison_.metric().unit) {
    const auto& causes = analysis_.causes();
    const auto found = std::ranges::find_if(causes, [&](const Cause& cause) {
      return std::ranges::find(cause.members, id) != cause.members.end();
    });
    cause_ = found == causes.end() ? nullptr : &*found;
  }

  [[nodiscard]] Explanation run(std::span<const RuleUse> uses, const Result& result) const {
    const std::string& workload = scope_.workload.name;
    Explanation explanation{
        .function = demangle(comparison_.symbol(id_)),
        .location = locate(scope_, comparison_, id_),
        .context = (workload.empty() ? "" : workload + ", ") + comparison_.candidate().profile().tool,
        .topics = {{"match", {match()}},
                   {comparison_.metric().name, cost()},
                   {"callers", callers()},
                   {"lines", lines()},
                   {"judged with", company()},
                   {"rules", rules(uses)},
                   {"outcome", outcome(result)}}};
    std::erase_if(explanation.topics,
                  [](const Explanation::Topic& topic) { return topic.sentences.empty(); });
    return explanation;
  }

 private:
  [[nodiscard]] std::string match() const {
    const auto [before, after, reason] = comparison_.pair(id_);
    if (reason == MatchReason::none) {
      return before == no_function ? "only in the candidate" : "only in the baseline";
    }
    return fmt::format("{} in the baseline: {}",
                       as_code(demangle(comparison_.base().profile().symbol(before))), describe(reason));
  }

  [[nodiscard]] Sentences cost() const {
    Sentences sentences{"self " + with_change(comparison_.cost(id_), unit_), what_changed(analysis_, id_)};
    if (const auto total = function_figure(study_, analysis_, id_, Measure::total)) {
      sentences.push_back("with callees " + with_change(total->value(), unit_));
    }
    if (const double weights = analysis_.growth_from_weights(id_); weights != 0) {
      sentences.push_back(
          fmt::format("{} of the change is only a different number of source lines, and is not counted",
                      format_count(weights)));
    }
    const Change change = analysis_.change({&id_, 1});
    if (change.unproven > 0) {
      sentences.emplace_back("the growth is in more branches, not more loops, so it is not proven");
    }
    if (!change.is_exact()) {
      sentences.push_back(fmt::format("noise alone could move it by {}",
                                      format_amount(LimitTest(scope_).margin(change), unit_)));
      if (change.drift.factor >= 1.01) {
        sentences.push_back(
            fmt::format("the other functions suggest a machine {} slower, which is allowed for",
                        format_share(change.drift.factor - 1)));
      }
    }
    return sentences;
  }

  [[nodiscard]] Sentences callers() const {
    auto entries = comparison_.callers(id_);
    std::ranges::stable_sort(entries, std::greater<>(), [](const CallerChange& entry) {
      const BeforeAfter traffic = entry.calls.value_or(entry.cost);
      return std::pair(std::abs(traffic.growth()), traffic.candidate);
    });
    Sentences sentences;
    for (const CallerChange& entry : first_items(entries, most_items)) {
      sentences.push_back(
          fmt::format("{}: {}", name_in_sentence(comparison_, entry.caller),
                      entry.calls ? from_to(*entry.calls, "count") + " calls" : from_to(entry.cost, unit_)));
    }
    return sentences;
  }

  [[nodiscard]] Sentences lines() const {
    const auto grown = grown_lines(comparison_, id_, cause_ ? cause_->members : std::span<const PairId>(),
                                   scope_.options.patch);
    Sentences sentences;
    for (const GrownLine& line : first_items(grown, most_items)) {
      const Location where = locate(scope_, comparison_.candidate().profile(), line.file, line.line);
      sentences.push_back(fmt::format("{}: {}", as_code(fmt::format("{}:{}", where.file, where.line)),
                                      from_to(line.cost, unit_)));
    }
    return sentences;
  }

  [[nodiscard]] Sentences company() const {
    if (cause_ == nullptr || (cause_->members.size() == 1 && cause_->culprit == id_)) {
      return {};
    }
    Sentences sentences;
    for (const PairId member : first_items(cause_->members, most_items)) {
      if (member != id_) {
        sentences.push_back(fmt::format("{}: {}", name_in_sentence(comparison_, member),
                                        from_to(comparison_.cost(member), unit_)));
      }
    }
    sentences.push_back(fmt::format("in all {}, put down to {}",
                                    with_change({cause_->change.base, cause_->change.candidate}, unit_),
                                    name_in_sentence(comparison_, cause_->culprit)));
    return sentences;
  }

  [[nodiscard]] bool is_hot_cause() const {
    return study_.is_hot(id_) || (cause_ != nullptr && study_.is_hot(*cause_));
  }

  [[nodiscard]] Sentences rules(std::span<const RuleUse> uses) const {
    if (comparison_.is_ignored(id_)) {
      return {"`ignore` covers it"};
    }
    Sentences sentences;
    bool overridden = false;
    for (const RuleUse& use : uses) {
      if (use.id == id_) {
        overridden = overridden || replaces_default_limit(study_, use);
        sentences.push_back(fmt::format(
            "{} ({}:{}), the last that matches for {}: {}; the figure is {}", as_code(use.rule->name),
            use.rule->position.file, use.rule->position.line, name_of(use.rule->measure),
            limits_text(use.rule->limits), with_change(use.figure.value(), use.figure.unit)));
      }
    }
    if (!overridden) {
      sentences.push_back(is_hot_cause() ? fmt::format("`functions`, since it or a function judged with it "
                                                       "is hot: {}, for growth of at least {} of the program",
                                                       limits_text(scope_.policy.functions),
                                                       format_share(scope_.policy.min_impact))
                                         : "it is not hot, so by default it counts only towards the total");
    }
    return sentences;
  }

  [[nodiscard]] Sentences outcome(const Result& result) const {
    const std::string own = demangle(comparison_.symbol(id_));
    const std::string culprit = cause_ ? demangle(comparison_.symbol(cause_->culprit)) : own;
    Sentences sentences;
    for (const Finding& finding : result.findings) {
      if (finding.function == own || finding.function == culprit) {
        sentences.push_back(fmt::format("{} under {}: {} {}", name_of(finding.status), as_code(finding.rule),
                                        as_code(plain_name(finding.function)), finding.cause));
      }
    }
    return sentences.empty() ? Sentences{"no limit is broken beyond the noise"} : sentences;
  }

  const Scope& scope_;
  const Study& study_;
  const Analysis& analysis_;
  const Comparison& comparison_;
  PairId id_;
  std::string unit_;
  const Cause* cause_;
};

Error no_such_function(std::span<const Workload> workloads, const std::string& name) {
  std::vector<std::string> names;
  for (const Profile& profile : workloads.front().candidate.profiles) {
    for (FunctionId id = 0; id < profile.functions.size(); ++id) {
      names.emplace_back(unqualified(plain_name(profile.symbol(id))));
    }
  }
  const std::vector<std::string_view> choices(names.begin(), names.end());
  const auto nearest = nearest_spelling(unqualified(name), choices);
  return Error("no function matches " + excerpt(name),
               nearest ? fmt::format("did you mean {}?", excerpt(*nearest))
                       : "it may have been inlined; 'profgate show' lists the functions");
}

}  // namespace
}  // namespace judging

std::vector<Explanation> explain(std::span<Workload> workloads, const Policy& policy,
                                 const JudgeOptions& options, const std::string& name) {
  using namespace judging;
  const std::vector patterns{NamePattern({name})};
  std::vector<Explanation> explanations;
  const auto inspect = [&](const Scope& scope, const Study& study, std::span<const RuleUse> uses,
                           const Result& result) {
    auto found = study.find(patterns).front();
    std::ranges::stable_sort(found, std::greater<>(),
                             [&](PairId id) { return std::abs(study.main().growth(id)); });
    for (const PairId id : first_items(found, most_items)) {
      explanations.push_back(Explainer(scope, study, id).run(uses, result));
    }
  };
  judge_and_inspect(workloads, policy, options, inspect);
  if (explanations.empty()) {
    throw no_such_function(workloads, name);
  }
  return explanations;
}

}  // namespace profgate
