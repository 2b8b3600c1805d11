// Keeps one comment for each gate on the pull request of a GitHub Actions job.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace profgate::ci {

struct Comment {
  std::string gate;  ///< Tells this gate's comment from those of others.
  std::string markdown;
  std::string author;        ///< The login behind the token; empty to ask GitHub.
  bool only_update = false;  ///< A pull request without the comment gets none.
};

struct CommentProblem {
  std::string reply;  ///< GitHub's status and message.
  bool lacks_permission = false;
};

/// Uses GITHUB_TOKEN. Does nothing if the job's event has no open pull request. `note` is told of each wait.
[[nodiscard]] std::optional<CommentProblem> post_comment(const Comment& comment,
                                                         std::function<void(std::string_view)> note);

}  // namespace profgate::ci
