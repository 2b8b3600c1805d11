#include "profgate/report/bisection.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/result/wording.hpp"

namespace profgate {
namespace {

std::string short_hash(const std::string& commit) { return as_code(commit.substr(0, 12)); }

std::string commits_in_words(std::size_t count) { return count_of(static_cast<double>(count), "commit"); }

/// Empty unless most of some failing total's growth comes after the first failing commit.
std::string later_growth(const Bisection& bisection, const Result& up_to_first, const Result& up_to_bad) {
  for (const WorkloadResult& workload : up_to_bad.workloads) {
    const auto early = std::ranges::find(up_to_first.workloads, workload.name, &WorkloadResult::name);
    const auto whole = std::ranges::find(workload.totals, Verdict::fail, &Total::verdict);
    if (early == up_to_first.workloads.end() || whole == workload.totals.end()) {
      continue;
    }
    const auto part = std::ranges::find(early->totals, whole->event, &Total::event);
    if (part != early->totals.end() && part->candidate - part->base < (whole->candidate - whole->base) / 2) {
      return fmt::format(
          " The growth is spread over more commits: {}{} is {} up to this one, and {} up to {}, {} later. To "
          "find the next, bisect again with {}.",
          report::workload_prefix(up_to_bad, workload.name), report::event_words(whole->event),
          format_change(part->base, part->candidate), format_change(whole->base, whole->candidate),
          short_hash(bisection.bad), commits_in_words(bisection.commits_after_first),
          as_code("--good " + bisection.first.substr(0, 12)));
    }
  }
  return {};
}

}  // namespace

std::string describe_bisection(const Bisection& bisection, std::string_view subject,
                               const Result& up_to_first, const Result& up_to_bad) {
  std::string note =
      fmt::format("The first commit that fails against {} is {}, {}.", short_hash(bisection.good),
                  short_hash(bisection.first), as_code(report::clip(printable(subject), 100)));
  if (!bisection.merge.empty()) {
    note += fmt::format(" The merge {} brought it in.", short_hash(bisection.merge));
  }
  if (const auto& others = bisection.passed_over; !others.empty()) {
    std::vector<std::string> hashes;
    std::ranges::transform(last_items(others, 10), std::back_inserter(hashes), short_hash);
    note += fmt::format(" The cause may also lie in the {} just before it, which did not build or run: {}{}.",
                        others.size() == 1 ? "commit" : commits_in_words(others.size()),
                        hashes.size() < others.size() ? "..., " : "", join(hashes, ", "));
  }
  if (bisection.before_was_inconclusive) {
    note += fmt::format(" {} was inconclusive, so the growth may have begun earlier.",
                        short_hash(bisection.before));
  }
  if (bisection.alone == Trial::fails) {
    note += fmt::format(" This report compares it with {}.", short_hash(bisection.before));
  } else if (bisection.alone == Trial::passes) {
    note += fmt::format(
        " By itself it passes, so the growth is spread over the {} up to it. This report covers them all.",
        commits_in_words(bisection.commits_up_to_first));
  } else {
    note += fmt::format(
        " By itself it is not proven to fail, so the growth may be spread over the {} up to it. This report "
        "covers them all.",
        commits_in_words(bisection.commits_up_to_first));
  }
  return note + (bisection.commits_after_first > 0 ? later_growth(bisection, up_to_first, up_to_bad) : "");
}

std::string no_bisection_note(const Bisection& bisection) {
  return fmt::format(
      "There is no commit to find: {} does not fail against {}. Uncommitted changes were not measured.",
      short_hash(bisection.bad), short_hash(bisection.good));
}

}  // namespace profgate
