#include "profgate/record/bisection.hpp"

#include <bit>
#include <iterator>
#include <optional>
#include <set>

#include "profgate/record/commit_range.hpp"

namespace profgate {
namespace {

/// The middle of the longest run of places that lie between the known ones. Commits that do not build come
/// in rows, so this keeps away from them.
std::optional<std::size_t> next_place(const std::set<std::size_t>& known) {
  std::optional<std::size_t> place;
  std::size_t longest = 1;
  for (auto low = known.begin(), high = std::next(low); high != known.end(); low = high++) {
    if (*high - *low > longest) {
      longest = *high - *low;
      place = *low + longest / 2;
    }
  }
  return place;
}

/// The comparisons that find one of so many commits: the halvings, and that commit against the one before.
std::size_t steps_among(std::size_t commits) { return commits > 1 ? std::bit_width(commits - 1) + 1 : 0; }

Bisection bisect_line(const std::vector<std::string>& line, const CompareCommits& compare) {
  Bisection found{.good = line.front()};
  std::size_t last = line.size();
  Trial trial = Trial::unmeasured;
  while (trial == Trial::unmeasured && --last > 0) {
    trial = compare(found.good, line[last], 1 + steps_among(last));
  }
  found.bad = last > 0 ? line[last] : "";
  if (trial != Trial::fails) {
    return found;
  }
  // The first does not fail, the last does, and those between could not be measured.
  std::set<std::size_t> known{0, last};
  while (const auto place = next_place(known)) {
    const auto at = known.insert(*place).first;
    trial = compare(found.good, line[*place], steps_among(*known.rbegin() - *known.begin()));
    if (trial == Trial::fails) {
      known.erase(std::next(at), known.end());
    } else if (trial != Trial::unmeasured) {
      known.erase(known.begin(), at);
      found.before_was_inconclusive = trial == Trial::inconclusive;
    }
  }
  const std::size_t before = *known.begin();
  const std::size_t first = *known.rbegin();
  found.before = line[before];
  found.first = line[first];
  for (std::size_t place = before + 1; place < first; ++place) {
    found.passed_over.push_back(line[place]);
  }
  found.alone = before == 0 ? Trial::fails : compare(found.before, found.first, 1);
  found.commits_up_to_first = first;
  found.commits_after_first = last - first;
  return found;
}

/// A branch may lack what the main line has gained since, so its commits are compared with its own start.
std::optional<Bisection> bisect_merged(const record::Repository& repository, const Bisection& merge,
                                       const CompareCommits& compare) {
  for (const std::string& parent : repository.git_lines({"rev-parse", merge.first + "^@"})) {
    const auto start = repository.try_git({"merge-base", merge.before, parent});
    if (start && *start != parent) {
      if (Bisection found = bisect_line(line_of_descent(repository, *start, parent), compare);
          !found.first.empty()) {
        found.merge = merge.merge.empty() ? merge.first : merge.merge;
        return found;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Bisection bisect(const record::Repository& repository, const std::string& good, const std::string& bad,
                 const CompareCommits& compare) {
  Bisection found = bisect_line(line_of_descent(repository, good, bad), compare);
  while (!found.first.empty() && found.alone == Trial::fails && found.passed_over.empty()) {
    auto inner = bisect_merged(repository, found, compare);
    if (!inner) {
      break;
    }
    found = std::move(*inner);
  }
  return found;
}

}  // namespace profgate
