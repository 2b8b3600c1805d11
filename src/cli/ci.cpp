// profgate ci baseline|outcome|comment: the decisions that a CI job makes around a comparison.
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "cli/verbs.hpp"
#include "profgate/ci/baseline.hpp"
#include "profgate/ci/comment.hpp"
#include "profgate/report/other_baseline.hpp"
#include "profgate/report/result_formats.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

constexpr const char* ci_usage =
    "ci baseline [OPTIONS]\nci outcome RESULT.json [OPTIONS]\nci comment REPORT.md [OPTIONS]";

std::string ci_usage_of(std::size_t verb) { return std::string(split(ci_usage, '\n')[verb]); }

int ci_baseline(const Arguments& arguments) {
  Options options(
      ci_usage_of(0),
      "Prints the commit that this job's change is judged against, and fetches what the clone lacks of "
      "it.\nIt knows GitHub Actions, GitLab CI and Jenkins, and prints nothing for a GitLab pipeline "
      "with no change.");
  std::string against;
  std::string store;
  bool details = false;
  options.value("against", "REF", "use this commit, branch or tag, such as origin/main", against)
      .flag("details", "print the lines commit=, reason= and, with --store, stored=", details)
      .value("store", "DIR", "also find the commit whose runs in this history stand for it", store);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  options.operands(0, 0);
  with_run_context([&](RunContext& /*context*/) {
    const auto baseline = ci::fetch_baseline(against);
    if (!baseline) {
      print_note("this pipeline has no change to judge");
      return;
    }
    print_note(fmt::format("the baseline is {}, {}", baseline->commit, baseline->reason));
    if (!details) {
      print(baseline->commit + "\n");
      return;
    }
    print(fmt::format("commit={}\nreason={}\n", baseline->commit, baseline->reason) +
          (store.empty() ? "" : fmt::format("stored={}\n", ci::stored_commit_for(*baseline, store))));
  });
  return exit_pass;
}

int ci_outcome(const Arguments& arguments) {
  Options options(
      ci_usage_of(1),
      "Prints a saved result's verdict=, and clean=true if it has nothing that a reviewer must see.");
  std::string baseline;
  options.value("baseline", "COMMIT", "print warning= if the baseline's profile is of another commit",
                baseline);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const Result result = read_result(Input::open(options.operands(1, 1).front()));
  const std::string warning = other_baseline_warning(result, baseline);
  const bool is_clean = result.verdict == Verdict::pass && result.rule_changes.empty() && warning.empty() &&
                        std::ranges::all_of(result.findings, [](const Finding& finding) {
                          return finding.status == Status::improved;
                        });
  print(fmt::format("verdict={}\n{}{}", name_of(result.verdict), is_clean ? "clean=true\n" : "",
                    warning.empty() ? "" : "warning=" + warning + "\n"));
  return exit_pass;
}

int ci_comment(const Arguments& arguments) {
  Options options(
      ci_usage_of(2),
      "In GitHub Actions, posts or updates this gate's comment on the pull request, with GITHUB_TOKEN.\n"
      "The exit status is 1 if the token may not comment.");
  ci::Comment comment{.gate = "default"};
  options.value("name", "GATE", "tells this gate's comment from those of others", comment.gate)
      .value("author", "LOGIN", "who the token belongs to; default: ask GitHub", comment.author)
      .flag("only-update", "do not post if there is no comment yet", comment.only_update);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  comment.markdown = Input::open(options.operands(1, 1).front()).content();
  const auto problem = ci::post_comment(comment, print_note);
  if (!problem) {
    return exit_pass;
  }
  const std::string message = fmt::format("no comment was posted ({})", problem->reply);
  if (!problem->lacks_permission) {
    throw Error(message);
  }
  print_note(message + "; the job needs 'pull-requests: write', which a fork's job never has");
  return exit_fail;
}

}  // namespace

int ci_command(const Arguments& arguments) {
  return run_verb(arguments, ci_usage, "Helps a CI job around a comparison.",
                  {{"baseline", ci_baseline}, {"outcome", ci_outcome}, {"comment", ci_comment}});
}

}  // namespace profgate::cli
