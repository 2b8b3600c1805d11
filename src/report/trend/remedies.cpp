#include "report/trend/remedies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "profgate/policy/waivers.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/shell_word.hpp"
#include "profgate/util/text.hpp"

namespace profgate::report::trend {

std::vector<std::string> accept_lines(std::span<const Notice> notices) {
  std::vector<std::string> lines;
  std::set<std::string> seen;
  for (const Notice& notice : notices) {
    if (const std::string entry = waiver_entry(notice.change->waiver);
        !entry.empty() && seen.insert(entry).second) {
      lines.push_back("  - " + entry);
    }
  }
  if (!lines.empty()) {
    lines.insert(lines.begin(), "accept:");
  }
  return lines;
}

std::string waiver_entry(const std::optional<Waiver>& waiver) {
  Waiver offered = waiver.value_or(Waiver());
  offered.reason = placeholder_reason;
  return waiver ? waiver_text(offered) : "";
}

std::string bisect_command(const Notice& notice) {
  const RunLabel& good = notice.workload->runs[notice.change->previous];
  const RunLabel& bad = notice.workload->runs[notice.change->index];
  if (notice.change->status > TrendStatus::old || notice.is_creep() || notice.series->unit.empty() ||
      good.commit.empty() || bad.commit.empty() || names_commit(good.commit, bad.commit) ||
      names_commit(good.commit, bad.sole_parent)) {
    return {};
  }
  std::vector<std::string> command(notice.workload->command.size());
  std::ranges::transform(notice.workload->command, command.begin(), shell_word);
  return fmt::format("profgate bisect --good {} --bad {} --build {} -- {}", shell_word(good.commit),
                     shell_word(bad.commit), bad.build.empty() ? "BUILD" : shell_word(bad.build),
                     command.empty() ? "COMMAND" : join(command, " "));
}

std::vector<std::string> bisect_lines(std::span<const Notice> notices) {
  std::vector<std::string> lines;
  std::vector<std::string> hints;
  for (const Notice& notice : notices) {
    if (std::string command = bisect_command(notice); !command.empty()) {
      add_once(lines, std::move(command));
      if (notice.workload->runs[notice.change->index].build.empty()) {
        add_once<std::string>(
            hints, "# Replace BUILD with your build command, in quotes. 'history add --build' stores it.");
      }
      if (notice.workload->command.empty()) {
        add_once<std::string>(hints, "# Replace COMMAND with the command that was measured.");
      }
    }
  }
  lines.insert(lines.end(), hints.begin(), hints.end());
  return lines;
}

}  // namespace profgate::report::trend
