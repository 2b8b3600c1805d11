#include "profgate/ci/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "ci/job.hpp"
#include "profgate/history/store.hpp"
#include "profgate/record/repository.hpp"
#include "profgate/record/run_context.hpp"
#include "profgate/util/text.hpp"

namespace profgate::ci {
namespace {

/// For `HEAD~3` and the like, in a shallow clone.
constexpr std::size_t depth_for_ancestors = 1000;

/// The job's clone, which may be shallow and may know no branch.
class JobClone {
 public:
  JobClone()
      : repository_(std::filesystem::current_path()), head_(repository_.baseline_commit("HEAD", true)) {
    // In a shallow clone, only the raw commit still lists its parents.
    for (const std::string& line : repository_.git_lines({"cat-file", "commit", head_})) {
      if (line.empty()) {
        break;
      }
      if (constexpr std::string_view label = "parent "; line.starts_with(label)) {
        parents_.push_back(line.substr(label.size()));
      }
    }
  }

  [[nodiscard]] const record::Repository& repository() const { return repository_; }
  [[nodiscard]] const std::string& head() const { return head_; }
  [[nodiscard]] const std::vector<std::string>& parents() const { return parents_; }

  /// `ref` is spelled as in a full clone: "v1.2", "origin/main", "HEAD~2".
  [[nodiscard]] Baseline named(const std::string& ref, const std::string& reason) const {
    auto commit = repository_.find(ref);
    if (!commit) {
      const auto suffix = std::min(ref.find_first_of("~^"), ref.size());
      std::string name = ref.substr(0, suffix);
      for (const std::string_view remote : {"origin/", "remotes/origin/", "refs/remotes/origin/"}) {
        name = name.starts_with(remote) ? "refs/heads/" + name.substr(remote.size()) : name;
      }
      const std::string what = fmt::format("the baseline {} ({})", excerpt(ref), reason);
      // With a colon or a star, git would take the name for an order to write references.
      if (!repository_.try_git({"check-ref-format", "refs/heads/" + name})) {
        throw Error(what + " cannot be fetched from origin", "name a commit, a branch or a tag");
      }
      const std::string tip =
          fetch(repository_.find(name).value_or(name), suffix < ref.size() ? depth_for_ancestors : 1, what);
      commit = repository_.baseline_commit(tip + ref.substr(suffix), true);
    }
    return {*commit, reason};
  }

  [[nodiscard]] Baseline first_parent(const std::string& reason) const {
    if (parents_.empty()) {
      throw Error("this commit has no parent to compare with", "name the baseline with 'against'");
    }
    return named(parents_.front(), reason);
  }

  [[nodiscard]] std::string branch_tip(const std::string& branch) const {
    return fetch("refs/heads/" + branch, 1, "the branch " + excerpt(branch));
  }

  [[nodiscard]] Baseline merge_base(const std::string& tip) const {
    for (const char* more : {"--deepen=50", "--deepen=1000", "--unshallow"}) {
      if (!reaches_merge_base(tip)) {
        repository_.git(
            {"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", more, "origin", head_, tip});
      }
    }
    const auto commit = repository_.try_git({"merge-base", head_, tip});
    if (!commit) {
      throw Error("this commit shares no history with the branch that it is meant for",
                  "name the baseline with 'against'");
    }
    return {*commit, "the merge base"};
  }

 private:
  [[nodiscard]] std::string fetch(const std::string& name, std::size_t depth, const std::string& what) const {
    try {
      return repository_.fetch(name, depth);
    } catch (const CommandFailed& failure) {
      throw CommandFailed(what + " cannot be fetched from origin",
                          "check its spelling, and that the job may read the repository", failure.log());
    }
  }

  /// A clone that is cut off between the two tips and their merge base can give a wrong one.
  [[nodiscard]] bool reaches_merge_base(const std::string& tip) const {
    if (!repository_.is_shallow()) {
      return true;
    }
    std::ifstream file(repository_.git_path("shallow"));
    const std::set<std::string> cut_off{std::istream_iterator<std::string>(file), {}};
    return repository_.try_git({"merge-base", head_, tip}) &&
           std::ranges::none_of(repository_.git_lines({"rev-list", head_ + "..." + tip, "--"}),
                                [&](const std::string& commit) { return cut_off.contains(commit); });
  }

