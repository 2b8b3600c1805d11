// GitHub's REST API, through curl: paging, rate limits and server errors.
#pragma once

#include <boost/json/value.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "profgate/util/temporary_folder.hpp"

namespace profgate::ci {

struct ApiReply {
  std::uint64_t status = 0;                    ///< 0 if no answer came.
  std::map<std::string, std::string> headers;  ///< By their names in lower case.
  boost::json::value body;

  [[nodiscard]] bool succeeded() const { return status / 100 == 2; }
  /// The request may or may not have taken effect.
  [[nodiscard]] bool is_uncertain() const { return status == 0 || status >= 500; }
  /// Before another try; nothing if waiting would not help.
  [[nodiscard]] std::optional<std::uint64_t> seconds_to_wait(unsigned attempt) const;
};

class GithubApi {
 public:
  /// `note` is told of each wait.
  GithubApi(std::string root, std::string token, std::function<void(std::string_view)> note);

  /// `path` follows the root. Tries again where that can help, but never repeats a POST that may have taken
  /// effect. False if it failed.
  bool request(const std::string& method, const std::string& path, const std::string& body = {});
  /// The member at `pointer` of the first wanted item of a paged list; empty if none is wanted, and nothing
  /// if the list cannot be read.
  std::optional<std::string> find(const std::string& path, std::string_view pointer,
                                  const std::function<bool(const boost::json::value&)>& is_wanted);
  /// Waits as the last reply asks. False if that would not help, or would take too long.
  bool wait(unsigned attempt);
  [[nodiscard]] const ApiReply& last_reply() const { return reply_; }

 private:
  void send(const std::string& method, const std::string& path, const std::string& body);

  std::string root_;
  std::string token_;
  std::function<void(std::string_view)> note_;
  TemporaryFolder folder_;
  ApiReply reply_;
  std::uint64_t seconds_left_ = 200;  ///< Of waiting, for all requests together.
};

}  // namespace profgate::ci
