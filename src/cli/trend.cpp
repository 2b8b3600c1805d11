// profgate trend
#include "profgate/history/trend.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/destinations.hpp"
#include "cli/options.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/report/trend_formats.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"

namespace profgate::cli {

int trend_command(const Arguments& arguments) {
  Options options("trend DIR|FILE.csv [OPTIONS]",
                  "Finds steps and creep in a history store or a CSV file. Exits 1 for a new regression.");
  std::string rules;
  std::string since;
  std::string commit_url;
  TrendOptions trend{.today = current_date()};
  options.value("since", "REF|DATE", "measure creep from this tag, commit or date", since)
      .value("rules", "FILE", "the rules file, or a preset's name", rules)
      .value("name", "WORKLOAD", "only this workload", trend.workload)
      .value("commit-url", "PREFIX", "link each commit as PREFIX/HASH", commit_url);
  Destinations destinations(options, trend_format_names());
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const std::string& source = options.operands(1, 1).front();
  destinations.check();
  Policy policy = load_policy(rules);
  if (!since.empty()) {
    policy.trend.since = since;
  }

  const TrendResult result = analyse_trend(source, policy, trend);
  print_warnings(trend_warnings(result));
  destinations.write([&](std::string_view format, bool colour) {
    return render_trend(result, format, {.colour = colour, .commit_url = commit_url});
  });
  if (result.verdict != Verdict::fail && result.obstacle == Obstacle::newest_broken) {
    throw Error("the workload broke in the newest run, so there is no verdict",
                "repair it and add a newer run; if the change is intended, add the waiver in the warning");
  }
  if (result.verdict != Verdict::fail && result.obstacle == Obstacle::newest_damaged) {
    throw Error("a damaged file may be the newest run, so there is no verdict",
                "restore or delete the file, or add a newer run");
  }
  return result.fails_build ? exit_fail : exit_pass;
}

}  // namespace profgate::cli