  record::Repository repository_;
  std::string head_;
  std::vector<std::string> parents_;
};

Baseline github_baseline(const JobClone& clone) {
  const std::string name = variable("GITHUB_EVENT_NAME");
  const auto event = github_event();
  if (name == "pull_request") {
    const bool is_trial_merge =
        clone.parents().size() == 2 && clone.parents().back() == field(event, "/pull_request/head/sha");
    return is_trial_merge ? clone.first_parent("the first parent of the merge")
                          : clone.merge_base(clone.branch_tip(field(event, "/pull_request/base/ref")));
  }
  if (name == "merge_group") {
    return clone.named(field(event, "/merge_group/base_sha"), "the base of the merge group");
  }
  const std::string before = field(event, "/before");  // All zeros for a new branch.
  if (name == "push" && before.find_first_not_of('0') != std::string::npos &&
      field(event, "/forced") != "true") {
    return clone.named(before, "the branch before the push");
  }
  const std::string ref = variable("GITHUB_REF");
  const std::string main = field(event, "/repository/default_branch");
  if (name == "push" && ref.starts_with("refs/heads/") && ref != "refs/heads/" + main) {
    return clone.merge_base(clone.branch_tip(main));
  }
  return clone.first_parent("the previous commit");
}

/// The recipe runs in whichever pipelines the project has, so some of them have nothing to judge.
std::optional<Baseline> gitlab_baseline(const JobClone& clone) {
  if (const std::string tip = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"); !tip.empty()) {
    return clone.named(tip, "the target of the merged results");
  }
  if (const std::string base = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"); !base.empty()) {
    return clone.named(base, "the merge base");
  }
  const std::string branch = variable("CI_COMMIT_BRANCH");
  const std::string main = variable("CI_DEFAULT_BRANCH");
  if (branch.empty() || branch == main) {
    return std::nullopt;
  }
  const Baseline baseline = clone.merge_base(clone.branch_tip(main));
  return baseline.commit == clone.head() ? std::nullopt : std::optional(baseline);
}

/// A shell step of Jenkins seldom has credentials, so what its checkout fetched comes first.
Baseline jenkins_baseline(const JobClone& clone, const std::string& target) {
  return clone.merge_base(clone.named("refs/remotes/origin/" + target, "the pull request's target").commit);
}

std::optional<Baseline> choose_baseline(const JobClone& clone, const std::string& against) {
  if (!against.empty()) {
    return clone.named(against, "set by `against`");
  }
  if (!(variable("GITLAB_CI") + variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")).empty()) {
    return gitlab_baseline(clone);
  }
  if (const std::string target = variable("CHANGE_TARGET"); !target.empty()) {
    return jenkins_baseline(clone, target);
  }
  if (variable("GITHUB_EVENT_NAME").empty()) {
    throw Error("this is no job of GitHub Actions or GitLab CI, and no pull request on Jenkins",
                "name the baseline with --against");
  }
  return github_baseline(clone);
}

}  // namespace

std::optional<Baseline> fetch_baseline(const std::string& against) {
  const JobClone clone;
  auto baseline = choose_baseline(clone, against);
  if (!baseline) {
    return std::nullopt;
  }
  if (baseline->commit == clone.head()) {
    throw Error(
        fmt::format("the baseline ({}) is the checked-out commit itself, so there is no change to judge",
                    baseline->reason));
  }
  // Doing now what `run` will do makes git fetch exactly what that needs.
  const TemporaryFolder folder;
  clone.repository().check_out(baseline->commit, folder.path() / "tree", {.fetch_submodules = true});
  std::ignore = clone.repository().patch_between(baseline->commit, clone.head());
  return baseline;
}

std::string stored_commit_for(const Baseline& baseline, const std::string& store) {
  const std::string target = field(github_event(), "/merge_group/base_ref");
  if (target.empty() || std::ranges::any_of(list_store(store).runs, [&](const StoredRun& run) {
        return is_named(run.label, baseline.commit);
      })) {
    return baseline.commit;
  }
  const JobClone clone;
  constexpr std::string_view heads = "refs/heads/";
  return clone.branch_tip(target.substr(target.starts_with(heads) ? heads.size() : 0));
}

}  // namespace profgate::ci
