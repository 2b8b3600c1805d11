// Reads a store, and decides what may be pruned from it.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "history/store/run_file.hpp"
#include "profgate/history/store.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate {
namespace history {
namespace {

/// Links and hidden folders are not followed, so nothing outside the store is taken for a part of it.
std::vector<std::string> run_paths(const std::string& store) {
  std::vector<std::string> paths;
  try {
    for (std::filesystem::recursive_directory_iterator entry(store), end; entry != end; ++entry) {
      if (entry->path().filename().native().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->path().extension() == run_extension && is_regular_file(entry->symlink_status())) {
        paths.push_back(entry->path());
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(fmt::format("cannot read the history store {}: {}", store, error.code().message()),
                "check the path; 'profgate history add' creates a store");
  }
  std::ranges::sort(paths);
  return paths;
}

std::string problem_of_base(const std::string& path) {
  try {
    const RunFile base(path);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

void set_copies_apart(StoreListing& listing) {
  std::map<std::uint64_t, std::size_t> places;
  std::vector<StoredRun> distinct;
  for (StoredRun& run : listing.runs) {
    const auto [place, is_first] = places.emplace(run.identity, distinct.size());
    if (!is_first) {
      for (const std::string& tag : run.label.tags) {
        add_once(distinct[place->second].label.tags, tag);
      }
    }
    (is_first ? distinct : listing.copies).push_back(std::move(run));
  }
  listing.runs = std::move(distinct);
}

}  // namespace
}  // namespace history

StoreListing list_store(const std::string& store) {
  const auto paths = history::run_paths(store);
  std::vector<StoredRun> runs(paths.size());
  std::vector<std::string> problems(paths.size());
  parallel_for(paths.size(), [&](std::size_t i) {
    try {
      runs[i] = history::RunFile(paths[i]).run();
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  StoreListing listing;
  std::map<std::string, std::string> base_problems{{"", ""}};
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const auto [base, is_new] = base_problems.try_emplace(runs[i].base_path);
    if (is_new) {
      base->second = history::problem_of_base(base->first);
    }
    if (!base->second.empty()) {
      problems[i] = fmt::format("{} needs a file that cannot be used: {}", paths[i], base->second);
    }
    if (problems[i].empty()) {
      listing.runs.push_back(std::move(runs[i]));
    } else {
      listing.damaged.push_back({.path = paths[i], .message = problems[i]});
    }
  }
  std::ranges::stable_sort(listing.runs, {}, [](const StoredRun& run) {
    return std::tie(run.label.workload, run.label.date, run.sequence);
  });
  history::set_copies_apart(listing);
  return listing;
}

Evidence load_stored_run(const StoredRun& run) {
  const std::string base = run.base_path.empty() ? "" : history::RunFile(run.base_path).snapshot({});
  Evidence evidence = decode_snapshot(Input(run.path, history::RunFile(run.path).snapshot(base)));
  evidence.provenance.commit = run.label.commit;
  return evidence;
}

std::vector<std::string> expired_files(const StoreListing& listing, const Retention& retention) {
  std::map<std::pair<std::string, std::string>, std::size_t> newer;
  std::set<std::uint64_t> expired;
  for (std::size_t i = listing.runs.size(); i-- > 0;) {
    const RunLabel& label = listing.runs[i].label;
    if (newer[{label.workload, label.machine}]++ >= retention.keep && label.tags.empty() &&
        (!retention.before || label.date < retention.before)) {
      expired.insert(listing.runs[i].identity);
    }
  }
  std::vector<std::string> paths;
  std::map<std::string, bool> base_needed{{"", true}};
  for (const auto* runs : {&listing.runs, &listing.copies}) {
    for (const StoredRun& run : *runs) {
      base_needed[run.base_path] |= !expired.contains(run.identity);
      if (expired.contains(run.identity)) {
        paths.push_back(run.path);
      }
    }
  }
  const auto folder = [](const std::string& path) { return std::filesystem::path(path).parent_path(); };
  for (const auto& base : base_needed) {
    // A damaged run may need it once it is restored.
    const auto is_beside = [&](const DamagedRun& run) { return folder(run.path) == folder(base.first); };
    if (!base.second && std::ranges::none_of(listing.damaged, is_beside)) {
      paths.push_back(base.first);
    }
  }
  return paths;
}

bool is_named(const RunLabel& label, const std::string& name) {
  return names_commit(name, label.commit) || std::ranges::count(label.tags, name) > 0;
}

bool names_commit(std::string_view given, std::string_view commit) {
  constexpr std::size_t shortest = 4;
  const auto is_hash = [](std::string_view text) {
    return text.size() >= shortest && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  };
  return !commit.empty() && (given == commit || (is_hash(given) && is_hash(commit) &&
                                                 (commit.starts_with(given) || given.starts_with(commit))));
}

}  // namespace profgate
