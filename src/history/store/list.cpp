// Reads a store.
#include "history/store/list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <tuple>

#include "history/store/run_file.hpp"
#include "profgate/history/store.hpp"
#include "profgate/model/combine.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace history {
namespace {

/// A draft that is still there after an hour belongs to no living job.
bool is_debris(const std::filesystem::directory_entry& entry) {
  std::error_code gone;
  return entry.path().filename().native().starts_with(".profgate-") && entry.path().extension() == ".tmp" &&
         entry.last_write_time(gone) <
             std::filesystem::file_time_type::clock::now() - std::chrono::hours(1) &&
         !gone;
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

std::vector<std::string> run_paths(const std::string& store, std::vector<std::string>& debris) {
  std::vector<std::string> paths;
  try {
    for (std::filesystem::recursive_directory_iterator entry(store), end; entry != end; ++entry) {
      const std::string_view name = base_name(entry->path().native());
      std::error_code gone;
      const bool is_file = !entry->is_symlink(gone) && entry->is_regular_file(gone);
      if (name.starts_with('.')) {
        entry.disable_recursion_pending();
        if (is_file && is_debris(*entry)) {
          debris.push_back(entry->path());
        }
      } else if (is_file && name.ends_with(run_extension)) {
        paths.push_back(entry->path());
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(fmt::format("cannot read the history store {}: {}", store, error.code().message()),
                "check the path; 'profgate history add' creates a store");
  }
  std::ranges::sort(paths);
  std::ranges::sort(debris);
  return paths;
}

StoreListing read_runs(const std::vector<std::string>& paths) {
  StoreListing listing;
  std::vector<StoredRun> runs(paths.size());
  std::vector<std::string> problems(paths.size());
  parallel_for(paths.size(), [&](std::size_t i) {
    try {
      runs[i] = RunFile(paths[i]).run();
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  std::map<std::string, std::string> base_problems{{"", ""}};
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const auto [base, is_new] = base_problems.try_emplace(runs[i].base_path);
    if (is_new) {
      base->second = problem_of_base(base->first);
    }
    if (!base->second.empty()) {
      problems[i] = fmt::format("{} needs a file that cannot be used: {}", paths[i], base->second);
    }
    if (problems[i].empty()) {
      listing.runs.push_back(std::move(runs[i]));
    } else if (std::filesystem::exists(paths[i])) {  // Else another job has just pruned it.
      listing.damaged.push_back({.path = paths[i], .message = problems[i]});
    }
  }
  std::ranges::stable_sort(listing.runs, {}, [](const StoredRun& run) {
    return std::tie(run.label.workload, run.label.date, run.sequence);
  });
  set_copies_apart(listing);
  return listing;
}

}  // namespace history

StoreListing list_store(const std::string& store) {
  std::vector<std::string> debris;
  StoreListing listing = history::read_runs(history::run_paths(store, debris));
  listing.debris = std::move(debris);
  return listing;
}

Evidence load_stored_run(const StoredRun& run) {
  return history::RunFile(run.path).evidence(history::read_base(run.base_path));
}

void add_stored_run(Evidence& into, const StoredRun& run) {
  Evidence more = load_stored_run(run);
  if (into.profiles.empty() || more.profiles.empty() ||
      more.profiles.front().iterations == into.profiles.front().iterations) {
    add_runs(into, std::move(more));
  }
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
