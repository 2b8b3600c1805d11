#include "profgate/ci/comment.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "ci/github_api.hpp"
#include "ci/job.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/url.hpp"

namespace profgate::ci {
namespace {

namespace json = boost::json;

/// Its number; empty if there is none, and nothing if GitHub did not say.
std::optional<std::string> find_pull_request(GithubApi& api, const std::string& repository) {
  const json::value event = github_event();
  if (field(event, "/workflow_run/event") != "pull_request") {
    return field(event, "/pull_request/number");
  }
  // Such an event names no pull request for a fork, and a number in the artifact could be anyone's. A pull
  // request that has moved on since matches nothing, and its newer run will comment.
  const std::string fork = field(event, "/workflow_run/head_repository/full_name");
  const std::string head = fork.substr(0, fork.find('/')) + ":" + field(event, "/workflow_run/head_branch");
  return api.find(repository + "/pulls?state=open&per_page=100&head=" + percent_encoded(head), "/number",
                  [&](const json::value& pull) {
                    return field(pull, "/head/sha") == field(event, "/workflow_run/head_sha") &&
                           field(pull, "/head/repo/full_name") == fork;
                  });
}

/// Empty for an app's token, which may not ask who it is.
std::optional<std::string> find_author(GithubApi& api) {
  if (api.request("GET", "/user")) {
    return field(api.last_reply().body, "/login");
  }
  return api.last_reply().status == 403 ? std::optional<std::string>("") : std::nullopt;
}

bool write_comment(GithubApi& api, const Comment& comment) {
  const std::string repository = "/repos/" + variable("GITHUB_REPOSITORY");
  const auto number = find_pull_request(api, repository);
  if (!number || number->empty()) {
    return number.has_value();
  }
  const auto author = comment.author.empty() ? find_author(api) : comment.author;
  if (!author) {
    return false;
  }
  // The marker counts only as the last line, where no quoted comment or function name can put it.
  const std::string marker =
      fmt::format("\n<!-- profgate:{} -->", percent_encoded(comment.gate.substr(0, 800)));
  const auto is_ours = [&](const json::value& other) {
    return (author->empty() ? field(other, "/user/type") == "Bot" : field(other, "/user/login") == *author) &&
           trim(field(other, "/body")).ends_with(marker);
  };
  const std::string body = json::serialize(json::object{{"body", valid_utf8(comment.markdown) + marker}});
  const std::string comments = fmt::format("{}/issues/{}/comments", repository, *number);
  // Looks again before each try: a failed create may have gone through, and a comment may have been deleted.
  bool may_try_again = true;
  for (unsigned attempt = 1; attempt <= 3 && may_try_again; ++attempt) {
    const auto id = api.find(comments + "?per_page=100", "/id", is_ours);
    if (!id || (id->empty() && comment.only_update)) {
      return id.has_value();
    }
    if (id->empty() ? api.request("POST", comments, body)
                    : api.request("PATCH", fmt::format("{}/issues/comments/{}", repository, *id), body)) {
      return true;
    }
    may_try_again =
        id->empty() ? api.last_reply().is_uncertain() && api.wait(attempt) : api.last_reply().status == 404;
  }
  return false;
}

}  // namespace

std::optional<CommentProblem> post_comment(const Comment& comment,
                                           std::function<void(std::string_view)> note) {
  for (const char* name : {"GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_EVENT_PATH"}) {
    if (variable(name).empty()) {
      throw Error(fmt::format("{} is not set", name),
                  "comment from a job of GitHub Actions, and give it the token");
    }
  }
  GithubApi api(variable("GITHUB_API_URL"), variable("GITHUB_TOKEN"), std::move(note));
  if (write_comment(api, comment)) {
    return std::nullopt;
  }
  const ApiReply& reply = api.last_reply();
  return CommentProblem{
      .reply = fmt::format("status {:03} {}", reply.status,
                           printable(field(reply.body, "/message").substr(0, 200))),
      .lacks_permission = (reply.status == 403 || reply.status == 404) && !reply.seconds_to_wait(1)};
}

}  // namespace profgate::ci
