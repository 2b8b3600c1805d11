// Puts a history's questions to `verdict`, so that a trend has no opinion of its own on what a change means.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "history/trend/environments.hpp"
#include "profgate/history/trend_result.hpp"
#include "profgate/verdict/levels.hpp"

namespace profgate::history {

/// What is kept of the judgement of two groups of stored runs.
struct ComparedRuns {
  struct Function {
    KeptDecision finding;
    std::set<std::string> members;  ///< The symbols of the functions whose cost is in its figure.
  };
  struct Total {
    MeasuredChange figure;
    double accepted = 0;
    Reason reason = Reason::none;
    std::vector<Contributor> causes;  ///< The largest rises and falls, the largest rise first.
  };

  std::string refusal;                  ///< Why the runs cannot be compared; if so, the rest is empty.
  std::vector<Function> functions;      ///< Most important first.
  std::map<std::string, Total> totals;  ///< By event.
  std::optional<Decision> lost_work;

  /// Null if the runs do not have it.
  [[nodiscard]] const Total* total(const Quantity& quantity) const;
};

/// The timeline must outlive it.
class WorkloadJudge {
 public:
  WorkloadJudge(const Timeline& timeline, const Policy& policy, const std::string& today);

  [[nodiscard]] const Policy& policy() const { return *policy_; }
  [[nodiscard]] const LevelJudge& levels() const { return levels_; }
  /// Judges the runs as `compare` does, by what bears on the quantity. This reads them in full, so it is
  /// slow. Null for a CSV file.
  [[nodiscard]] const ComparedRuns* compare(const Quantity& quantity, const Window& before,
                                            const Window& after);

  [[nodiscard]] std::optional<KeptDecision> keep(std::optional<Decision> decision) const;
  /// As if it were new and proven.
  [[nodiscard]] TrendStatus status_of(const Decision& decision) const;
  /// `function` is empty for a total.
  [[nodiscard]] Waiver waiver_for(const Decision& decision, std::string function) const;

 private:
  [[nodiscard]] ComparedRuns judge_runs(const Quantity& quantity, const Window& before,
                                        const Window& after) const;

  const Timeline* timeline_;
  std::shared_ptr<const Policy> policy_;
  std::string today_;
  LevelJudge levels_;
  std::map<std::tuple<std::string, Window, Window>, ComparedRuns> compared_;
};

/// Two levels of a quantity's total, as the verdict takes them.
[[nodiscard]] MeasuredChange figure_of(const Quantity& quantity, BeforeAfter levels);

}  // namespace profgate::history
