#include "profgate/record/baseline_tree.hpp"

#include <fmt/core.h>
#include <sys/inotify.h>

#include <algorithm>
#include <set>

#include "profgate/diff/patch.hpp"
#include "profgate/util/text.hpp"
#include "record/file_watch.hpp"
#include "record/paths.hpp"
#include "record/stale_build.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;
using record::is_present;
using record::is_within;

Error built_from_candidate(const fs::path& source) {
  return Error{fmt::format("the baseline was built from the candidate's sources: {}", source.native()),
               "let --build and its scripts name the sources by relative paths"};
}

}  // namespace

BaselineTree::BaselineTree(RunContext& context, const std::string& ref, bool exact, CacheSettings cache)
    : context_(&context),
      cache_(std::move(cache)),
      commit_(record::Repository(fs::current_path()).baseline_commit(ref, exact)),
      tree_(context, "the baseline", cache_.folder.empty() ? fs::path() : cached_place(commit_)),
      user_root_(tree_.repository().root()),
      patch_(tree_.repository().patch_since(commit_, context.scratch.path() / "diff")) {
  if (patch_.empty() && commit_ == tree_.repository().find("HEAD")) {
    throw Error(fmt::format("the baseline ({}) is the same commit as HEAD, and nothing has changed since",
                            commit_.substr(0, 12)),
                "there is nothing to compare; to judge the last commit, use --against HEAD~1");
  }
  for (const PatchedFile& file : parse_patch(patch_, "the diff")) {
    if (!file.path.starts_with('/')) {  // A deleted file is /dev/null.
      edits_.emplace_back(file.path);
    }
  }
  tree_.check_out(commit_);
}

void BaselineTree::build(const std::string& command) {
  build_ = command;
  context_->progress("building the candidate");
  if (const ProcessResult result = context_->launcher.run({.words = {"/bin/sh", "-c", command}});
      !result.succeeded()) {
    throw CommandFailed("the build of the candidate", result);
  }
  const CachedBuild cached(cache_, tree_, command);
  if (const auto opened = cached.is_usable() ? cached.restore() : std::nullopt) {
    std::ranges::copy_if(edits_, std::back_inserter(build_inputs_), [&](const fs::path& edit) {
      return opened->contains(edit) || (!is_present(root() / edit) && is_source_file(edit.native()));
    });
    context_->note(fmt::format("reusing the build of {} from {}", tree_.describe(), cache_.folder.native()));
    return;
  }
  const auto trace = build_watching_edits(cached.is_usable());
  if (const std::string obstacle = trace ? cached.keep(*trace) : "it cannot run under ptrace";
      cached.is_usable() && !obstacle.empty()) {
    context_->note("the build of the baseline is not kept for the next run: " + obstacle);
  }
}

std::optional<FileTrace> BaselineTree::build_watching_edits(bool traced) {
  record::FileWatch reads;
  std::set<fs::path> opened;
  for (const fs::path& edit : edits_) {
    reads.add(user_root_ / edit, IN_OPEN | IN_ONESHOT);
    if (!reads.add(root() / edit, IN_OPEN | IN_ONESHOT) &&
        (is_present(root() / edit) || is_source_file(edit.native()))) {
      opened.insert(root() / edit);  // For all that we can tell.
    }
  }
  auto trace = tree_.build(build_, traced);
  std::ranges::move(reads.take(), std::inserter(opened, opened.end()));
  for (const fs::path& edit : edits_) {
    if (opened.contains(root() / edit)) {
      build_inputs_.push_back(edit);
    } else if (opened.contains(user_root_ / edit) && is_source_file(edit.native())) {
      throw built_from_candidate(user_root_ / edit);
    }
  }
  return trace;
}

void BaselineTree::check_sides(const Recorder& base, Recorder& candidate) const {
  tree_.check_runs(base, candidate.subject().process, candidate);
  check_sources(base);
  check_rebuilt(base, candidate);
}

/// A compiler cache may hand the baseline an object that was made in the working tree. So the path of an
/// unchanged source counts only if no source is the baseline's own, and its build passed over the edits.
void BaselineTree::check_sources(const Recorder& base) const {
  const auto sources = base.source_files();
  const auto is_own = [&](const fs::path& file) { return is_within(file, root()); };
  const auto is_source = [](const fs::path& file) { return is_source_file(file.native()); };
  const bool has_none = std::ranges::none_of(sources, is_own) && std::ranges::any_of(edits_, is_source) &&
                        std::ranges::none_of(build_inputs_, is_source);
  for (const fs::path file : sources) {
    const fs::path relative = file.lexically_relative(user_root_);
    if (is_within(file, user_root_) && !is_own(file) && is_present(root() / relative) &&
        (has_none || std::ranges::count(edits_, relative) > 0)) {
      throw built_from_candidate(file);
    }
  }
}

std::optional<fs::path> BaselineTree::rebuild_with(const std::vector<fs::path>& edits) const {
  context_->progress("checking that the candidate was rebuilt");
  const fs::path aside = context_->scratch.path() / "baseline";
  const fs::path trial = context_->scratch.path() / "trial";
  fs::remove_all(trial);
  fs::rename(root(), aside);
  const ProcessRequest build = tree_.counterpart({.words = {"/bin/sh", "-c", build_}});
  tree_.repository().check_out(commit_, root());
  fs::create_directories(build.folder);
  for (const fs::path& edit : edits) {
    fs::create_directories((root() / edit).parent_path());
    fs::remove(root() / edit);
    fs::copy(user_root_ / edit, root() / edit, fs::copy_options::copy_symlinks);
  }
  const bool built = context_->launcher.run(build).succeeded();
  fs::rename(root(), trial);
  fs::rename(aside, root());
  return built ? std::optional(trial) : std::nullopt;
}

void BaselineTree::check_rebuilt(const Recorder& base, Recorder& candidate) const {
  record::BuiltTrees trees{.candidate = user_root_,
                           .baseline = root(),
                           .edits = build_inputs_,
                           .ran = base.code_files(),
                           .rebuild = [this](const auto& edits) { return rebuild_with(edits); }};
  trees.ran.insert(base.programs().begin(), base.programs().end());
  const auto stale = record::find_stale_product(trees);
  if (!stale) {
    return;
  }
  const std::string age =
      fmt::format("{} is older than {}", as_code(stale->product.native()),
                  record::first_few({stale->later_edits.begin(), stale->later_edits.end()}));
  if (stale->proven) {
    throw Error(fmt::format("the candidate was not rebuilt: {}, and a fresh build differs", age),
                "add the missing dependency to the build, or let --build start afresh, as `make -B` does");
  }
  candidate.warn(fmt::format("The candidate may not have been rebuilt: {}.", age));
}

}  // namespace profgate
