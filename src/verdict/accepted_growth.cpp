#include "verdict/accepted_growth.hpp"

#include <algorithm>

#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"

namespace profgate::judging {
namespace {

bool is_in_file(const Waiver& waiver, const Comparison& comparison, PairId id) {
  const auto [profile, function] = comparison.newest(id);
  return waiver.file.empty() ||
         shared_path_suffix(waiver.file, profile.file(function)) >=
             std::min(split(waiver.file, '/').size(), split(profile.file(function), '/').size());
}

}  // namespace

AcceptedGrowth::AcceptedGrowth(const Context& context, const ComparedProfile& profile, AcceptedShares& shares)
    : context_(&context), profile_(&profile) {
  if (context.policy.waivers.empty()) {
    return;
  }
  find_uses();
  const Comparison& comparison = profile.comparison();
  const bool inherits = comparison.is_sampled() && !shares.culprits.empty();
  for (const Cause& cause : profile.main().causes()) {
    const double growth = std::max(cause.change.growth(), 0.0);
    const auto name = [&] { return qualified_name(comparison.symbol(cause.culprit)); };
    double accepted = through_waivers(profile.main(), cause);
    if (const auto earlier = inherits ? shares.culprits.find(name()) : shares.culprits.end();
        earlier != shares.culprits.end()) {
      accepted = std::max(accepted, cause.change.base > 0 ? earlier->second * cause.change.base : growth);
    }
    total_ += by_cause_.emplace_back(std::min(accepted, growth));
    if (by_cause_.back() > 0 && !comparison.is_sampled()) {
      shares.culprits[name()] =
          by_cause_.back() / std::max(cause.change.base, 0.0);  // Infinite for new code.
    }
  }
  const BeforeAfter whole = comparison.total();
  total_ = std::max(total_, comparison.is_sampled() ? shares.program * whole.base : 0);
  const bool is_waived = holds(context.waivers.for_total(profile.total_figure(profile.main())));
  if (whole.base > 0) {
    shares.program =
        std::max({shares.program, total_ / whole.base, is_waived ? whole.growth() / whole.base : 0});
  }
}

double AcceptedGrowth::of_cause(const Attribution& of, std::size_t index) const {
  if (&of != &profile_->main()) {
    return through_waivers(of, of.causes()[index]);
  }
  return by_cause_.empty() ? 0 : by_cause_[index];
}

double AcceptedGrowth::of_total(const Attribution& of) const {
  if (&of == &profile_->main()) {
    return total_;
  }
  double total = 0;
  for (const Cause& cause : of.causes()) {
    total += through_waivers(of, cause);
  }
  return total;
}

void AcceptedGrowth::find_uses() {
  const ComparedProfile& profile = *profile_;
  const auto& waivers = context_->policy.waivers;
  std::vector<NamePattern> patterns(waivers.size());
  std::ranges::transform(waivers, patterns.begin(), [](const Waiver& entry) {
    return entry.function.empty() ? NamePattern() : NamePattern::exactly(entry.function);
  });
  const auto found = profile.find(patterns);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Waiver& entry = waivers[index];
    for (const PairId id : found[index]) {
      const Attribution* attribution =
          profile.attribution(entry.measure == Measure::calls ? "" : entry.event);
      if (attribution != nullptr && is_in_file(entry, profile.comparison(), id)) {
        add_uses(index, *attribution, id);
      }
    }
  }
}

void AcceptedGrowth::add_uses(std::size_t waiver, const Attribution& of, PairId id) {
  const auto try_on = [&](const MeasuredChange& figure) {
    const auto use = context_->waivers.best_of({&waiver, 1}, figure);
    if (use) {
      own_uses_.emplace_back(id, *use);
    }
    return holds(use);
  };
  named_[id].push_back(waiver);
  const auto figure = profile_->function_figure(of, id, context_->policy.waivers[waiver].measure);
  if (figure && figure->value().growth() > 0 && try_on(*figure)) {
    held_.emplace(std::pair(figure->event, id), *figure);
  } else if (&of != &profile_->main()) {
    // `functions` does not judge this metric's causes, so nothing else would show a waiver for one.
    for (const Cause& cause : of.causes_behind(0)) {
      if (cause.culprit == id) {
        try_on(profile_->cause_figure(of, cause));
      }
    }
  }
}

double AcceptedGrowth::through_waivers(const Attribution& of, const Cause& cause) const {
  const double growth = std::max(cause.change.growth(), 0.0);
  if (named_.empty()) {
    return 0;
  }
  return holds(waiver(cause.culprit, profile_->cause_figure(of, cause)))
             ? growth
             : std::min(growth, through_functions(of.comparison(), cause));
}

/// What waivers for single functions accept of a cause.
double AcceptedGrowth::through_functions(const Comparison& comparison, const Cause& cause) const {
  const auto held = [&](PairId id) { return held_.equal_range({comparison.metric().name, id}); };
  double own = 0;
  double reached = 0;
  for (const PairId id : cause.members) {
    double extra = 0;
    for (auto [entry, end] = held(id); entry != end; ++entry) {
      const MeasuredChange& figure = entry->second;
      extra += figure.measure == Measure::total ? 0 : figure.extra_cost;
      // More calls to a function bring more calls to its callees.
      if (figure.measure == Measure::calls && id == cause.lead) {
        reached =
            std::max(reached, cause.change.base * figure.change.growth() / std::max(figure.change.base, 1.0));
      }
    }
    own += std::max(0.0, std::min(extra, comparison.cost(id).growth()));
  }
  // More inclusive cost covers the callees outright.
  for (auto [entry, end] = held(cause.culprit); entry != end; ++entry) {
    reached = std::max(reached, entry->second.measure == Measure::total ? entry->second.extra_cost : 0);
  }
  return std::max(own, reached);
}

std::optional<WaiverUse> AcceptedGrowth::waiver(PairId id, const MeasuredChange& figure) const {
  const auto found = named_.find(id);
  return found == named_.end() ? std::nullopt : context_->waivers.best_of(found->second, figure);
}

}  // namespace profgate::judging
