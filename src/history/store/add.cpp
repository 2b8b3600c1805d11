// Writes a run into a store. A file's name holds a hash of its bytes, so two jobs never write different
// content to one name.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "history/store/align.hpp"
#include "history/store/list.hpp"
#include "history/store/names.hpp"
#include "history/store/run_file.hpp"
#include "profgate/history/store.hpp"
#include "profgate/match/normalise.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace history {
namespace {

/// A year of runs of this size takes 12 MB, so they need no base file.
constexpr std::size_t largest_standalone_run = 32'000;
/// In a larger run, the costs of lines would take more room than all the rest.
constexpr std::size_t largest_run_with_lines = 128'000;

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

std::uint64_t identity_of(const RunLabel& label, std::string_view snapshot) {
  auto identity = stable_hash(snapshot, static_cast<std::uint64_t>(label.date.value_or(-1)));
  for (const std::string* text : {&label.workload, &label.machine, &label.commit}) {
    identity = stable_hash(*text, identity);
  }
  return identity;
}

std::string encode_against(const StoredRun& run, Evidence& evidence, const BaseFile& base) {
  for (Profile& profile : evidence.profiles) {
    const auto old = std::ranges::find(base.evidence.profiles, profile.tool, &Profile::tool);
    if (old != base.evidence.profiles.end()) {
      align_functions(profile, *old);
    }
  }
  return encode_run_file(run, encode_snapshot(evidence), base);
}

/// Writes a run as its difference from a base file in its folder.
class BaseChooser {
 public:
  BaseChooser(StoredRun run, Evidence evidence, std::filesystem::path folder)
      : run_(std::move(run)), evidence_(std::move(evidence)), folder_(std::move(folder)) {}

  /// The run's bytes, after writing a new base if need be.
  std::string encode() && {
    try {
      if (auto bytes = is_directory(folder_) ? with_existing_base() : std::nullopt) {
        return std::move(*bytes);
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a file that is damaged, or gone, is of no use.
    }
    for (Profile& profile : evidence_.profiles) {
      align_functions(profile, {});
    }
    const std::string base = encode_run_file({}, encode_snapshot(evidence_), {});
    const std::string path = folder_ / fmt::format("{:016x}{}", stable_hash(base), base_extension);
    write_file(path, base);
    return with_base(path);
  }

 private:
  std::string with_base(const std::string& path) {
    run_.base_path = path;
    return encode_against(run_, evidence_, read_base(path));
  }

  std::optional<std::string> with_existing_base() {
    auto runs = list_store(folder_).runs;
    std::erase_if(runs, [](const StoredRun& run) { return run.base_path.empty(); });
    const auto users = [&](const std::string& base) {
      return std::ranges::count(runs, base, &StoredRun::base_path);
    };
    auto newest = std::filesystem::file_time_type::min();
    if (!runs.empty()) {
      const StoredRun neighbour = std::ranges::min(
          runs, {}, [&](const StoredRun& run) { return std::abs(*run.label.date - *run_.label.date); });
      std::string bytes = with_base(neighbour.base_path);
      // Differences grow steadily as the program drifts from its base. A new one is due once that growth has
      // cost as much as a new one would.
      Evidence near = load_stored_run(neighbour);
      const std::size_t least =
          encode_against(run_, evidence_, {encode_snapshot(near), std::move(near)}).size();
      const std::size_t drift = bytes.size() - std::min(bytes.size(), least);
      if (drift * static_cast<std::size_t>(users(neighbour.base_path)) / 2 <=
          std::filesystem::file_size(neighbour.base_path)) {
        return bytes;
      }
      newest = std::filesystem::last_write_time(neighbour.base_path);
    }
    // One that no run uses was left by pruning, or by a job that was killed after writing it.
    std::string unused;
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
      if (entry.path().extension() == base_extension && entry.last_write_time() > newest &&
          users(entry.path()) == 0) {
        newest = entry.last_write_time();
        unused = entry.path();
      }
    }
    return unused.empty() ? std::nullopt : std::optional(with_base(unused));
  }

  StoredRun run_;
  Evidence evidence_;
  std::filesystem::path folder_;
};

}  // namespace
}  // namespace history

std::string compiler_of(const Evidence& evidence) {
  std::string compiler = evidence.provenance.compiler;
  for (const Profile& profile : evidence.profiles) {
    compiler = compiler.empty() ? profile.compiler : compiler;
  }
  return compiler;
}

std::vector<std::string> StoreWriter::files_starting(const std::string& workload, const std::string& prefix) {
  const auto [entry, is_new] = files_.try_emplace(workload);
  auto& files = entry->second;
  if (std::vector<std::string> debris; is_new && std::filesystem::is_directory(workload)) {
    for (const std::string& path : history::run_paths(workload, debris)) {
      files.emplace(base_name(path), path);
    }
  }
  std::vector<std::string> paths;
  for (auto file = files.lower_bound(prefix); file != files.end() && file->first.starts_with(prefix);
       ++file) {
    paths.push_back(file->second);
  }
  return paths;
}

AddedRun StoreWriter::add(Evidence evidence, RunLabel label) {
  using namespace history;
  prepare_for_store(evidence);
  const std::string snapshot = encode_snapshot(evidence);
  const auto workload = std::filesystem::path(store_) / folder_name(label.workload);
  const auto folder = workload / folder_name(label.machine);
  if (is_symlink(workload) || is_symlink(folder)) {
    throw Error(fmt::format("{} leads through a link, and perhaps out of the store", folder.string()),
                "replace the link with a folder");
  }
  const auto in_range = [](std::int64_t date) { return std::clamp<std::int64_t>(date, 0, latest_moment); };
  // Only a run of the same second can be this one, or share its place.
  const auto runs =
      read_runs(files_starting(workload, label.date ? date_stamp(in_range(*label.date)) : "")).runs;

  StoredRun run{.identity = identity_of(label, snapshot)};
  const auto same = std::ranges::find(runs, run.identity, &StoredRun::identity);
  if (same == runs.end()) {
    label.date = in_range(label.date.value_or(current_moment()));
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

  std::string bytes = encode_run_file(run, snapshot, {});
  if (bytes.size() > largest_run_with_lines && drop_lines(evidence)) {
    bytes = encode_run_file(run, encode_snapshot(evidence), {});
  }
  if (bytes.size() > largest_standalone_run) {
    bytes = BaseChooser(run, std::move(evidence), folder).encode();
  }
  const std::string path =
      folder / fmt::format("{}-{}-{:016x}{}", date_stamp(*run.label.date),
                           folder_name(run.label.commit).substr(0, 12), stable_hash(bytes), run_extension);
  write_file(path, bytes);
  files_[workload].emplace(base_name(path), path);
  return {.path = path, .is_new = true};
}

AddedRun add_to_store(const std::string& store, Evidence evidence, RunLabel label) {
  return StoreWriter(store).add(std::move(evidence), std::move(label));
}

}  // namespace profgate
