#include "profgate/record/repository.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profgate/diff/patch.hpp"
#include "profgate/record/run_context.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"
#include "record/git_output.hpp"

namespace profgate::record {
namespace {

namespace fs = std::filesystem;

ProcessResult run_git(const fs::path& folder, std::vector<std::string> arguments,
                      const std::vector<std::string>& environment = {}) {
  ProcessRequest request{.words = {"git", "--literal-pathspecs"},
                         .folder = folder,
                         .environment = without_git_variables(),
                         .capture = true};
  // Each of these would write to the repository, run the user's own code, or leave files out.
  for (const char* setting : {"core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false",
                              "core.sparseCheckout=false", "diff.autoRefreshIndex=false"}) {
    request.words.insert(request.words.end(), {"-c", setting});
  }
  request.environment.emplace_back("GIT_OPTIONAL_LOCKS=0");
  std::ranges::move(arguments, std::back_inserter(request.words));
  request.environment.insert(request.environment.end(), environment.begin(), environment.end());
  return run_process(request);
}

}  // namespace

std::vector<std::string> without_git_variables() {
  return {"GIT_DIR",        "GIT_WORK_TREE",        "GIT_INDEX_FILE",
          "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"};
}

Repository::Repository(const fs::path& folder) : root_(folder) {
  try {
    root_ = fs::canonical(git_line({"rev-parse", "--show-toplevel"}));
  } catch (const CommandFailed& error) {
    throw CommandFailed(fmt::format("git finds no repository around {}", folder.native()),
                        "a commit can be named only in a git checkout; without one, use --base and --new, or "
                        "--base-rules",
                        error.log());
  }
}

std::string Repository::git(std::vector<std::string> arguments,
                            const std::vector<std::string>& environment) const {
  const std::string name = "git " + *std::ranges::find_if(arguments, [](const std::string& word) {
                             return !word.starts_with('-') && !contains(word, "=");
                           });
  ProcessResult result = run_git(root_, std::move(arguments), environment);
  if (!result.succeeded()) {
    throw CommandFailed(fmt::format("in {}, {}", root_.native(), name), result);
  }
  return std::move(result.output);
}

std::string Repository::git_line(std::vector<std::string> arguments) const {
  const std::string output = git(std::move(arguments));
  return output.substr(0, output.rfind('\n'));
}

fs::path Repository::git_path(const std::string& name) const {
  return root_ / git_line({"rev-parse", "--git-path", name});
}

std::vector<std::string> Repository::git_lines(std::vector<std::string> arguments) const {
  return terminated_fields(git(std::move(arguments)), '\n');
}

std::optional<std::string> Repository::try_git(std::vector<std::string> arguments) const {
  const ProcessResult result = run_git(root_, std::move(arguments));
  return result.succeeded() ? std::optional(result.output.substr(0, result.output.find('\n'))) : std::nullopt;
}

std::optional<std::string> Repository::find(const std::string& ref) const {
  const auto object = try_git({"rev-parse", "--verify", "--quiet", "--end-of-options", ref});
  return object && !object->starts_with('^')
             ? try_git({"rev-parse", "--verify", "--quiet", *object + "^{commit}"})
             : std::nullopt;
}

std::string Repository::baseline_commit(const std::string& ref, bool exact) const {
  const auto commit = find(ref);
  if (!commit) {
    throw Error(fmt::format("{} names no commit in {}", excerpt(ref), root_.native()),
                "check the spelling, or fetch it first");
  }
  const auto base = exact ? commit : try_git({"merge-base", *commit, "HEAD"});
  if (!base) {
    throw Error(fmt::format("{} and HEAD have no merge base in this clone", excerpt(ref)),
                "fetch more history (git fetch --unshallow), or add --exact-base to use that commit itself");
  }
  return *base;
}

std::string Repository::subject_of(const std::string& commit) const {
  return git_line({"log", "-1", "--no-show-signature", "--format=%s", commit, "--"});
}

bool Repository::is_shallow() const { return git_line({"rev-parse", "--is-shallow-repository"}) == "true"; }

std::vector<std::string> Repository::untracked_files() const {
  return terminated_fields(git({"ls-files", "-z", "--others", "--exclude-standard"}), '\0');
}

std::string Repository::patch_since(const std::string& commit, const fs::path& scratch) const {
  // Untracked files are announced to a copy of the index, and any new object goes to a store of our own.
  write_file(scratch / "objects/info/alternates", git_path("objects").native() + "\n");
  if (const fs::path index = git_path("index"); fs::exists(index)) {
    fs::copy_file(index, scratch / "index");
    // git distrusts entries as new as the index itself, which is how it notices a quick edit.
    fs::last_write_time(scratch / "index", fs::last_write_time(index));
  }
  const std::vector environment{"GIT_INDEX_FILE=" + (scratch / "index").native(),
                                "GIT_OBJECT_DIRECTORY=" + (scratch / "objects").native()};
  std::string sources;
  for (const std::string& file : untracked_files()) {
    sources += is_source_file(file) ? file + '\0' : "";
  }
  if (!sources.empty()) {
    write_file(scratch / "sources", sources);
    git({"add", "--intent-to-add", "--pathspec-file-nul",
         "--pathspec-from-file=" + (scratch / "sources").native()},
        environment);
  }
  return git({"diff-index", "--patch", "--find-renames", "--submodule=diff", commit, "--"}, environment);
}

std::string Repository::patch_between(const std::string& from, const std::string& to) const {
  return git({"diff-tree", "--patch", "--find-renames", "--submodule=diff", from, to, "--"});
}

// :100644 100755 5c0ffee... 7ea5e7... M NUL src/main.c NUL
std::vector<ChangedFile> Repository::changes_between(const std::string& from, const std::string& to) const {
  const auto fields = terminated_fields(git({"diff-tree", "-r", "-z", "--no-renames", from, to, "--"}), '\0');
  std::vector<ChangedFile> changes;
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    const auto parts = split(std::string_view(fields[i]).substr(1), ' ');
    const auto is_regular = [](std::string_view mode) { return mode.starts_with("100") || mode == "000000"; };
    changes.push_back({.path = fields[i + 1],
                       .added = parts.back() == "A",
                       .deleted = parts.back() == "D",
                       .is_regular = is_regular(parts[0]) && is_regular(parts[1])});
  }
  return changes;
}

// R087 NUL old.yml NUL new.yml NUL
std::map<fs::path, fs::path> Repository::renames_since(const std::string& commit) const {
  // A short file that is moved and edited at once keeps little of its text.
  const auto fields = terminated_fields(
      git({"diff-index", "-z", "--name-status", "--find-renames=20%", "--diff-filter=R", commit, "--"}),
      '\0');
  std::map<fs::path, fs::path> renames;
  for (std::size_t i = 0; i + 2 < fields.size(); i += 3) {
    renames.emplace(fields[i + 1], fields[i + 2]);
  }
  return renames;
}

fs::path Repository::former_name(const fs::path& file, const std::string& commit) const {
  for (const auto& [from, to] : file.empty() ? std::map<fs::path, fs::path>() : renames_since(commit)) {
    if (to == file) {
      return from;
    }
  }
  return {};
}

std::string Repository::fetch(const std::string& name, std::size_t depth) const {
  std::vector<std::string> arguments{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"};
  if (is_shallow()) {
    arguments.push_back(fmt::format("--depth={}", depth));
  }
  arguments.insert(arguments.end(), {"--", "origin", name});
  git(std::move(arguments));
  return git_line({"rev-parse", "--verify", "FETCH_HEAD^{commit}"});
}

}  // namespace profgate::record
