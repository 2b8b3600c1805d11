// Writes a run into a store. A file's name holds a hash of its bytes, so two jobs never write different
// content to one name.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "history/store/align.hpp"
#include "history/store/names.hpp"
#include "history/store/run_file.hpp"
#include "history/store/summary.hpp"
#include "profgate/history/store.hpp"
#include "profgate/match/normalise.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/gzip.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/output_file.hpp"

namespace profgate {
namespace history {
namespace {

/// A year of runs of this size stays under 50 MB, so they need no base file.
constexpr std::size_t largest_standalone_run = 128'000;

void prepare_for_store(Evidence& evidence) {
  for (Profile& profile : evidence.profiles) {
    if (!profile.defects.empty()) {
      throw Error({.file = evidence.source}, profile.defects.front().cause, profile.defects.front().cure);
    }
    normalise(profile);
  }
}

/// False if there were none.
bool drop_lines(Evidence& evidence) {
  bool had_lines = false;
  for (Profile& profile : evidence.profiles) {
    had_lines |= !std::exchange(profile.lines, {}).empty();
    profile.call_sites.clear();
  }
  return had_lines;
}

RunContent content_of(const Evidence& evidence) {
  const std::string snapshot = encode_snapshot(evidence);
  return {.summary = encode_summary(evidence), .snapshot = gunzip(snapshot, evidence.source)};
}

std::uint64_t identity_of(const RunLabel& label, const RunContent& content) {
  auto identity = stable_hash(content.snapshot, static_cast<std::uint64_t>(label.date.value_or(-1)));
  for (const std::string* text : {&label.workload, &label.machine, &label.commit}) {
    identity = stable_hash(*text, identity);
  }
  return identity;
}

/// Differences grow as the program drifts from the base. A new one is due once that growth has cost as
/// much as a new one would.
bool is_outgrown(const std::string& base_path, const std::vector<StoredRun>& runs) {
  std::vector<std::uint64_t> sizes;
  for (const StoredRun& run : runs) {
    if (run.base_path == base_path) {
      sizes.push_back(run.bytes);
    }
  }
  std::uint64_t growth = 0;
  for (std::size_t i = 2; i < sizes.size(); ++i) {  // The first run is the base itself.
    growth += sizes[i] - std::min(sizes[i], sizes[1]);
  }
  return growth > std::filesystem::file_size(base_path);
}

/// Sets the run's base, writing a new one if need be, and returns the run's bytes.
std::string encode_against_base(StoredRun& run, Evidence evidence, const RunContent& content,
                                const std::filesystem::path& folder, const std::vector<StoredRun>& runs) {
  for (const StoredRun& other : runs) {
    if (std::filesystem::path(other.base_path).parent_path() == folder) {
      run.base_path = other.base_path;
    }
  }
  if (!run.base_path.empty() && !is_outgrown(run.base_path, runs)) {
    const RunContent base = read_base(run.base_path);
    for (const SummaryTable& table : decode_summary(base.summary, run.base_path)) {
      if (const auto profile = std::ranges::find(evidence.profiles, table.tool, &Profile::tool);
          profile != evidence.profiles.end()) {
        align_functions(*profile, table);
      }
    }
    return encode_run_file(run, content_of(evidence), base);
  }
  const std::string base = encode_run_file({}, content, {});
  run.base_path = folder / fmt::format("{:016x}{}", stable_hash(base), base_extension);
  write_file(run.base_path, base);
  return encode_run_file(run, content, content);
}

}  // namespace
}  // namespace history

std::string compiler_of(const Evidence& evidence) {
  std::string compiler = evidence.provenance.compiler;
  for (const Profile& profile : evidence.profiles) {
    compiler = compiler.empty() ? profile.compiler : compiler;
  }
  return compiler;
}

AddedRun add_to_store(const std::string& store, Evidence evidence, RunLabel label) {
  using namespace history;
  prepare_for_store(evidence);
  RunContent content = content_of(evidence);
  const auto workload = std::filesystem::path(store) / folder_name(label.workload);
  const auto folder = workload / folder_name(label.machine);
  if (is_symlink(workload) || is_symlink(folder)) {
    throw Error(fmt::format("{} leads through a link, and perhaps out of the store", folder.string()),
                "replace the link with a folder");
  }
  const auto runs = is_directory(workload) ? list_store(workload).runs : std::vector<StoredRun>();

  StoredRun run{.identity = identity_of(label, content)};
  const auto same = std::ranges::find(runs, run.identity, &StoredRun::identity);
  if (same == runs.end()) {
    label.date = std::clamp<std::int64_t>(label.date.value_or(current_moment()), 0, latest_moment);
    for (const StoredRun& other : runs) {
      run.sequence = std::max(run.sequence, other.label.date == label.date ? other.sequence + 1 : 0);
    }
  } else {
    const auto is_known = [&](const std::string& tag) {
      return std::ranges::count(same->label.tags, tag) > 0;
    };
    if (std::ranges::all_of(label.tags, is_known)) {
      return {.path = same->path};
    }
    label.date = same->label.date;
    run.sequence = same->sequence;
  }
  run.label = std::move(label);

  std::string bytes = encode_run_file(run, content, {});
  if (bytes.size() > largest_standalone_run && drop_lines(evidence)) {
    content = content_of(evidence);
    bytes = encode_run_file(run, content, {});
  }
  if (bytes.size() > largest_standalone_run) {
    bytes = encode_against_base(run, std::move(evidence), content, folder, runs);
  }
  const std::string path =
      folder / fmt::format("{}-{}-{:016x}{}", date_stamp(*run.label.date),
                           folder_name(run.label.commit).substr(0, 12), stable_hash(bytes), run_extension);
  write_file(path, bytes);
  return {.path = path, .is_new = true};
}

}  // namespace profgate
