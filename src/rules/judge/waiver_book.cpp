#include "rules/judge/waiver_book.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "rules/judge/findings.hpp"
#include "rules/judge/sentences.hpp"

namespace profgate::judging {
namespace {

/// A waiver is spent once the baseline has moved towards what it accepted. An exact baseline may move a
/// little for other reasons while a change is in review; a noisy one is only ever roughly the same.
bool baseline_is_unchanged(const Waiver& waiver, const Figure& figure) {
  const double shift = figure.value().base - waiver.from;
  const double halfway = (waiver.up_to - waiver.from) / 2;
  if (figure.change.is_exact()) {
    return shift <= std::min(0.02 * waiver.from, halfway) && shift >= -0.1 * waiver.from;
  }
  return shift <= halfway && shift >= -waiver.from / 2;
}

}  // namespace

WaiverBook::WaiverBook(const Scope& scope) : scope_(scope), shown_(scope.policy.waivers.size()) {
  for (const Waiver& waiver : scope.policy.waivers) {
    patterns_.push_back(waiver.function.empty() ? NamePattern() : NamePattern::exactly(waiver.function));
  }
}

bool WaiverBook::names(const Waiver& waiver, PairId id) const {
  if (id == no_pair || waiver.function.empty()) {
    return id == no_pair && waiver.function.empty();
  }
  const auto [profile, function] = study_->comparison().newest(id);
  const auto index = static_cast<std::size_t>(&waiver - scope_.policy.waivers.data());
  return study_->is_named(id, patterns_[index]) &&
         (waiver.file.empty() ||
          shared_path_suffix(waiver.file, profile.file(function)) >=
              std::min(split(waiver.file, '/').size(), split(profile.file(function), '/').size()));
}

bool WaiverBook::is_about(const Waiver& waiver, const Figure& figure) const {
  const bool same_event = waiver.event.empty()
                              ? study_ != nullptr && figure.event == study_->comparison().metric().name
                              : waiver.event == figure.event || figure.measure == Measure::calls;
  return same_event && (waiver.function.empty() || waiver.measure == figure.measure) &&
         (waiver.workload.empty() || waiver.workload == scope_.workload.name);
}

bool WaiverBook::holds(const Waiver& waiver, const Figure& figure) {
  if (!is_about(waiver, figure) || !baseline_is_unchanged(waiver, figure)) {
    return false;
  }
  const bool expired = !waiver.expires.empty() && waiver.expires < scope_.options.today;
  const bool outgrown = figure.value().candidate > waiver.up_to;
  if ((expired || outgrown) && figure.value().growth() > 0) {
    warnings_.push_back(fmt::format(
        "the waiver for {} ({}:{}) {}", as_code(waiver.function.empty() ? waiver.event : waiver.function),
        as_code(waiver.position.file), waiver.position.line,
        expired
            ? "expired on " + waiver.expires
            : fmt::format("allows up to {}, but the figure is {}", format_amount(waiver.up_to, figure.unit),
                          format_amount(figure.value().candidate, figure.unit))));
  }
  return !expired && !outgrown;
}

void WaiverBook::open(const Study& study) {
  study_ = &study;
  const auto found = study.find(patterns_);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Waiver& waiver = scope_.policy.waivers[index];
    const Analysis* analysis = study.analysis(waiver.measure == Measure::calls ? "" : waiver.event);
    for (const PairId id : found[index]) {
      const auto figure = analysis && names(waiver, id)
                              ? function_figure(study, *analysis, id, waiver.measure)
                              : std::nullopt;
      if (figure && figure->value().growth() > 0 && holds(waiver, *figure)) {
        covers_.push_back({index, id, *figure});
        if (analysis == &study.main() && waiver.measure != Measure::total) {
          accepted_[id] = std::min(accepted_[id] + std::max(figure->extra_cost, 0.0),
                                   std::max(analysis->growth(id), 0.0));
        }
      }
    }
  }
}

void WaiverBook::mark_accepted(Finding& finding, std::size_t waiver) {
  const Waiver& entry = scope_.policy.waivers[waiver];
  finding.status = Status::accepted;
  finding.rule_location = {entry.position.file, static_cast<std::uint32_t>(entry.position.line)};
  finding.advice =
      fmt::format("{} (accepted up to {}{})", entry.reason, format_amount(entry.up_to, finding.unit),
                  entry.expires.empty() ? "" : ", until " + entry.expires);
  shown_[waiver] = true;
}

