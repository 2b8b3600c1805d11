#include "readers/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "profgate/model/combine.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "readers/processes.hpp"

namespace profgate::readers {
namespace {

/// Of runs that were all cut short, keeps the functions that every one of them reached.
void drop_partly_known_functions(Profile& profile) {
  std::vector<FunctionId> target(profile.functions.size());
  std::iota(target.begin(), target.end(), 0);
  const Column total = profile.summed_self(0);
  const auto calls = profile.summed_calls();
  for (const Run& run : profile.runs) {
    for (FunctionId id = 0; id < target.size(); ++id) {
      const bool is_absent = run.self.front()[id] == 0 && run.calls[id] == unknown_calls;
      if (is_absent && (total[id] != 0 || calls[id] != unknown_calls)) {
        target[id] = no_function;
      }
    }
  }
  merge_functions(profile, target);
}

}  // namespace

Profile combine_files(std::vector<Profile> profiles, const ReadOptions& options) {
  std::vector<std::string> warnings;
  if (!options.one_run && !std::ranges::all_of(profiles, &Profile::cut_short)) {
    const auto is_left_out = [](const Profile& run) { return run.cut_short && run.defects.empty(); };
    for (const Profile& run : profiles) {
      if (is_left_out(run)) {
        warnings.insert(warnings.end(), run.warnings.begin(), run.warnings.end());
      }
    }
    if (const std::size_t left_out = std::erase_if(profiles, is_left_out)) {
      warnings.push_back(fmt::format("Left out {} cut short, in favour of the whole ones.",
                                     count_of(static_cast<double>(left_out), "run")));
    }
  }
  Profile whole = std::move(profiles.front());
  for (Profile& next : std::span(profiles).subspan(1)) {
    if (options.one_run) {
      add_part(whole, std::move(next));
    } else {
      add_runs(whole, std::move(next));
    }
  }
  if (whole.cut_short && whole.runs.size() > 1 && !whole.metrics.empty()) {
    drop_partly_known_functions(whole);
  }
  for (std::string& warning : warnings) {
    whole.warn(std::move(warning));
  }
  return whole;
}

std::string cut_short_warning(std::string_view file) {
  return fmt::format(
      "{} is cut short: its rows do not add up to the whole run, so the functions that it lacks "
      "are unknown, not zero.",
      as_code(file));
}

Profile read_each(const ReadRequest& request, const std::function<Profile(const Input&)>& parse) {
  std::vector<Profile> profiles = parse_each(request.files, parse);
  return std::ranges::any_of(profiles, &Profile::cut_short)
             ? combine_files(std::move(profiles), request.options)
             : combine_processes(std::move(profiles), request.options);
}

}  // namespace profgate::readers
