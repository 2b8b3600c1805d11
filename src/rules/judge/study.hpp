// One profiler's view of a workload: both profiles, matched, and analysed in each metric that is asked for.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "profgate/diff/analysis.hpp"
#include "profgate/diff/suspects.hpp"
#include "profgate/rules/judge.hpp"

namespace profgate::judging {

/// What holds for a whole workload.
struct Scope {
  const Policy& policy;
  const JudgeOptions& options;
  const Workload& workload;
  Machines machines;

  [[nodiscard]] bool is_interleaved() const { return machines == Machines::interleaved; }
  /// Both sides have a profile, and the candidate's include an exact one.
  [[nodiscard]] bool has_counts() const;
};

class Study {
 public:
  /// `event` is the main metric, which both profiles have. All arguments must outlive the study.
  Study(const Scope& scope, const Profile& base, const Profile& candidate, std::string event);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  [[nodiscard]] const Analysis& main() const { return *analysis(""); }
  [[nodiscard]] const Comparison& comparison() const { return main().comparison(); }
  /// For the main metric if `event` is empty. Null unless both profiles have it.
  [[nodiscard]] const Analysis* analysis(const std::string& event) const;
  [[nodiscard]] const Suspects& suspects() const;

  /// For each pattern, the functions that it matches by their name on either side.
  [[nodiscard]] std::vector<std::vector<PairId>> find(std::span<const NamePattern> patterns) const;
  [[nodiscard]] bool is_named(PairId id, const NamePattern& pattern) const;
  /// In the working set of either side.
  [[nodiscard]] bool is_hot(PairId id) const;
  /// Whether any of its members is.
  [[nodiscard]] bool is_hot(const Cause& cause) const;

 private:
  struct Analysed {
    explicit Analysed(Comparison compared) : comparison(std::move(compared)), analysis(comparison) {}
    Comparison comparison;
    Analysis analysis;
  };
  /// One, or two if it was renamed.
  [[nodiscard]] std::vector<std::string_view> symbols_of(PairId id) const;

  const Scope& scope_;
  const Profile& base_;
  const Profile& candidate_;
  std::string event_;
  Matching matching_;
  mutable std::map<std::string, std::unique_ptr<Analysed>> analyses_;
  mutable std::optional<Suspects> suspects_;
  mutable std::vector<bool> hot_;
};

using Studies = std::vector<std::unique_ptr<Study>>;

[[nodiscard]] Machines compare_machines(const Workload& workload);

}  // namespace profgate::judging
