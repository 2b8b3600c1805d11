#include "profgate/report/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/attribute/guilty_lines.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/common/terminal.hpp"
#include "report/common/workload_names.hpp"
#include "report/describe/change_words.hpp"
#include "report/describe/describers.hpp"
#include "report/explain/matches.hpp"

namespace profgate {
namespace report {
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
  Explainer(const Judgement& judgement, const WorkloadJudgement& workload, const DescribeOptions& options,
            std::size_t profile, PairId id)
      : judgement_(judgement),
        workload_(workload),
        patch_(options.patch),
        blames_(workload, options.patch, options.source_root),
        index_(profile),
        profile_(*workload.profiles[profile]),
        attribution_(profile_.main()),
        comparison_(profile_.comparison()),
        id_(id),
        unit_(comparison_.metric().unit) {
    const auto& causes = attribution_.causes();
    const auto found = std::ranges::find_if(causes, [&](const Cause& cause) {
      return std::ranges::find(cause.members, id) != cause.members.end();
    });
    cause_ = found == causes.end() ? nullptr : &*found;
  }

  void print(Terminal& out) {
    const auto [file, line] = locate(comparison_, id_, blames_.roots());
    const std::string place = line == 0 ? file : fmt::format("{}:{}", file, line);
    const std::string& workload = workload_.sides.name();
    out.gap();
    out.line(0,
             {{as_code(demangle(comparison_.symbol(id_))), Tone::strong},
              {fmt::format("  {}({}{})", place.empty() ? "" : as_code(place) + " ",
                           workload.empty() ? "" : workload + ", ", comparison_.candidate().profile().tool),
               Tone::dim}});
    const std::vector<std::pair<std::string, Sentences>> topics{
        {"match", {match()}},  {comparison_.metric().name, cost()}, {"callers", callers()},
        {"lines", lines()},    {"judged with", company()},          {"rules", rules()},
        {"outcome", outcome()}};
    for (const auto& [label, sentences] : topics) {
      if (!sentences.empty()) {
        out.line(2, {{label, Tone::dim}});
      }
      for (const std::string& sentence : sentences) {
        out.paragraph(4, {sentence});
      }
    }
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
    Sentences sentences{"self " + with_change(comparison_.cost(id_), unit_),
                        what_changed(blame_for(attribution_, id_, nullptr, {}))};
    if (const auto total = profile_.function_figure(attribution_, id_, Measure::total)) {
      sentences.push_back("with callees " + with_change(total->value(), unit_));
    }
    const Change change = attribution_.change({&id_, 1});
    if (change.unproven.layout != 0) {
      sentences.push_back(
          fmt::format("{} of the change is a different number of source lines along the same branches, which "
                      "may be only reformatting",
                      format_count(change.unproven.layout)));
    }
    if (change.unproven.branches > 0) {
      sentences.emplace_back("the growth is in more branches, not more loops, so it is not proven");
    }
    if (!change.is_exact()) {
      sentences.push_back(fmt::format("noise alone could move it by {}",
                                      format_amount(judgement_.test.margin(change), unit_)));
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
    std::ranges::stable_sort(entries, std::greater<>(), [](const CallChange& entry) {
      const BeforeAfter traffic = entry.calls.value_or(entry.cost);
      return std::pair(std::abs(traffic.growth()), traffic.candidate);
    });
    Sentences sentences;
    for (const CallChange& entry : first_items(entries, most_items)) {
      sentences.push_back(
          fmt::format("{}: {}", name_in_sentence(comparison_.symbol(entry.caller)),
                      entry.calls ? from_to(*entry.calls, "count") + " calls" : from_to(entry.cost, unit_)));
    }
    return sentences;
  }

  [[nodiscard]] Sentences lines() const {
    const auto grown =
        grown_lines(comparison_, id_, cause_ ? cause_->members : std::span<const PairId>(), patch_);
    Sentences sentences;
    for (const GrownLine& line : first_items(grown, most_items)) {
      const Location where = location_under(blames_.roots().candidate, line.file, line.line);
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
        sentences.push_back(fmt::format("{}: {}", name_in_sentence(comparison_.symbol(member)),
                                        from_to(comparison_.cost(member), unit_)));
      }
    }
    sentences.push_back(fmt::format("in all {}, put down to {}",
                                    with_change({cause_->change.base, cause_->change.candidate}, unit_),
                                    name_in_sentence(comparison_.symbol(cause_->culprit))));
    return sentences;
  }

