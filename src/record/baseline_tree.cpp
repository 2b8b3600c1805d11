#include "profgate/record/baseline_tree.hpp"

#include <fmt/core.h>
#include <sys/inotify.h>

#include <algorithm>
#include <set>

#include "profgate/diff/patch.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "record/file_watch.hpp"
#include "record/git.hpp"
#include "record/paths.hpp"
#include "record/stale_build.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;
using record::is_present;
using record::is_within;

constexpr std::string_view relative_paths_cure =
    "build inside the working tree and use relative paths, also in scripts, PATH and LD_LIBRARY_PATH";

/// Paths end up in the program and on its stack, so the two roots get one length where that is possible.
fs::path root_like(const fs::path& user_root, const fs::path& scratch) {
  const fs::path name = user_root.has_filename() ? user_root.filename() : "tree";
  const auto spare = std::ssize(user_root.native()) - std::ssize((scratch / name).native()) - 1;
  return scratch / std::string(static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(spare, 1, 200)), '_') /
         name;
}

/// Each word, and the pieces of it that may be paths in an option or a shell command line.
std::set<std::string> possible_paths(const std::vector<std::string>& words) {
  std::set<std::string> paths(words.begin(), words.end());
  for (std::string word : words) {
    paths.insert(word.substr(word.find('=') + 1));
    std::ranges::replace_if(
        word, [](char c) { return is_space(c) || contains("=<>|&;()'\"", {&c, 1}); }, ' ');
    for (const auto piece : split(word, ' ')) {
      paths.emplace(piece);
    }
  }
  paths.erase("");
  return paths;
}

Error built_from_candidate(const fs::path& source) {
  return Error{fmt::format("the baseline was built from the candidate's sources: {}", source.native()),
               "let --build and its scripts name the sources by relative paths"};
}

std::string first_few(const std::vector<std::string>& names) {
  std::vector<std::string> shown;
  std::ranges::transform(first_items(names, 3), std::back_inserter(shown), as_code);
  return join(shown, ", ") + (names.size() > shown.size() ? " and more" : "");
}

}  // namespace

BaselineTree::BaselineTree(RunContext& context, const std::string& ref, bool exact) : context_(&context) {
  const record::Repository repository(fs::current_path());
  user_root_ = repository.root();
  commit_ = repository.baseline_commit(ref, exact);
  untracked_ = repository.untracked_files();
  patch_ = repository.patch_since(commit_, context.scratch.path() / "diff");
  if (patch_.empty() && commit_ == repository.baseline_commit("HEAD", true)) {
    throw Error(
        fmt::format("{} is the same commit as HEAD, and nothing has changed since", describe_baseline()),
        "there is nothing to compare; to judge the last commit, use --against HEAD~1");
  }
  for (const PatchedFile& file : parse_patch(patch_, "the diff")) {
    if (!file.path.starts_with('/')) {  // A deleted file is /dev/null.
      edits_.emplace_back(file.path);
    }
  }
  root_ = root_like(user_root_, context.scratch.path());
  context.progress("checking out " + describe_baseline());
  repository.check_out(commit_, root_);
  checked_out_at_ = fs::last_write_time(root_ / ".git/HEAD");
  const fs::path subfolder = fs::current_path().lexically_relative(user_root_);
  folder_ = root_ / subfolder;
  fs::create_directories(folder_);  // It may be a build folder, which git does not hold.
  relocation_ = Relocation(user_root_, root_);
  environment_ = record::without_git_variables();
  std::ranges::move(relocation_.variables(), std::back_inserter(environment_));
}

std::string BaselineTree::describe_baseline() const {
  return fmt::format("the baseline ({})", commit_.substr(0, 12));
}

void BaselineTree::build(const std::string& command) {
  build_ = {.words = {"/bin/sh", "-c", command}};
  context_->progress("building the candidate");
  if (const ProcessResult result = context_->launcher.run(build_); !result.succeeded()) {
    throw CommandFailed("the build of the candidate", result);
  }
  context_->progress("building " + describe_baseline());
  record::FileWatch reads;
  std::set<fs::path> opened;
  for (const fs::path& edit : edits_) {
    reads.add(user_root_ / edit, IN_OPEN | IN_ONESHOT);
    if (!reads.add(root_ / edit, IN_OPEN | IN_ONESHOT) &&
        (is_present(root_ / edit) || is_source_file(edit.native()))) {
      opened.insert(root_ / edit);  // For all that we can tell.
    }
  }
  if (const ProcessResult result = context_->launcher.run(counterpart(build_)); !result.succeeded()) {
    throw CommandFailed(fmt::format("the build of {} {}", describe_baseline(), result.describe_ending()),
                        "--build must work in a fresh checkout, with no build folder and no untracked file",
                        result.log);
  }
  std::ranges::move(reads.take(), std::inserter(opened, opened.end()));
  for (const fs::path& edit : edits_) {
    if (opened.contains(root_ / edit)) {
      build_inputs_.push_back(edit);
    } else if (opened.contains(user_root_ / edit) && is_source_file(edit.native())) {
      throw built_from_candidate(user_root_ / edit);
    }
  }
}

ProcessRequest BaselineTree::counterpart(const ProcessRequest& candidate) const {
  ProcessRequest base = candidate;
  base.folder = folder_;
  base.environment = environment_;
  for (std::string& word : base.words) {
    word = relocation_.argument(word);
  }
  return base;
}

