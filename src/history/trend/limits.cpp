#include "history/trend/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/policy/waivers.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

/// The growth that `limit` allows; infinite if it is absent or in another unit.
double allowance(const std::optional<Limit>& limit, double before, const Gauge& gauge) {
  if (!limit) {
    return HUGE_VAL;
  }
  if (limit->unit == Limit::Unit::fraction) {
    return limit->value * std::abs(before) * (1 + 1e-9);
  }
  return gauge.kind == GaugeKind::column || limit->fits(gauge.unit) ? limit->value : HUGE_VAL;
}

/// Short enough to read, and well within a waiver's slack.
double rounded_level(double level) {
  return std::abs(level) >= 1000 ? std::round(level)
                                 : parse_double(fmt::format("{:.4g}", level)).value_or(level);
}

}  // namespace

GaugeRules::GaugeRules(const Policy& policy, const Gauge& gauge, std::string workload,
                       const std::string& today)
    : policy_(&policy), gauge_(&gauge), workload_(std::move(workload)) {
  for (const Waiver& waiver : policy.waivers) {
    if ((waiver.expires.empty() || waiver.expires >= today) &&
        (waiver.workload.empty() || waiver.workload == workload_) &&
        (waiver.event.empty() || waiver.event == gauge.event) && waiver.function.empty()) {
      waivers_.push_back(&waiver);
    }
  }
}

Breach GaugeRules::breach(const Limits& limits, double before, double after) const {
  if (after - before > allowance(limits.fail, before, *gauge_)) {
    return {TrendStatus::fail, limits.fail->text};
  }
  if (after - before > allowance(limits.warn, before, *gauge_)) {
    return {TrendStatus::warn, limits.warn->text};
  }
  return {};
}

Breach GaugeRules::total_breach(const Limits& limits, double before, double after) const {
  if (gauge_->kind != GaugeKind::time) {
    return breach(gauge_->kind == GaugeKind::memory ? policy_->peak_memory : limits, before, after);
  }
  const auto wider = [&](std::optional<Limit> Limits::* level) {
    const auto& time = policy_->total_time.*level;
    return allowance(time, before, *gauge_) > allowance(limits.*level, before, *gauge_) ? time
                                                                                        : limits.*level;
  };
  return breach({.warn = wider(&Limits::warn), .fail = wider(&Limits::fail)}, before, after);
}

Breach GaugeRules::function_breach(double before, double after, double total) const {
  return after - before >= policy_->min_impact * total ? breach(policy_->functions, before, after) : Breach{};
}

const Waiver* GaugeRules::find_waiver(double before, double after) const {
  const auto found = std::ranges::find_if(waivers_, [&](const Waiver* waiver) {
    return after > before && before >= waiver->from * (1 - slack()) && after <= waiver->up_to;
  });
  return found == waivers_.end() ? nullptr : *found;
}

std::string GaugeRules::waiver_entry(double before, double after) const {
  return entry_text(
      {.event = gauge_->event, .from = rounded_level(before), .up_to = rounded_level(after * (1 + slack()))});
}

std::string GaugeRules::waiver_entry(const KeptDecision& finding) const {
  return entry_text(waiver_for(finding.decision, finding.function, slack()));
}

std::string GaugeRules::entry_text(Waiver waiver) const {
  waiver.workload = workload_ == default_workload ? "" : workload_;
  waiver.reason = placeholder_reason;
  return waiver_text(waiver);
}

}  // namespace profgate::history
