#include "profgate/record/commit_range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate {

// Each line of git's is a commit and then its parents.
std::vector<std::string> line_of_descent(const record::Repository& repository, const std::string& ancestor,
                                         const std::string& commit) {
  std::map<std::string, std::vector<std::string>, std::less<>> descendants{{ancestor, {}}};
  const std::string range = ancestor + ".." + commit;
  for (const std::string& line :
       repository.git_lines({"rev-list", "--ancestry-path", "--parents", range, "--"})) {
    const auto hashes = split(line, ' ');
    descendants.try_emplace(std::string(hashes.front()), hashes.begin() + 1, hashes.end());
  }
  std::vector<std::string> line{commit};
  while (line.back() != ancestor) {
    const auto& parents = descendants.at(line.back());
    line.push_back(
        *std::ranges::find_if(parents, [&](const auto& parent) { return descendants.contains(parent); }));
  }
  std::ranges::reverse(line);
  return line;
}

std::vector<DatedCommit> commits_in_range(const record::Repository& repository, const std::string& range,
                                          std::size_t step) {
  const auto dots = range.find("..");
  const auto or_head = [](const std::string& name) { return name.empty() ? "HEAD" : name; };
  const std::string newest =
      repository.baseline_commit(dots == std::string::npos ? range : or_head(range.substr(dots + 2)), true);
  std::vector<std::string> arguments{"rev-list", "--first-parent", "--timestamp", newest};
  std::optional<std::int64_t> since;
  if (const std::string start = or_head(range.substr(0, dots)); dots != std::string::npos) {
    since = repository.find(start) ? std::nullopt : parse_moment(start);
    if (!since) {
      arguments.push_back("^" + repository.baseline_commit(start, true));
    }
  }
  arguments.emplace_back("--");
  auto depth =
      parse_u64(repository.git_lines({"rev-list", "--first-parent", "--count", newest, "--"}).front())
          .value();
  std::vector<DatedCommit> commits;
  for (const std::string& line : repository.git_lines(arguments)) {
    const auto fields = split(line, ' ');
    const std::int64_t date = parse_i64(fields.front()).value_or(0);
    if (since && date < *since) {
      break;
    }
    if (--depth % step == 0 || commits.empty()) {
      commits.push_back({std::string(fields.back()), date});
    }
  }
  if (commits.empty()) {
    throw Error(fmt::format("the range {} holds no commit", excerpt(range)),
                "put the older end first, as in v1.0..main or 2026-01-01..main");
  }
  std::ranges::reverse(commits);
  return commits;
}

}  // namespace profgate
