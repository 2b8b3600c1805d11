// profgate show: displays one profile.
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/destinations.hpp"
#include "cli/options.hpp"
#include "cli/read_options.hpp"
#include "cli/workload_choice.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/report/profile_view.hpp"
#include "profgate/util/lists.hpp"

namespace profgate::cli {

int show_command(const Arguments& arguments) {
  Options options("show PROFILE [OPTIONS]",
                  "Displays one profile: its flat table, call graph, working set and hottest lines.\n"
                  "For a suite of benchmarks, it lists them.");
  Destinations destinations(options, profile_format_names());
  ViewOptions view_options;
  ReadOptions read_options;
  std::string source_url;
  options.flag("raw", "show the data as recorded: a row for each symbol, and runs summed", view_options.raw)
      .value("event", "E", "rank by this metric, not the main one", view_options.event)
      .number("top", "N", "list N functions and lines (default: a screenful; all in json and html)",
              view_options.top)
      .value("source-url", "PREFIX", "link source lines to PREFIX/path#L12", source_url);
  WorkloadChoice choice(options);
  add_read_options(options, read_options);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const std::string& path = options.operands(1, 1).front();
  destinations.check();
  view_options.source_root = source_root();

  std::vector<Evidence> workloads = load_workloads(path, read_options);
  choice.apply(workloads, [](const Evidence& one) { return one.provenance.workload; });
  std::vector<EvidenceView> views;
  std::vector<std::string> warnings;
  for (Evidence& evidence : workloads) {
    for (const std::string& warning : views.emplace_back(view_evidence(evidence, view_options)).warnings) {
      add_once(warnings, warning);
    }
  }
  print_warnings(warnings);
  destinations.write([&](std::string_view format, bool colour) {
    return render_profile(views, format, {.colour = colour, .source_url = source_url});
  });
  return exit_pass;
}

}  // namespace profgate::cli
