// Pairs the functions of two normalised profiles, and records why.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/profile.hpp"

namespace profgate {

enum class MatchReason {
  none,        ///< Added or removed.
  symbol,      ///< The same symbol in the same file.
  alias,       ///< They share another symbol.
  moved_file,  ///< The same symbol in another file.
  signature,   ///< The same name, with other parameters, template arguments or lambda number.
  scope,       ///< The same name in another namespace or class.
  declared,    ///< The user's list of renames.
  flow_graph,  ///< Another name, with the same flow graph and counts.
  neighbours,  ///< Another name, with the same calls and the same callers, callees or place in the file.
};
[[nodiscard]] std::string_view describe(MatchReason reason);

/// One function on both sides; an id is no_function where it is absent.
struct FunctionPair {
  FunctionId base = no_function;
  FunctionId candidate = no_function;
  MatchReason reason = MatchReason::none;
};

using PairId = std::uint32_t;

/// Every function of each side is in exactly one pair.
struct Matching {
  std::vector<FunctionPair> pairs;
  std::vector<PairId> of_base;       ///< [base function]
  std::vector<PairId> of_candidate;  ///< [candidate function]
};

/// Parameter lists are optional in both names.
struct Rename {
  std::string from;
  std::string to;
};

/// Takes near-linear time.
[[nodiscard]] Matching match_functions(const Profile& base, const Profile& candidate,
                                       const std::vector<Rename>& renames = {});

}  // namespace profgate