  [[nodiscard]] bool is_hot_cause() const {
    return profile_.is_hot(id_) || (cause_ != nullptr && profile_.is_hot(*cause_));
  }

  [[nodiscard]] Sentences rules() const {
    if (comparison_.is_ignored(id_)) {
      return {"`ignore` covers it"};
    }
    Sentences sentences;
    bool overridden = false;
    for (const RuleUse& use : workload_.rule_uses[index_]) {
      if (use.function == id_) {
        const FunctionRule& rule = judgement_.policy->rules[use.rule];
        overridden = overridden || use.replaces_default;
        sentences.push_back(fmt::format("{} ({}:{}), the last that matches for {}: {}; the figure is {}",
                                        as_code(rule.name), rule.position.file, rule.position.line,
                                        name_of(rule.measure), limits_text(rule.limits),
                                        with_change(use.figure.value(), use.figure.unit)));
      }
    }
    if (!overridden) {
      const Policy& policy = workload_.own_policy ? *workload_.own_policy : *judgement_.policy;
      sentences.push_back(is_hot_cause()
                              ? fmt::format("`functions`, since it or a function judged with it "
                                            "is hot: {}, for growth of at least {} of the program",
                                            limits_text(policy.functions), format_share(policy.min_impact))
                              : "it is not hot, so by default it counts only towards the total");
    }
    return sentences;
  }

  [[nodiscard]] Sentences outcome() {
    const auto name_of_pair = [](const Comparison& comparison, PairId id) {
      return demangle(comparison.symbol(id));
    };
    const std::string own = name_of_pair(comparison_, id_);
    const std::string culprit = cause_ ? name_of_pair(comparison_, cause_->culprit) : own;
    Sentences sentences;
    for (const Decision& decision : workload_.decisions) {
      if (decision.function == no_pair) {
        continue;
      }
      const std::string name =
          name_of_pair(workload_.profiles[*decision.profile]->comparison(), decision.function);
      if (name == own || name == culprit) {
        const Blame blame = blames_.of(decision, false);
        const Finding finding = describe_decision(*judgement_.policy, decision, &blame);
        sentences.push_back(fmt::format("{} under {}: {} {}", name_of(finding.status), as_code(finding.rule),
                                        name_in_sentence(name), finding.cause));
      }
    }
    return sentences.empty() ? Sentences{"no limit is broken beyond the noise"} : sentences;
  }

  const Judgement& judgement_;
  const WorkloadJudgement& workload_;
  std::span<const PatchedFile> patch_;
  BlameIndex blames_;
  std::size_t index_;
  const ComparedProfile& profile_;
  const Attribution& attribution_;
  const Comparison& comparison_;
  PairId id_;
  std::string unit_;
  const Cause* cause_;
};

std::string unshown_words(std::span<const Matches> all, std::size_t shown) {
  std::vector<std::string_view> harnesses;
  for (const Matches& matches : all) {
    harnesses.emplace_back(matches.workload->sides.candidate().provenance.harness);
  }
  const auto rest = all.subspan(shown);
  const auto changed = std::ranges::count(rest, true, &Matches::changed);
  return fmt::format("{}: it {}; choose one with --workload", left_out(rest.size(), noun_for(harnesses)),
                     changed == 0 ? "is unchanged there" : fmt::format("changed in {} of them", changed));
}

}  // namespace
}  // namespace report

std::string explain_function(const Judgement& judgement, const DescribeOptions& options,
                             const std::string& name, bool colour) {
  constexpr std::size_t most_workloads = 5;
  const auto all = report::find_matches(judgement, name);
  const auto changed = static_cast<std::size_t>(std::ranges::count(all, true, &report::Matches::changed));
  const std::size_t shown = std::clamp<std::size_t>(changed, 1, most_workloads);
  report::Terminal out(colour);
  for (const report::Matches& matches : first_items(all, shown)) {
    for (const auto& [profile, id] : matches.functions) {
      report::Explainer(judgement, *matches.workload, options, profile, id).print(out);
    }
  }
  if (all.size() > shown) {
    out.gap();
    out.line(0, {{report::unshown_words(all, shown)}});
  }
  return std::move(out).finish();
}

}  // namespace profgate
