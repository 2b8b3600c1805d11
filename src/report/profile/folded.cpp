// Folded stacks, for other flame graph tools:
//   main;parse;Lexer::next() 1204
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/symbols/name.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/log_text.hpp"
#include "profgate/util/text.hpp"
#include "report/profile/renderers.hpp"

namespace profgate::report {

std::string profile_folded(const EvidenceView& view, const RenderOptions& /*options*/) {
  const auto found = std::ranges::find_if(view.profiles, [&](const ProfileView& one) {
    return !one.profile->stacks.empty() &&
           (view.options.event.empty() || one.ranking_metric().name == view.options.event);
  });
  if (found == view.profiles.end()) {
    throw Error(view.evidence->source + " has no stacks to fold",
                "only perf script, pprof and folded profiles have them; --format html draws an estimated "
                "flame graph");
  }
  const Profile& profile = *found->profile;
  const double scale = found->ranking_metric().unit == "seconds" ? 1e9 : 1;  // The counts must be whole.
  std::vector<std::string> names(profile.functions.size());
  std::vector<std::string> lines;
  std::vector<std::string> frames;
  for (std::uint32_t leaf = 0; leaf < profile.stacks.size(); ++leaf) {
    const double count = std::round(profile.stack_costs[found->metric][leaf] * scale);
    if (count <= 0) {
      continue;
    }
    frames.clear();
    for (std::uint32_t node = leaf; node != StackNode::root; node = profile.stacks[node].parent) {
      const FunctionId id = profile.stacks[node].function;
      if (names[id].empty()) {
        names[id] = replace_all(demangle(profile.symbol(id)), ";", ":");
      }
      frames.push_back(names[id]);
    }
    std::ranges::reverse(frames);
    lines.push_back(log_line(fmt::format("{} {:.0f}", join(frames, ";"), count)) + "\n");
  }
  std::ranges::sort(lines);
  return join(lines, "");
}

}  // namespace profgate::report