std::vector<std::string> BaselineTree::missing_inputs(const ProcessRequest& candidate) const {
  std::vector<std::string> missing;
  for (const std::string& path : possible_paths(candidate.words)) {
    if (!path.starts_with('/') && is_present(path) && !is_present(folder_ / path)) {
      missing.push_back(path);
    }
  }
  return missing;
}

std::string BaselineTree::explain_failure(const ProcessRequest& candidate) const {
  auto missing = missing_inputs(candidate);
  if (missing.empty()) {
    std::ranges::copy_if(untracked_, std::back_inserter(missing),
                         [&](const std::string& file) { return !is_present(root_ / file); });
  }
  return missing.empty() ? ""
                         : fmt::format(
                               "{} holds only what was committed, and lacks {}; let --build make what is "
                               "needed, or name an input by its absolute path, which both sides share",
                               describe_baseline(), first_few(missing));
}

void BaselineTree::check_sides(const Recorder& base, Recorder& candidate) const {
  check_independence(base, candidate);
  check_sources(base);
  check_rebuilt(base, candidate);
}

/// A compiler cache may hand the baseline an object that was made in the working tree. So the path of an
/// unchanged source counts only if no source is the baseline's own, and its build passed over the edits.
void BaselineTree::check_sources(const Recorder& base) const {
  std::set<fs::path> sources;
  for (const Profile& profile : base.evidence().profiles) {
    for (FunctionId id = 0; id < profile.functions.size(); ++id) {
      sources.emplace(profile.file(id));
    }
  }
  const auto is_own = [&](const fs::path& file) { return is_within(file, root_); };
  const auto is_source = [](const fs::path& file) { return is_source_file(file.native()); };
  const bool has_none = std::ranges::none_of(sources, is_own) && std::ranges::any_of(edits_, is_source) &&
                        std::ranges::none_of(build_inputs_, is_source);
  for (const fs::path& file : sources) {
    const fs::path relative = file.lexically_relative(user_root_);
    if (is_within(file, user_root_) && !is_own(file) && is_present(root_ / relative) &&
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
  fs::rename(root_, aside);
  record::Repository(user_root_).check_out(commit_, root_);
  fs::create_directories(folder_);
  for (const fs::path& edit : edits) {
    fs::create_directories((root_ / edit).parent_path());
    fs::remove(root_ / edit);
    fs::copy(user_root_ / edit, root_ / edit, fs::copy_options::copy_symlinks);
  }
  const bool built = context_->launcher.run(counterpart(build_)).succeeded();
  fs::rename(root_, trial);
  fs::rename(aside, root_);
  return built ? std::optional(trial) : std::nullopt;
}

void BaselineTree::check_rebuilt(const Recorder& base, Recorder& candidate) const {
  record::BuiltTrees trees{.candidate = user_root_,
                           .baseline = root_,
                           .edits = build_inputs_,
                           .ran = base.code_files(),
                           .rebuild = [this](const auto& edits) { return rebuild_with(edits); }};
  trees.ran.insert(base.programs().begin(), base.programs().end());
  const auto stale = record::find_stale_product(trees);
  if (!stale) {
    return;
  }
  const std::string age = fmt::format("{} is older than {}", as_code(stale->product.native()),
                                      first_few({stale->later_edits.begin(), stale->later_edits.end()}));
  if (stale->proven) {
    throw Error(fmt::format("the candidate was not rebuilt: {}, and a fresh build differs", age),
                "add the missing dependency to the build, or let --build start afresh, as `make -B` does");
  }
  candidate.warn(fmt::format("The candidate may not have been rebuilt: {}.", age));
}

void BaselineTree::check_independence(const Recorder& base, Recorder& candidate) const {
  const ProcessRequest& process = base.subject().process;
  std::set<std::string> files = base.code_files();
  if (const auto program = find_program(process.words.front(), process.folder); looks_executable(program)) {
    files.insert(program);
  }
  for (const fs::path file : files) {
    std::error_code missing;
    const bool just_built = fs::last_write_time(file, missing) >= checked_out_at_;
    if (!is_within(file, context_->scratch.path()) && (is_within(file, user_root_) || just_built)) {
      throw Error(fmt::format("the baseline ran code from outside its own checkout: {}", file.native()),
                  relative_paths_cure);
    }
  }
  const auto is_own = [&](const fs::path& file) { return is_within(file, context_->scratch.path()); };
  if (std::ranges::none_of(base.is_instrumented() ? base.code_files() : files, is_own)) {
    if (base.is_instrumented()) {
      throw Error(fmt::format("both sides ran the same code: {}", *base.code_files().begin()),
                  relative_paths_cure);
    }
    candidate.warn(
        "Nothing shows that the baseline ran a program built from its own checkout, so both sides may "
        "have run the same code.");
  }
  // By now the baseline has written its output files, so what it still lacks is input. A bare word that
  // happens to name a folder is let through.
  for (const std::string& path : missing_inputs(candidate.subject().process)) {
    if (contains(path, "/") || fs::is_regular_file(path)) {
      throw Error(fmt::format("the command names {}, which only the candidate has", as_code(path)),
                  explain_failure(candidate.subject().process));
    }
  }
}

}  // namespace profgate
