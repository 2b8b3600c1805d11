#include "cli/inputs.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>

#include "cli/read_options.hpp"
#include "cli/stored_baselines.hpp"
#include "profgate/model/combine.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/heap.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

namespace fs = std::filesystem;

/// The subfolders, snapshots and benchmarks' JSON files in a folder, by name.
std::map<std::string, std::string> workloads_in(const std::string& folder) {
  std::map<std::string, std::string> paths;
  std::error_code problem;
  for (const auto& entry : fs::directory_iterator(folder, problem)) {
    const std::string name = entry.is_directory() ? entry.path().filename() : entry.path().stem();
    const bool is_workload = entry.is_directory() || (entry.is_regular_file() &&
                                                      holds_workloads(Input::open(entry.path()).content()));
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

std::set<Shard> shards_in(const std::vector<Evidence>& side) {
  std::set<Shard> shards;
  for (const Evidence& evidence : side) {
    shards.insert(evidence.provenance.shard);
  }
  return shards;
}

bool covers(const std::set<Shard>& shards, const Evidence& evidence) {
  return shards.empty() || std::ranges::any_of(shards, [&](const Shard& one) {
           return one.holds(evidence.provenance.workload);
         });
}

/// What another shard holds is neither removed nor new.
std::vector<Workload> pair_suites(std::vector<Evidence> base, std::vector<Evidence> candidate) {
  const auto base_shards = shards_in(base);
  const auto own_shards = shards_in(candidate);
  for (const Evidence& evidence : candidate) {
    if (!covers(base_shards, evidence)) {
      throw Error(fmt::format("{} lacks the shard that holds {}", base.front().source,
                              excerpt(evidence.provenance.workload)),
                  "record both sides with the same --shard, or the baseline with none");
    }
  }
  std::erase_if(base, [&](const Evidence& evidence) { return !covers(own_shards, evidence); });
  return pair_by_name(std::move(base), std::move(candidate));
}

}  // namespace

InputOptions::InputOptions(Options& options) : choice_(options) {
  add_read_options(options, read_);
  options.list("base-exe", "FILE", "as --exe, for the baseline alone", base_executables_)
      .list("new-exe", "FILE", "as --exe, for the candidate alone", candidate_executables_)
      .value("name", "WORKLOAD", "the workload's name in reports, waivers and the store", name_)
      .flag("each", "compare each subfolder, snapshot or JSON file with its namesake", each_)
      .value("store", "DIR", "take the baseline from this history store; BASE is then a commit", store_);
}

std::vector<Workload> InputOptions::load_pair(const std::string& name, const std::string& base,
                                              const std::string& candidate) const {
  if (base == "-" && candidate == "-") {
    throw Error("only one side can come from standard input", "save the other to a file");
  }
  std::vector<Evidence> before;
  std::vector<Evidence> after;
  const auto read = [&](const std::string& path, const std::vector<std::string>& own) {
    ReadOptions options = read_;
    options.executables = own.empty() ? read_.executables : own;
    return each_ && path.empty() ? std::vector<Evidence>() : load_workloads(path, options);
  };
  parallel_for(2, [&](std::size_t side) {
    if (side == 1) {
      after = read(candidate, candidate_executables_);
    } else if (store_.empty()) {
      before = read(base, base_executables_);
    }
  });
  if (is_suite(before) || is_suite(after)) {
    return pair_suites(std::move(before), std::move(after));
  }
  before.resize(1);
  after.resize(1);
  std::vector<Workload> only;
  only.push_back({name.empty() ? after.front().provenance.workload : name, std::move(before.front()),
                  std::move(after.front())});
  return only;
}

std::vector<Workload> InputOptions::load_each(const std::string& base, const std::string& candidate) const {
  auto after = workloads_in(candidate);
  const auto before = store_.empty() ? workloads_in(base) : after;
  for (const auto& [name, path] : before) {
    after.try_emplace(name);
  }
  const std::vector<std::pair<std::string, std::string>> named(after.begin(), after.end());
  std::vector<std::vector<Workload>> parts(named.size());
  parallel_for(named.size(), [&](std::size_t i) {
    const auto& [name, path] = named[i];
    parts[i] = load_pair(name, before.contains(name) ? before.at(name) : "", path);
  });
  std::map<std::string, std::size_t> uses;
  for (const auto& part : parts) {
    std::ranges::for_each(part, [&](const Workload& workload) { ++uses[workload.name]; });
  }
  std::vector<Workload> workloads;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (Workload& workload : parts[i]) {
      // Two programs may each have a benchmark of one name.
      workload.name.insert(0, uses[workload.name] > 1 ? named[i].first + "/" : "");
      workloads.push_back(std::move(workload));
    }
  }
  return workloads;
}

std::vector<Workload> InputOptions::load(const std::string& base, const std::string& candidate) const {
  keep_freed_memory();
  std::vector<Workload> workloads = each_ ? load_each(base, candidate) : load_pair(name_, base, candidate);
  if (!store_.empty()) {
    for (Workload& workload : workloads) {
      std::string& recorded_name = workload.candidate.provenance.workload;
      recorded_name = each_ && !recorded_name.empty() ? recorded_name : workload.name;
    }
    add_stored_baselines(workloads, store_, base, each_);
  }
  choice_.apply(workloads, [](const Workload& one) { return one.name; });
  return workloads;
}

}  // namespace profgate::cli
