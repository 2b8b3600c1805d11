#include "record/git.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profgate/diff/patch.hpp"
#include "profgate/record/run_context.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"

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

std::vector<std::string> nul_terminated(std::string_view text) {
  const auto fields = split(text, '\0');
  return {fields.begin(), fields.end() - 1};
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
                        "--against and --rules-from need git and a checkout; without them, use --base and "
                        "--new, or --base-rules",
                        error.log());
  }
}

std::string Repository::git(std::vector<std::string> arguments,
                            const std::vector<std::string>& environment) const {
  const std::string name = "git " + arguments.front();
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

std::string Repository::baseline_commit(const std::string& ref, bool exact) const {
  const auto resolve = [&](const std::string& name) {
    const auto found = run_git(root_, {"rev-parse", "--verify", "--quiet", "--end-of-options", name});
    if (!found.succeeded() || found.output.starts_with('^')) {
      throw Error(fmt::format("{} names no commit in {}", excerpt(ref), root_.native()),
                  "check the spelling, or fetch it first");
    }
    return std::string(trim(found.output));
  };
  std::string commit = resolve(resolve(ref) + "^{commit}");
  if (exact) {
    return commit;
  }
  const auto base = run_git(root_, {"merge-base", commit, "HEAD"});
  if (!base.succeeded()) {
    throw Error(fmt::format("{} and HEAD have no merge base in this clone", excerpt(ref)),
                "fetch more history (git fetch --unshallow), or add --exact-base to use that commit itself");
  }
  return std::string(trim(base.output));
}

std::vector<std::string> Repository::untracked_files() const {
  return nul_terminated(git({"ls-files", "-z", "--others", "--exclude-standard"}));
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

// R087 NUL old.yml NUL new.yml NUL
std::map<fs::path, fs::path> Repository::renames_since(const std::string& commit) const {
  // A short file that is moved and edited at once keeps little of its text.
  const auto fields = nul_terminated(
      git({"diff-index", "-z", "--name-status", "--find-renames=20%", "--diff-filter=R", commit, "--"}));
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

/// `git worktree` would leave traces in the user's repository if profgate were killed. This one borrows its
/// objects, and has its tags so that a build may call `git describe`.
void Repository::check_out_files(const std::string& commit, const fs::path& target,
                                 std::vector<std::string> environment) const {
  const fs::path own = target / ".git";
  git({"init", "--quiet", "--template=", "--object-format=" + git_line({"rev-parse", "--show-object-format"}),
       "--", target});
  write_file(own / "objects/info/alternates", git_path("objects").native() + "\n");
  write_file(own / "HEAD", commit + "\n");
  write_file(own / "packed-refs", git({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}));
  if (const fs::path shallow = git_path("shallow"); fs::exists(shallow)) {
    fs::copy_file(shallow, own / "shallow");
  }
  // Run in the user's repository, so that its filters apply and a partial clone can fetch what it lacks.
  environment.insert(environment.end(),
                     {"GIT_DIR=" + git_line({"rev-parse", "--absolute-git-dir"}),
                      "GIT_WORK_TREE=" + target.native(), "GIT_INDEX_FILE=" + (own / "index").native()});
  git({"read-tree", "--reset", "-u", "--no-recurse-submodules", commit}, environment);
}

void Repository::check_out(const std::string& commit, const fs::path& target,
                           const std::vector<std::string>& environment) const {
  struct Pending {
    Repository source;
    std::string commit;
    fs::path target;
  };
  for (std::vector<Pending> pending{{*this, commit, target}}; !pending.empty();) {
    const Pending next = std::move(pending.back());
    pending.pop_back();
    const fs::path& root = next.source.root_;
    if (!run_git(root, {"cat-file", "-e", next.commit}).succeeded()) {
      throw Error(fmt::format("the baseline needs commit {} of the submodule {}", next.commit, root.native()),
                  "fetch that commit in the submodule");
    }
    next.source.check_out_files(next.commit, next.target, environment);
    // 160000 commit 5c0ffee...<TAB>third_party/zlib
    constexpr std::string_view submodule = "160000 commit ";
    for (const std::string& entry : nul_terminated(next.source.git({"ls-tree", "-r", "-z", next.commit}))) {
      const auto tab = entry.find('\t');
      const std::string path = entry.substr(tab + 1);
      if (!entry.starts_with(submodule)) {
        continue;
      }
      const fs::path place =
          root / (fs::exists(root / path) ? fs::path(path) : next.source.renames_since(next.commit)[path]);
      if (place != root / "" && fs::exists(place / ".git")) {
        pending.push_back(
            {Repository(place), entry.substr(submodule.size(), tab - submodule.size()), next.target / path});
      }
    }
  }
}

}  // namespace profgate::record
