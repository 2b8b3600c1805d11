// Loads the two sides of a comparison, for one workload or for many.
#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "cli/gate.hpp"
#include "cli/read_options.hpp"
#include "profgate/history/baseline.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

namespace fs = std::filesystem;

/// The subfolders and snapshots in a folder, by name.
std::map<std::string, std::string> workloads_in(const std::string& folder) {
  std::map<std::string, std::string> paths;
  std::error_code problem;
  for (const auto& entry : fs::directory_iterator(folder, problem)) {
    const std::string name = entry.is_directory() ? entry.path().filename() : entry.path().stem();
    const bool is_workload =
        entry.is_directory() || (entry.is_regular_file() && is_snapshot(Input::open(entry.path()).content()));
    if (!name.starts_with('.') && is_workload && !paths.emplace(name, entry.path()).second) {
      throw Error(fmt::format("{} holds two workloads named {}", folder, excerpt(name)),
                  "rename one of them");
    }
  }
  if (paths.empty()) {
    throw Error(
        fmt::format("--each found no workload in {}{}", folder, problem ? ": " + problem.message() : ""),
        "give a folder with a subfolder or a snapshot for each workload");
  }
  return paths;
}

void require_all_of(const std::map<std::string, std::string>& wanted,
                    const std::map<std::string, std::string>& present, const std::string& folder) {
  for (const auto& [name, path] : wanted) {
    if (!present.contains(name)) {
      throw Error(fmt::format("the workload {} is missing from {}", excerpt(name), folder),
                  fmt::format("record it on both sides, or remove {}", path));
    }
  }
}

}  // namespace

InputOptions::InputOptions(Options& options) {
  add_read_options(options, read_);
  options.list("base-exe", "FILE", "as --exe, for the baseline alone", base_executables_)
      .list("new-exe", "FILE", "as --exe, for the candidate alone", candidate_executables_)
      .value("name", "WORKLOAD", "the workload's name in reports, waivers and the store", name_)
      .flag("each", "treat each subfolder or snapshot as a workload of its own", each_)
      .value("store", "DIR", "take the baseline from this history store; BASE is then a commit", store_);
}

Workload InputOptions::load_one(const std::string& name, const std::string& base,
                                const std::string& candidate) const {
  if (base == "-" && candidate == "-") {
    throw Error("only one side can come from standard input", "save the other to a file");
  }
  Workload workload;
  const auto read = [&](const std::string& path, const std::vector<std::string>& own) {
    ReadOptions options = read_;
    options.executables = own.empty() ? read_.executables : own;
    return load_evidence(path, options);
  };
  parallel_for(2, [&](std::size_t side) {
    if (side == 1) {
      workload.candidate = read(candidate, candidate_executables_);
    } else if (store_.empty()) {
      workload.base = read(base, base_executables_);
    }
  });
  workload.name = name.empty() ? workload.candidate.provenance.workload : name;
  return workload;
}

std::vector<Workload> InputOptions::load_each(const std::string& base, const std::string& candidate) const {
  const auto after = workloads_in(candidate);
  const auto before = store_.empty() ? workloads_in(base) : after;
  require_all_of(before, after, candidate);
  require_all_of(after, before, base);
  const std::vector<std::pair<std::string, std::string>> named(after.begin(), after.end());
  std::vector<Workload> workloads(named.size());
  parallel_for(named.size(), [&](std::size_t i) {
    const auto& [name, path] = named[i];
    workloads[i] = load_one(name, before.at(name), path);
  });
  return workloads;
}

std::vector<Workload> InputOptions::load(const std::string& base, const std::string& candidate) const {
  std::vector<Workload> workloads;
  if (each_) {
    workloads = load_each(base, candidate);
  } else {
    workloads.push_back(load_one(name_, base, candidate));
  }
  if (!store_.empty()) {
    const StoreListing listing = list_store(store_);
    const std::string commit = stored_name(listing, base);
    for (Workload& workload : workloads) {
      std::string& recorded_name = workload.candidate.provenance.workload;
      recorded_name = each_ && !recorded_name.empty() ? recorded_name : workload.name;
      workload.base = load_stored_baseline(store_, listing, commit, workload.candidate);
    }
  }
  return workloads;
}

}  // namespace profgate::cli
