// The waiver that would accept a decision.
#include "profgate/symbols/name.hpp"
#include "profgate/verdict/judge.hpp"

namespace profgate {

bool is_waivable(const Decision& decision) {
  return decision.figure && decision.reason != Reason::too_thin &&
         (decision.status == Status::fail || decision.reason == Reason::lost_work ||
          decision.function != no_pair || !decision.interval);
}

Waiver waiver_for(const Decision& decision, std::string function, double margin) {
  const MeasuredChange& figure = *decision.figure;
  Waiver waiver{.function = std::move(function),
                .measure = decision.function == no_pair ? Measure::self : figure.measure,
                .event = figure.event,
                .accepts_fall = decision.rule == RuleKind::data};
  set_bounds(waiver, figure.value(), decision.interval, margin);
  return waiver;
}

std::vector<std::string> waiver_names(const WorkloadJudgement& workload) {
  constexpr std::size_t longest_kept_whole = 60;
  std::vector<std::string> names(workload.decisions.size());
  for (std::size_t index = 0; index < workload.profiles.size(); ++index) {
    const ComparedProfile& profile = *workload.profiles[index];
    std::vector<std::pair<std::size_t, std::string>> options;  // For each decision, the shortest last.
    std::vector<NamePattern> patterns;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Decision& decision = workload.decisions[i];
      if (decision.profile != index || decision.function == no_pair) {
        continue;
      }
      const std::string_view symbol = profile.comparison().symbol(decision.function);
      names[i] = demangle(symbol);
      if (names[i].size() > longest_kept_whole && decision.status <= Status::inconclusive) {
        for (const std::string& name : {qualified_name(symbol), plain_name(symbol)}) {
          options.emplace_back(i, name);
          patterns.push_back(NamePattern::exactly(name));
        }
      }
    }
    const auto found = profile.find(patterns);
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (const auto& [decision, name] = options[i];
          found[i] == std::vector{workload.decisions[decision].function}) {
        names[decision] = name;
      }
    }
  }
  return names;
}

}  // namespace profgate