bool WaiverBook::accept(Finding& finding, const Figure& figure, PairId id) {
  const auto& waivers = scope_.policy.waivers;
  for (std::size_t index = 0; index < waivers.size(); ++index) {
    const Waiver& waiver = waivers[index];
    if (!names(waiver, id) || !is_about(waiver, figure)) {
      continue;
    }
    if (holds(waiver, figure)) {
      mark_accepted(finding, index);
      return true;
    }
    if (!baseline_is_unchanged(waiver, figure)) {
      finding.advice = fmt::format("the waiver at {} is for a baseline of {}, so it does not apply",
                                   as_code(fmt::format("{}:{}", waiver.position.file, waiver.position.line)),
                                   format_amount(waiver.from, figure.unit));
    }
  }
  return false;
}

void WaiverBook::excuse(const Cause& cause) {
  for (const PairId id : cause.members) {
    accepted_.erase(id);
  }
  accepted_[cause.lead] = std::max(cause.change.growth(), 0.0);
}

double WaiverBook::accepted_growth(const Cause& cause) {
  if (covers_.empty() && accepted_.empty() && accepted_ratio_.empty()) {
    return 0;
  }
  const Analysis& analysis = study_->main();
  const Comparison& comparison = analysis.comparison();
  double ratio = 1;
  for (const Cover& cover : covers_) {
    // More calls to a function bring more calls to its callees; more inclusive cost covers them outright.
    const bool reaches = cover.figure.measure == Measure::calls
                             ? cover.id == cause.lead
                             : cover.figure.measure == Measure::total && cover.id == cause.culprit;
    if (reaches && cause.change.base > 0) {
      const double extra = cover.figure.measure == Measure::calls
                               ? cover.figure.change.growth() / std::max(cover.figure.change.base, 1.0)
                               : cover.figure.extra_cost / cause.change.base;
      ratio = std::max(ratio, 1 + extra);
    }
  }
  if (!accepted_ratio_.empty() && comparison.is_sampled()) {
    const auto earlier = accepted_ratio_.find(qualified_name(comparison.symbol(cause.culprit)));
    ratio = earlier == accepted_ratio_.end() ? ratio : std::max(ratio, earlier->second);
  }
  double growth = 0;
  for (const PairId id : cause.members) {
    const auto own = accepted_.find(id);
    growth += own == accepted_.end() ? 0 : own->second;
  }
  const double by_ratio = std::isinf(ratio)
                              ? cause.change.growth()
                              : std::min(cause.change.base * (ratio - 1), cause.change.growth());
  if (by_ratio > growth) {
    accepted_[cause.lead] += by_ratio - growth;
  }
  return std::max(growth, by_ratio);
}

double WaiverBook::accepted_growth(double base) const {
  double growth = 0;
  for (const auto& [id, amount] : accepted_) {
    growth += amount;
  }
  const bool is_time = study_ == nullptr || study_->comparison().is_sampled();
  return std::max(growth, is_time ? accepted_share_ * base : 0);
}

void WaiverBook::close(std::vector<Finding>& findings) {
  const Comparison& comparison = study_->comparison();
  for (const Cover& cover : covers_) {
    if (!shown_[cover.waiver]) {
      Finding finding = finding_for(scope_, cover.figure, {Status::accepted, {}}, "accept");
      name_function(finding, scope_, comparison, cover.id);
      finding.cause = what_changed(study_->main(), cover.id);
      mark_accepted(finding, cover.waiver);
      findings.push_back(std::move(finding));
    }
  }
  // Extra work that is accepted takes extra time, which needs no second waiver tied to one machine's speed.
  for (const Cause& cause : study_->main().causes()) {
    if (const double growth = accepted_.empty() ? 0 : accepted_growth(cause); growth > 0) {
      accepted_ratio_[qualified_name(comparison.symbol(cause.culprit))] =
          1 + growth / std::max(cause.change.base, 0.0);
    }
  }
  if (comparison.total().base > 0) {
    accepted_share_ =
        std::max(accepted_share_, accepted_growth(comparison.total().base) / comparison.total().base);
  }
  covers_.clear();
  accepted_.clear();
  study_ = nullptr;
}

}  // namespace profgate::judging
