#include "record/instrumentation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "profgate/symbols/executable.hpp"
#include "profgate/symbols/image.hpp"
#include "profgate/util/text.hpp"

namespace profgate::record {
namespace {

constexpr const char* use_plain_build = "build without instrumentation";

/// What the program's instrumentation does not follow.
struct BlindSpots {
  bool counts = false;  ///< It is instrumented at all.
  bool fork = false;
  bool exec = false;
};

/// GCC hooks fork and exec only in its GNU dialects, and clang always. gprof's forks are mended by the
/// tracer.
BlindSpots blind_spots(const Profile& profile, const std::string& program) {
  const auto names = symbol_names(program);
  const auto has_prefix = [&](std::string_view prefix) {
    const auto found = names.lower_bound(prefix);
    return found != names.end() && found->starts_with(prefix);
  };
  const bool execs = has_prefix("execl") || has_prefix("execv") || names.contains("fexecve");
  if (profile.tool == "gprof") {
    const bool counts = names.contains("_mcleanup");
    return {.counts = counts, .exec = counts && execs};
  }
  const bool counts = names.contains("__gcov_init");
  return {.counts = counts,
          .fork = counts && (names.contains("fork") || names.contains("daemon")) &&
                  !names.contains("__gcov_fork"),
          .exec = counts && execs && !has_prefix("__gcov_exec")};
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

/// Known only for x86-64, where an atomic counter is a `lock add`, `lock inc` or `lock xadd` on a global.
/// Each instrumented object names its .gcda file, and has at least one counter.
bool has_plain_counters(const std::string& program) {
  const std::string bytes = loaded_bytes(program);
  if (bytes.empty() || !read_executable(program).is_x86) {
    return false;
  }
  std::size_t atomic_updates = 0;
  for (const char* instruction : {"\xf0\x48\x83\x05", "\xf0\x48\xff\x05", "\xf0\x48\x0f\xc1"}) {
    atomic_updates += occurrences(bytes, instruction);
  }
  return atomic_updates < occurrences(bytes, ".gcda");
}

}  // namespace

bool may_lose_track(const Profile& profile, const std::set<std::string>& programs) {
  return std::ranges::any_of(programs, [&](const std::string& program) {
    const BlindSpots blind = blind_spots(profile, program);
    return blind.exec || (blind.fork && profile.merged_processes > 1);
  });
}

std::optional<Defect> process_defect(const Profile& profile, std::span<const TracedProgram> trace) {
  const bool is_gcov = profile.tool == "gcov";
  const std::string cure =
      is_gcov ? fmt::format("compile with a GNU dialect (-std=gnu17, -std=gnu++20), or {}", use_plain_build)
              : use_plain_build;
  std::map<std::string, BlindSpots> blind;
  std::uint64_t started = 0;
  std::string_view forking;
  for (const TracedProgram& program : trace) {
    const auto [entry, is_new] = blind.try_emplace(program.executable);
    const BlindSpots& spots =
        is_new ? entry->second = blind_spots(profile, program.executable) : entry->second;
    // What a child does between its fork and its exec is as good as nothing.
    if (spots.exec && program.replaced && !program.forked) {
      return Defect{fmt::format("{} calls exec, and {} loses all that it counted before",
                                as_code(base_name(program.executable)), profile.tool),
                    cure};
    }
    started += spots.counts && !program.forked ? 1 : 0;
    forking =
        spots.fork && program.forked && !program.replaced ? std::string_view(program.executable) : forking;
  }
  if (forking.empty() || profile.merged_processes <= started) {
    return std::nullopt;
  }
  return Defect{fmt::format("{} forks, and gcov counts again in each child what came before the fork",
                            as_code(base_name(forking))),
                cure};
}

std::optional<Defect> race_defect(const Profile& profile, const std::set<std::string>& threaded_programs) {
  if (sum(profile.runs.back().self.front()) == sum(profile.runs.front().self.front())) {
    return std::nullopt;
  }
  const auto racy = std::ranges::find_if(threaded_programs, has_plain_counters);
  if (racy == threaded_programs.end()) {
    return std::nullopt;
  }
  return Defect{
      fmt::format("the counts differ from run to run, and the threads of {} can race on the counters",
                  as_code(base_name(*racy))),
      "compile with -fprofile-update=atomic"};
}

}  // namespace profgate::record
