// Repository::check_out: a commit's files, submodules and Git LFS contents, in a folder of our own.
#include <fmt/core.h>

#include <fstream>

#include "profgate/record/repository.hpp"
#include "profgate/record/run_context.hpp"
#include "profgate/util/output_file.hpp"
#include "record/git_output.hpp"

namespace profgate::record {
namespace {

namespace fs = std::filesystem;

// version https://git-lfs.github.com/spec/v1
// oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393
// size 12345
/// The id of the content that the file stands for; empty if it is no pointer.
std::string lfs_pointer_id(const fs::path& file) {
  constexpr std::size_t longest_pointer = 1024;
  constexpr std::string_view label = "\noid sha256:";
  std::error_code missing;
  if (fs::is_symlink(file, missing) || fs::file_size(file, missing) > longest_pointer) {
    return {};
  }
  std::string text;
  std::getline(std::ifstream(file), text, '\0');
  const auto at = text.find(label);
  const std::string id = at == std::string::npos ? "" : text.substr(at + label.size(), 64);
  return text.starts_with("version https://git-lfs.") && id.size() == 64 &&
                 id.find_first_not_of("0123456789abcdef") == std::string::npos
             ? id
             : "";
}

/// One repository's part of a checkout: the top one's, or a submodule's.
struct CheckoutPart {
  Repository source;
  std::string commit;
  fs::path target;
  fs::path lfs_store = source.git_path("objects").parent_path() / "lfs/objects";

  /// Git runs in the user's repository, so that its filters apply and a partial clone can fetch what it
  /// lacks.
  [[nodiscard]] std::vector<std::string> environment() const {
    return {"GIT_DIR=" + source.git_lines({"rev-parse", "--absolute-git-dir"}).front(),
            "GIT_WORK_TREE=" + target.native(), "GIT_INDEX_FILE=" + (target / ".git/index").native()};
  }

  void require_commit(bool may_fetch) const {
    if (source.find(commit)) {
      return;
    }
    const std::string message =
        fmt::format("the baseline needs commit {} of the submodule {}", commit, source.root().native());
    if (!may_fetch) {
      throw Error(message, "fetch that commit in the submodule");
    }
    try {
      source.fetch(commit);
    } catch (const CommandFailed& failure) {
      throw CommandFailed(message, "it cannot be fetched; let the job's credentials read the submodule",
                          failure.log());
    }
  }

  /// `git worktree` would leave traces in the user's repository if profgate were killed. This one borrows its
  /// objects, and has its tags so that a build may call `git describe`.
  void write_files() const {
    const fs::path own = target / ".git";
    if (!fs::exists(own / "objects/info/alternates")) {
      source.git({"init", "--quiet", "--template=",
                  "--object-format=" + source.git_lines({"rev-parse", "--show-object-format"}).front(), "--",
                  target});
      write_file(own / "objects/info/alternates", source.git_path("objects").native() + "\n");
      write_file(own / "packed-refs",
                 source.git({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}));
      if (const fs::path shallow = source.git_path("shallow"); fs::exists(shallow)) {
        fs::copy_file(shallow, own / "shallow");
      }
    }
    write_file(own / "HEAD", commit + "\n");
    source.git({"-c", "filter.lfs.smudge=", "-c", "filter.lfs.process=", "-c", "filter.lfs.clean=", "-c",
                "filter.lfs.required=false", "read-tree", "--reset", "-u", "--no-recurse-submodules", commit},
               environment());
  }

  /// Both sides must get the same files: a pointer where the working tree has one, and else the content.
  void fill_lfs_pointer(const std::string& path, const std::string& id) const {
    const fs::path theirs = source.root() / path;
    const bool has_theirs = fs::is_regular_file(theirs);
    const fs::path stored = lfs_store / id.substr(0, 2) / id.substr(2, 2) / id;
    if (has_theirs ? !lfs_pointer_id(theirs).empty() : !fs::exists(stored)) {
      return;
    }
    const auto permissions = fs::status(target / path).permissions();
    fs::remove(target / path);
    if (fs::exists(stored)) {
      fs::copy_file(stored, target / path);
      fs::permissions(target / path, permissions);
      return;
    }
    auto variables = environment();
    variables.emplace_back("GIT_LFS_SKIP_SMUDGE");
    std::string log;
    try {
      source.git({"checkout-index", "--force", "--", path}, variables);
    } catch (const CommandFailed& failure) {
      log = failure.log();
    }
    if (!fs::exists(target / path) || !lfs_pointer_id(target / path).empty()) {
      throw CommandFailed(fmt::format("this clone lacks the content that {} has in commit {}", as_code(path),
                                      commit.substr(0, 12)),
                          "get it with: git lfs fetch origin " + commit, log);
    }
  }
};

}  // namespace

void Repository::check_out(const std::string& commit, const fs::path& target, CheckoutOptions options) const {
  for (std::vector<CheckoutPart> pending{{*this, commit, target}}; !pending.empty();) {
    const CheckoutPart part = std::move(pending.back());
    pending.pop_back();
    part.require_commit(options.fetch_submodules);
    part.write_files();
    const fs::path& root = part.source.root_;
    // 160000 commit 5c0ffee...<TAB>third_party/zlib
    constexpr std::string_view submodule = "160000 commit ";
    for (const std::string& entry :
         terminated_fields(part.source.git({"ls-tree", "-r", "-z", part.commit}), '\0')) {
      const auto tab = entry.find('\t');
      const std::string path = entry.substr(tab + 1);
      if (entry.starts_with(submodule)) {
        const fs::path place =
            root / (fs::exists(root / path) ? fs::path(path) : part.source.renames_since(part.commit)[path]);
        if (place != root / "" && fs::exists(place / ".git")) {
          pending.push_back({Repository(place), entry.substr(submodule.size(), tab - submodule.size()),
                             part.target / path});
        }
      } else if (const std::string id = options.lfs_contents ? lfs_pointer_id(part.target / path) : "";
                 !id.empty()) {
        part.fill_lfs_pointer(path, id);
      }
    }
  }
}

}  // namespace profgate::record
