// Picks the commit that a CI job's change is judged against, and fetches what the job's clone lacks of it.
#pragma once

#include <optional>
#include <string>

namespace profgate::ci {

struct Baseline {
  std::string commit;
  std::string reason;  ///< Completes "the baseline is ...": "the merge base".
};

/// For a job of GitHub Actions, GitLab CI or Jenkins, or for `against` if that is not empty. Nothing for a
/// GitLab pipeline that has no change to judge. Afterwards the commit can be checked out without credentials.
[[nodiscard]] std::optional<Baseline> fetch_baseline(const std::string& against);

/// The commit whose stored runs stand for the baseline's. That is the baseline itself, except for a merge
/// queue's base that the store lacks: it was never pushed, so the branch that the queue merges into is taken.
[[nodiscard]] std::string stored_commit_for(const Baseline& baseline, const std::string& store);

}  // namespace profgate::ci
