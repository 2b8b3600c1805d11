#include "profgate/match/match.hpp"

#include "match/pairing.hpp"

namespace profgate {

std::string_view describe(MatchReason reason) {
  switch (reason) {
    case MatchReason::symbol:
      return "same symbol";
    case MatchReason::alias:
      return "same alias";
    case MatchReason::moved_file:
      return "same symbol in another file";
    case MatchReason::signature:
      return "same name, other signature";
    case MatchReason::scope:
      return "same name in another scope";
    case MatchReason::declared:
      return "renamed in the rules";
    case MatchReason::flow_graph:
      return "same flow graph and calls";
    case MatchReason::neighbours:
      return "same calls and neighbours";
    case MatchReason::none:
      break;
  }
  return "unmatched";
}

Matching match_functions(const Profile& base, const Profile& candidate, const std::vector<Rename>& renames) {
  matching::Pairing pairing(base, candidate);
  matching::match_by_name(pairing, renames);
  matching::match_by_structure(pairing);
  return pairing.finish();
}

}  // namespace profgate
