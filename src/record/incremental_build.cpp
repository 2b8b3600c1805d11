#include "profgate/record/incremental_build.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/diff/patch.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/util/text.hpp"
#include "record/collect.hpp"
#include "record/git_output.hpp"
#include "record/paths.hpp"
#include "record/stale_build.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;
using record::ChangedFile;

/// The objects, libraries and programs that the edits may have outdated without the build's knowing. CMake
/// and Meson know, so their build folders are left alone.
std::vector<fs::path> doubtful_products(const CommitTree& tree, std::span<const ChangedFile> changes) {
  const auto is_source = [](const ChangedFile& change) { return is_source_file(change.path); };
  const auto is_header = [&](const ChangedFile& change) {
    return is_source(change) && !record::is_compiled_by_itself(change.path);
  };
  std::vector<fs::path> products;
  if (std::ranges::none_of(changes, is_source)) {
    return products;
  }
  const bool edits_header = std::ranges::any_of(changes, is_header);
  const auto tracked = record::terminated_fields(
      tree.repository().git({"ls-tree", "-r", "-z", "--name-only", tree.commit()}), '\0');
  const std::set<fs::path> committed(tracked.begin(), tracked.end());
  for (fs::recursive_directory_iterator entry(tree.place()); entry != fs::end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (entry->is_symlink() || committed.contains(path.lexically_relative(tree.root()))) {
      continue;
    }
    if (entry->is_directory()) {
      if (path.filename() == ".git" || fs::exists(path / "CMakeCache.txt") ||
          fs::exists(path / "meson-info")) {
        entry.disable_recursion_pending();
      }
    } else if (path.extension() == ".o" || path.extension() == ".gch"
                   ? edits_header && record::lacks_dependency_file(path)
                   : entry->is_regular_file() && (path.extension() == ".a" || looks_executable(path))) {
      products.push_back(path);
    }
  }
  return products;
}

}  // namespace

IncrementalBuild::IncrementalBuild(RunContext& context, std::string command)
    : tree_(context, "the commit"), command_(std::move(command)) {}

void IncrementalBuild::build(const std::string& commit) {
  if (holds(commit)) {
    return;
  }
  memory_.clear();
  if (!std::exchange(is_built_, false) || !update(commit)) {
    tree_.check_out(commit);
    is_traced_ = true;
    opened_.clear();
    looked_up_.clear();
    run_build();
  }
  const auto files = record::files_under(tree_.place());
  built_files_ = {files.begin(), files.end()};
  is_built_ = true;
}

std::set<fs::path> IncrementalBuild::run_build() {
  const auto trace = tree_.build(command_, true);
  is_traced_ = is_traced_ && trace && !trace->has_unseen_inputs;
  if (!trace) {
    return {};
  }
  for (const fs::path& file : record::paths_within(trace->opened, tree_.repository().root())) {
    if (is_source_file(file.native()) && record::is_present(tree_.root() / file) &&
        !record::is_within(tree_.repository().root() / file, tree_.place())) {
      throw Error(fmt::format("the build of {} read {} in the working tree", tree_.describe(),
                              as_code(file.native())),
                  "let --build and its scripts name the sources by relative paths");
    }
  }
  auto opened = record::paths_within(trace->opened, tree_.root());
  opened_.insert(opened.begin(), opened.end());
  looked_up_.merge(record::paths_within(trace->looked_up, tree_.root()));
  return opened;
}

/// Even CMake keeps an option's old default, and the object of a deleted file may still be linked.
bool IncrementalBuild::needs_fresh_build(const ChangedFile& change) const {
  const bool was_opened = !is_traced_ || opened_.contains(change.path);
  if (!change.is_regular) {
    return true;
  }
  if (is_source_file(change.path)) {
    // A new header can hide an old one, which no list of dependencies shows.
    return (change.deleted || (change.added && is_traced_)) && was_opened;
  }
  return was_opened || looked_up_.contains(change.path);
}

bool IncrementalBuild::update(const std::string& commit) {
  const auto changes = tree_.repository().changes_between(tree_.commit(), commit);
  if (std::ranges::any_of(changes, [&](const ChangedFile& change) { return needs_fresh_build(change); })) {
    return false;
  }
  for (const fs::path& file : record::files_under(tree_.place())) {
    if (!built_files_.contains(file)) {  // The measured command wrote it.
      fs::remove(file);
    }
  }
  const auto deleted = doubtful_products(tree_, changes);
  std::ranges::for_each(deleted, [](const fs::path& product) { fs::remove(product); });
  tree_.move_to(commit);
  const std::set<fs::path> opened_before = opened_;
  std::set<fs::path> opened;
  try {
    opened = run_build();
  } catch (const BuildFailed&) {
    return false;
  }
  const auto was_overlooked = [&](const ChangedFile& change) {
    return is_traced_ && opened_before.contains(change.path) && !opened.contains(change.path);
  };
  return std::ranges::all_of(deleted, record::is_present) && std::ranges::none_of(changes, was_overlooked);
}

}  // namespace profgate
