#include "ci/github_api.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>

#include "ci/job.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/descriptor.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/process.hpp"
#include "profgate/util/text.hpp"

namespace profgate::ci {
namespace {

constexpr unsigned most_api_attempts = 5;

/// Those of the last response, after any redirects.
std::map<std::string, std::string> read_headers(const std::string& path) {
  std::map<std::string, std::string> headers;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("HTTP/")) {
      headers.clear();
    } else if (const auto colon = line.find(':'); colon != std::string::npos) {
      headers[lower_case(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
  }
  return headers;
}

// <https://api.github.com/x?page=1>; rel="prev", <https://api.github.com/x?page=3>; rel="next"
std::string next_page(const ApiReply& reply) {
  const auto link = reply.headers.find("link");
  for (const auto part : split(link == reply.headers.end() ? std::string_view() : link->second, '<')) {
    if (contains(part, R"(rel="next")")) {
      return std::string(part.substr(0, part.find('>')));
    }
  }
  return {};
}

}  // namespace

std::optional<std::uint64_t> ApiReply::seconds_to_wait(unsigned attempt) const {
  const auto number = [&](const std::string& name) {
    return headers.contains(name) ? parse_u64(headers.at(name)) : std::nullopt;
  };
  const std::uint64_t backoff = std::uint64_t{1} << (attempt - 1);
  if (!is_uncertain() && status != 403 && status != 429) {
    return std::nullopt;
  }
  if (const auto after = number("retry-after")) {
    return after;
  }
  if (is_uncertain()) {
    return backoff;
  }
  if (const auto reset = number("x-ratelimit-reset"); reset && number("x-ratelimit-remaining") == 0U) {
    return *reset - std::min(*reset, static_cast<std::uint64_t>(current_moment())) + 1;
  }
  // A 403 may also be a missing permission.
  const bool is_limit = status == 429 || contains(lower_case(field(body, "/message")), "rate limit");
  return is_limit ? std::optional(60 * backoff) : std::nullopt;
}

GithubApi::GithubApi(std::string root, std::string token, std::function<void(std::string_view)> note)
    : root_(std::move(root)), token_(std::move(token)), note_(std::move(note)) {}

void GithubApi::send(const std::string& method, const std::string& path, const std::string& body) {
  // The token is neither on a command line nor on a disk.
  const Descriptor secret(::memfd_create("header", MFD_CLOEXEC));
  write_all(secret.get(), fmt::format("Authorization: Bearer {}\n", token_), "curl's input");
  folder_.clear();
  ProcessRequest curl{.words = {"curl",
                                "--silent",
                                "--globoff",
                                "--max-time",
                                "30",
                                "--location",
                                "--post301",
                                "--post302",
                                "--request",
                                method,
                                "--header",
                                "@-",
                                "--header",
                                "Accept: application/vnd.github+json",
                                "--user-agent",
                                "profgate",
                                "--dump-header",
                                "headers",
                                "--write-out",
                                "\n%{http_code}",
                                "--url",
                                root_ + path},
                      .folder = folder_.path(),
                      .input = fmt::format("/proc/self/fd/{}", secret.get()),
                      .capture = true};
  if (!body.empty()) {
    write_file(folder_.path() / "request", body);
    curl.words.insert(curl.words.end(),
                      {"--header", "Content-Type: application/json", "--data-binary", "@request"});
  }
  const ProcessResult result = run_process(curl);
  if (result.status.ending == ProcessResult::Ending::not_started) {
    throw Error("curl " + result.describe_ending(), "install curl in an earlier step");
  }
  const std::string_view output = result.output;
  const auto last_line = output.rfind('\n');
  reply_.status = result.succeeded() ? parse_u64(output.substr(last_line + 1)).value_or(0) : 0;
  reply_.headers = read_headers(folder_.path() / "headers");
  reply_.body = parse_or_null(output.substr(0, last_line));
}

bool GithubApi::wait(unsigned attempt) {
  const auto seconds = reply_.seconds_to_wait(attempt);
  if (!seconds || attempt >= most_api_attempts || *seconds > seconds_left_) {
    return false;
  }
  seconds_left_ -= *seconds;
  note_(fmt::format("GitHub answered {:03}; trying again in {} s", reply_.status, *seconds));
  return run_process({.words = {"sleep", std::to_string(*seconds)}}).succeeded();
}

bool GithubApi::request(const std::string& method, const std::string& path, const std::string& body) {
  for (unsigned attempt = 1;; ++attempt) {
    send(method, path, body);
    if (reply_.succeeded() || (method == "POST" && reply_.is_uncertain()) || !wait(attempt)) {
      return reply_.succeeded();
    }
  }
}

std::optional<std::string> GithubApi::find(const std::string& path, std::string_view pointer,
                                           const std::function<bool(const boost::json::value&)>& is_wanted) {
  // The token follows a link only within the API.
  for (std::string url = root_ + path; url.starts_with(root_ + "/"); url = next_page(reply_)) {
    if (!request("GET", url.substr(root_.size())) || !reply_.body.is_array()) {
      return std::nullopt;
    }
    const auto& items = reply_.body.get_array();
    if (const auto* const found = std::ranges::find_if(items, is_wanted); found != items.end()) {
      return field(*found, pointer);
    }
  }
  return "";
}

}  // namespace profgate::ci
