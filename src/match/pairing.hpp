// The state of a matching in progress, and the one way in which functions get paired.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "profgate/match/match.hpp"

namespace profgate::matching {

struct Half {
  explicit Half(const Profile& source);

  [[nodiscard]] bool is_free(FunctionId id) const { return partner[id] == no_function; }
  [[nodiscard]] bool ran(FunctionId id) const { return calls[id] != 0 || cost[id] > 0; }
  [[nodiscard]] std::uint64_t shape(FunctionId id) const {
    return profile.flow_graphs.empty() ? 0 : profile.flow_graphs[id].shape;
  }

  const Profile& profile;
  std::vector<std::int64_t> calls;  ///< For one run.
  Column cost;                      ///< For one run, in the main metric.
  std::vector<FunctionId> partner;
};

/// 0 for the baseline, 1 for the candidate.
using SideIndex = std::size_t;
/// Equal keys may be paired; a function without one takes no part.
using Key = std::optional<std::uint64_t>;
using KeyOf = std::function<Key(SideIndex, FunctionId)>;

struct Keyed {
  std::uint64_t key;
  FunctionId id;
  auto operator<=>(const Keyed&) const = default;
};

/// What to do where a key has several functions on a side.
enum class Ties { leave, pair_most_alike };

class Pairing {
 public:
  Pairing(const Profile& base, const Profile& candidate);

  [[nodiscard]] const Half& side(SideIndex index) const { return sides_[index]; }
  /// False once one side has no free function left.
  [[nodiscard]] bool is_open() const;
  /// The baseline function of each pair, in the order in which the pairs were made.
  [[nodiscard]] const std::vector<FunctionId>& made() const { return made_; }
  /// A number that is the same for both functions of a pair. None for a free function.
  [[nodiscard]] Key identity(SideIndex index, FunctionId id) const;

  void pair(FunctionId base, FunctionId candidate, MatchReason reason);
  /// Pairs free functions with equal keys.
  void pair_by(const KeyOf& key_of, MatchReason reason, Ties ties);
  /// The same, among the given free functions.
  void pair_among(std::array<std::vector<Keyed>, 2>& entries, MatchReason reason, Ties ties);

  [[nodiscard]] Matching finish() const;

 private:
  [[nodiscard]] double distance(FunctionId base, FunctionId candidate) const;
  void pair_most_alike(std::span<Keyed> base, std::span<Keyed> candidate, MatchReason reason);

  std::array<Half, 2> sides_;
  std::vector<MatchReason> reasons_;  ///< [base function]
  std::vector<FunctionId> made_;
};

/// Pairs what symbols and names can tell.
void match_by_name(Pairing& pairing, const std::vector<Rename>& renames);
/// Pairs renamed functions by their flow graphs, calls and neighbours.
void match_by_structure(Pairing& pairing);

}  // namespace profgate::matching
