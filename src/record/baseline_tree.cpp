#include "profgate/record/baseline_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "profgate/symbols/executable.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "record/git.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view relative_paths_cure =
    "build inside the working tree and use relative paths, also in scripts, PATH and LD_LIBRARY_PATH";

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool exists_quietly(const fs::path& path) {
  std::error_code unusable;
  return fs::exists(path, unusable);
}

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || (c & 0x80) != 0 || contains("._-+@~", {&c, 1});
}

/// Whether the text from `start` to `end` is whole components from the start of a path, as in "-B/src/x".
bool is_path_start(std::string_view word, std::size_t start, std::size_t end) {
  const bool after_flag = start >= 2 && word[start - 2] == '-' && (start == 2 || is_space(word[start - 3]));
  return (start == 0 || after_flag || !is_name_character(word[start - 1])) &&
         (end == word.size() || !is_name_character(word[end]));
}

/// Paths end up in the program and on its stack, so the two roots get one length where that is possible.
fs::path root_like(const fs::path& user_root, const fs::path& scratch) {
  const fs::path name = user_root.has_filename() ? user_root.filename() : "tree";
  const auto spare = std::ssize(user_root.native()) - std::ssize((scratch / name).native()) - 1;
  return scratch / std::string(static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(spare, 1, 200)), '_') /
         name;
}

std::vector<std::string> spellings_of(const fs::path& root) {
  std::vector<std::string> spellings{root};
  const char* shell_folder = std::getenv("PWD");
  for (fs::path path = shell_folder ? shell_folder : ""; path.has_relative_path();
       path = path.parent_path()) {
    std::error_code missing;
    if (path.is_absolute() && path != root && fs::equivalent(path, root, missing)) {
      spellings.push_back(path);
    }
  }
  return spellings;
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

std::string first_few(const std::vector<std::string>& names) {
  std::vector<std::string> shown;
  std::ranges::transform(first_items(names, 3), std::back_inserter(shown), as_code);
  return join(shown, ", ") + (names.size() > shown.size() ? " and more" : "");
}

}  // namespace

BaselineTree::BaselineTree(RunContext& context, const std::string& ref, bool exact) : context_(&context) {
  const record::Repository repository(fs::current_path());
  user_root_ = repository.root();
  user_root_spellings_ = spellings_of(user_root_);
  commit_ = repository.baseline_commit(ref, exact);
  untracked_ = repository.untracked_files();
  patch_ = repository.patch_since(commit_, context.scratch.path() / "diff");
  root_ = root_like(user_root_, context.scratch.path());
  context.progress("checking out " + describe_baseline());
  repository.check_out(commit_, root_);
  checked_out_at_ = fs::last_write_time(root_ / ".git/HEAD");
  const fs::path subfolder = fs::current_path().lexically_relative(user_root_);
  folder_ = root_ / subfolder;
  fs::create_directories(folder_);  // It may be a build folder, which git does not hold.
}

std::string BaselineTree::describe_baseline() const {
  return fmt::format("the baseline ({})", commit_.substr(0, 12));
}

std::string BaselineTree::relocated(std::string word) const {
  for (std::size_t at = 0; at < word.size(); ++at) {
    for (const std::string& spelling : user_root_spellings_) {
      if (word.compare(at, spelling.size(), spelling) == 0 && is_path_start(word, at, at + spelling.size())) {
        word.replace(at, spelling.size(), root_.native());
        at += root_.native().size() - 1;
        break;
      }
    }
  }
  return word;
}

void BaselineTree::build(const std::string& command) {
  const ProcessRequest candidate{.words = {"/bin/sh", "-c", command}};
  context_->progress("building the candidate");
  if (const ProcessResult result = context_->launcher.run(candidate); !result.succeeded()) {
    throw CommandFailed("the build of the candidate", result);
  }
  context_->progress("building " + describe_baseline());
  if (const ProcessResult result = context_->launcher.run(counterpart(candidate)); !result.succeeded()) {
    throw CommandFailed(fmt::format("the build of {} {}", describe_baseline(), result.describe_ending()),
                        "--build must work in a fresh checkout, with no build folder and no untracked file",
                        result.log);
  }
}

ProcessRequest BaselineTree::counterpart(const ProcessRequest& candidate) const {
  ProcessRequest base = candidate;
  base.folder = folder_;
  base.environment = record::without_git_variables();
  for (std::string& word : base.words) {
    const std::string path = word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
    const bool is_shared_input = path.starts_with('/') && exists_quietly(path) &&
                                 !exists_quietly(relocated(path)) && find_program(path).empty();
    word = is_shared_input ? word : relocated(word);
  }
  return base;
}

std::vector<std::string> BaselineTree::missing_inputs(const ProcessRequest& candidate) const {
  std::vector<std::string> missing;
  for (const std::string& path : possible_paths(candidate.words)) {
    if (!path.starts_with('/') && exists_quietly(path) && !exists_quietly(folder_ / path)) {
      missing.push_back(path);
    }
  }
  return missing;
}

std::string BaselineTree::explain_failure(const ProcessRequest& candidate) const {
  auto missing = missing_inputs(candidate);
  if (missing.empty()) {
    std::ranges::copy_if(untracked_, std::back_inserter(missing),
                         [&](const std::string& file) { return !exists_quietly(root_ / file); });
  }
  return missing.empty() ? ""
                         : fmt::format(
                               "{} holds only what was committed, and lacks {}; let --build make what is "
                               "needed, or name an input by its absolute path, which both sides share",
                               describe_baseline(), first_few(missing));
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
