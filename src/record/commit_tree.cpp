#include "profgate/record/commit_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "profgate/record/provenance.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/util/text.hpp"
#include "record/paths.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;
using record::is_present;
using record::is_within;

constexpr std::string_view relative_paths_cure =
    "build inside the working tree and use relative paths, also in scripts, PATH and LD_LIBRARY_PATH";

/// Paths end up in the program and on its stack, so the two roots get one length where that is possible.
fs::path root_like(const fs::path& user_root, const fs::path& place) {
  const fs::path name = user_root.has_filename() ? user_root.filename() : "tree";
  const auto spare = std::ssize(user_root.native()) - std::ssize((place / name).native()) - 1;
  return place / std::string(static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(spare, 1, 200)), '_') / name;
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

}  // namespace

CommitTree::CommitTree(RunContext& context, std::string role, const fs::path& place)
    : context_(&context),
      role_(std::move(role)),
      repository_(fs::current_path()),
      place_(place),
      root_(root_like(repository_.root(), place_.path())),
      folder_(root_ / fs::current_path().lexically_relative(repository_.root())),
      relocation_(repository_.root(), root_),
      untracked_(repository_.untracked_files()) {}

std::string CommitTree::describe() const { return fmt::format("{} ({})", role_, commit_.substr(0, 12)); }

void CommitTree::check_out(const std::string& commit) {
  place_.clear();
  move_to(commit);
  environment_ = record::without_git_variables();
  std::ranges::move(relocation_.variables(), std::back_inserter(environment_));
}

void CommitTree::move_to(const std::string& commit) {
  commit_ = commit;
  context_->progress("checking out " + describe());
  repository_.check_out(commit_, root_);
  checked_out_at_ = std::min(checked_out_at_, fs::last_write_time(root_ / ".git/HEAD"));
  fs::create_directories(folder_);  // It may be a build folder, which git does not hold.
}

std::optional<FileTrace> CommitTree::build(const std::string& command, bool traced) {
  context_->progress("building " + describe());
  ProcessRequest request = counterpart(ProcessRequest{.words = {"/bin/sh", "-c", command}});
  const fs::path trace_file = context_->scratch.path() / "build-trace";
  fs::remove(trace_file);
  request.file_trace = traced && can_trace_ ? trace_file : "";
  ProcessResult result = launcher_.run(request);
  auto trace = read_file_trace(trace_file);
  if (trace && trace->was_disturbed) {
    can_trace_ = false;
    trace.reset();
    request.file_trace.clear();
    check_out(std::string(commit_));
    result = launcher_.run(request);
  }
  if (!result.succeeded()) {
    throw BuildFailed(fmt::format("the build of {} {}", describe(), result.describe_ending()),
                      "--build must work in a fresh checkout, with no build folder and no untracked file",
                      result.log);
  }
  return trace;
}

ProcessRequest CommitTree::counterpart(const ProcessRequest& users) const {
  ProcessRequest own = users;
  own.folder = folder_;
  own.environment = environment_;
  for (std::string& word : own.words) {
    word = relocation_.argument(word);
  }
  return own;
}

Subject CommitTree::counterpart(const Subject& users, std::string label) const {
  Subject own = users;
  own.label = std::move(label);
  own.process = counterpart(users.process);
  own.only = relocation_.argument(users.only);
  for (std::string& executable : own.executables) {
    executable = folder_ / relocation_.argument(executable);
  }
  own.source = commit_.substr(0, 12);
  own.provenance = provenance_of(own);
  own.provenance.commit = commit_;
  own.provenance.source_root = root_;
  own.provenance.command = users.process.words;
  own.provenance.uncommitted = false;  // Any edit is its build's.
  return own;
}

void CommitTree::throw_explained(const CommandFailed& failure, const ProcessRequest& users) const {
  throw CommandFailed(failure.what(), *failure.cure() == '\0' ? explain_failure(users) : failure.cure(),
                      failure.log());
}

std::vector<std::string> CommitTree::missing_inputs(const ProcessRequest& users) const {
  std::vector<std::string> missing;
  for (const std::string& path : possible_paths(users.words)) {
    if (!path.starts_with('/') && is_present(path) && !is_present(folder_ / path)) {
      missing.push_back(path);
    }
  }
  return missing;
}

std::string CommitTree::explain_failure(const ProcessRequest& users) const {
  auto missing = missing_inputs(users);
  if (missing.empty()) {
    std::ranges::copy_if(untracked_, std::back_inserter(missing),
                         [&](const std::string& file) { return !is_present(root_ / file); });
  }
  return missing.empty() ? ""
                         : fmt::format(
                               "{} holds only what was committed, and lacks {}; let --build make what is "
                               "needed, or name an input by its absolute path, which both sides share",
                               describe(), record::first_few(missing));
}

void CommitTree::check_runs(const Recorder& runs, const ProcessRequest& users, Recorder& reported) const {
  const ProcessRequest& process = runs.subject().process;
  std::set<std::string> files = runs.code_files();
  if (const auto program = find_program(process.words.front(), process.folder); looks_executable(program)) {
    files.insert(program);
  }
  const auto is_own = [&](const fs::path& file) { return is_within(file, place()); };
  for (const fs::path file : files) {
    std::error_code missing;
    const bool just_built = fs::last_write_time(file, missing) >= checked_out_at_;
    if (!is_own(file) && !is_within(file, context_->scratch.path()) &&
        (is_within(file, repository_.root()) || just_built)) {
      throw Error(fmt::format("{} ran code from outside its own checkout: {}", role_, file.native()),
                  relative_paths_cure);
    }
  }
  if (std::ranges::none_of(runs.is_instrumented() ? runs.code_files() : files, is_own)) {
    if (runs.is_instrumented()) {
      throw Error(fmt::format("both sides ran the same code: {}", *runs.code_files().begin()),
                  relative_paths_cure);
    }
    reported.warn(
        fmt::format("Nothing shows that {} ran a program built from its own checkout, so both sides may have "
                    "run the same code.",
                    role_));
  }
  // By now the runs have written their output files, so what the tree still lacks is input. A bare word that
  // happens to name a folder is let through.
  for (const std::string& path : missing_inputs(users)) {
    if (contains(path, "/") || fs::is_regular_file(path)) {
      throw Error(fmt::format("the command names {}, which only the working tree has", as_code(path)),
                  explain_failure(users));
    }
  }
}

}  // namespace profgate
