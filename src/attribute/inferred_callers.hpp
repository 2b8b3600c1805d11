// Works out callers from execution counts, for profiles that have no call graph.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <vector>

#include "attribute/flow_changes.hpp"

namespace profgate {

class InferredCallers {
 public:
  /// How well a function's changed counts account for a change in another's calls.
  enum class Fit { none, near, proportional, exact };
  struct Guess {
    PairId caller = no_pair;
    Fit fit = Fit::none;
  };

  /// Both arguments must outlive this.
  InferredCallers(const Comparison& comparison, const FlowChanges& changes);

  /// The function that most likely makes the extra calls to `callee`, or has stopped making them.
  [[nodiscard]] Guess of_changed_calls(PairId callee) const;
  /// The same among the functions that changed for a reason of their own: one that fits well, or the only
  /// one that there is; else no_pair.
  [[nodiscard]] PairId origin_of_changed_calls(PairId callee) const;
  /// A call repeated on one line may leave its caller's counts as they were. This is the user function with a
  /// block that ran as often as `callee` used to be called, if the calls are now a small multiple of that; or
  /// no_pair.
  [[nodiscard]] PairId repeating_caller(PairId callee) const;
  /// The user function that most likely calls `callee`, whose calls need not have changed; or no_pair.
  [[nodiscard]] PairId user_caller(PairId callee) const;
  /// Its counts changed for a reason of its own, not just because it is called more or less often.
  [[nodiscard]] bool is_origin(const ChangedFunction& change) const;

 private:
  void index_changes();
  [[nodiscard]] Fit fit(const FlowChange& caller, PairId callee) const;
  [[nodiscard]] Guess best_caller(PairId callee, std::vector<const FlowChange*> options) const;
  [[nodiscard]] bool may_call(PairId caller, PairId callee) const;
  [[nodiscard]] PairId break_tie(PairId callee, std::span<const PairId> tied,
                                 std::span<const PairId> others) const;

  /// Functions that ran. Telling which are the user's demangles them, so it waits until they are asked for.
  struct Group {
    std::vector<PairId> functions;
    bool sifted = false;
  };
  struct Index {
    boost::unordered_flat_map<double, Group> by_count;
    boost::unordered_flat_map<StringId, Group> by_object;
  };
  [[nodiscard]] Index& index() const;
  /// The first few.
  [[nodiscard]] std::vector<PairId> user_code_in(Group& group) const;

  const Comparison& comparison_;
  const FlowChanges& changes_;
  /// Keyed by a count that was gained or rose by that much; negative for the opposite.
  boost::unordered_flat_map<double, std::vector<const FlowChange*>> by_count_;
  std::vector<const FlowChange*> largest_origins_;
  mutable std::optional<Index> index_;
};

}  // namespace profgate
