// profgate report: renders saved results, merging them if there are several.
#include <algorithm>
#include <filesystem>
#include <limits>
#include <utility>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/result_output.hpp"
#include "profgate/report/result_formats.hpp"
#include "profgate/util/input.hpp"

namespace profgate::cli {
namespace {

void name_unnamed_workloads(Result& result, const std::string& name) {
  bool renamed = false;
  for (WorkloadResult& workload : result.workloads) {
    if (workload.name.empty()) {
      workload.name = name;
      workload.named_after_file = renamed = true;
    }
  }
  for (Finding& finding : result.findings) {
    if (renamed && finding.workload.empty()) {
      finding.workload = name;
    }
  }
}

/// The file's stem; with its folder where files share a stem, as downloaded artifacts do.
std::string name_from_file(const std::filesystem::path& path, const std::vector<std::string>& all) {
  const auto has_same_stem = [&](const std::filesystem::path& other) { return other.stem() == path.stem(); };
  const bool is_shared = std::ranges::count_if(all, has_same_stem) > 1;
  return (is_shared ? path.parent_path().filename() / path.stem() : path.stem()).string();
}

}  // namespace

int report_command(const Arguments& arguments) {
  Options options(
      "report RESULT.json... [OPTIONS]",
      "Renders a result saved by 'compare --format json' in any format, or merges several into one "
      "verdict.\nThe exit status is that of the comparison, or 2 if a shard is missing or repeated.");
  bool partial = false;
  options.flag("partial", "render the shards that are given, though others are missing", partial);
  ResultOutput output(options);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const std::vector<std::string>& paths = options.operands(1, std::numeric_limits<std::size_t>::max());
  output.check();
  std::vector<Result> parts;
  for (const std::string& path : paths) {
    parts.push_back(read_result(Input::open(path)));
    if (paths.size() > 1) {
      name_unnamed_workloads(parts.back(), name_from_file(path, paths));
    }
  }
  Result result = paths.size() == 1 ? std::move(parts.front()) : merge_results(std::move(parts));
  require_shards(result, partial);
  return output.publish(std::move(result));
}

}  // namespace profgate::cli
