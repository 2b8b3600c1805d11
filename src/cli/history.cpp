// profgate history add|list|prune
#include <fmt/core.h>

#include <filesystem>
#include <limits>
#include <set>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/destinations.hpp"
#include "cli/options.hpp"
#include "cli/read_options.hpp"
#include "cli/verbs.hpp"
#include "profgate/history/commits.hpp"
#include "profgate/history/labels.hpp"
#include "profgate/history/store.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/record/provenance.hpp"
#include "profgate/report/trend_formats.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/log_text.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

constexpr const char* history_usage =
    "history add PROFILE... --store DIR [OPTIONS]\nhistory list --store DIR [OPTIONS]\n"
    "history prune --store DIR [--keep N] [--before DATE] [OPTIONS]";

/// The options that every verb has.
struct StoreOptions {
  StoreOptions(std::size_t verb, const char* description)
      : options(std::string(split(history_usage, '\n')[verb]), description) {
    options.value("store", "DIR", "the folder that holds the history", store)
        .value("name", "WORKLOAD", "the workload's name", workload);
  }

  [[nodiscard]] bool parse(const Arguments& arguments, std::size_t least = 0, std::size_t most = 0) {
    if (!options.parse(arguments)) {
      return false;
    }
    options.operands(least, most);
    if (store.empty()) {
      throw Error("--store is missing", "name the folder that holds the history");
    }
    return true;
  }

  [[nodiscard]] StoreListing list() const {
    StoreListing listing = list_store(store);
    for (const DamagedRun& damaged : listing.damaged) {
      print_note("warning: " + damaged.message);
    }
    if (!workload.empty()) {
      const auto is_other = [&](const StoredRun& run) { return run.label.workload != workload; };
      std::erase_if(listing.runs, is_other);
      std::erase_if(listing.copies, is_other);
    }
    follow_commit_graph(listing.runs);
    return listing;
  }

  Options options;
  std::string store;
  std::string workload;
};

std::optional<std::int64_t> date_option(std::string_view option, const std::string& text) {
  const auto date = parse_moment(text);
  if (!text.empty() && !date) {
    throw Error(fmt::format("--{} needs a date, not {}", option, excerpt(text)),
                "write it as 2026-03-14 or 2026-03-14T02:00:00Z");
  }
  return date;
}

/// A profile that names no commit is of HEAD, unless it is older than that.
std::string assumed_commit(const Provenance& provenance) {
  const auto head = provenance.commit.empty() ? find_commit("HEAD") : std::nullopt;
  return head && (provenance.recorded_at == 0 || provenance.recorded_at >= head->date) ? head->hash : "";
}

/// `is_assumed` says that the label's commit is HEAD only because nothing named one.
void refuse_uncommitted_work(const Evidence& evidence, const RunLabel& label, bool is_assumed) {
  const Provenance& provenance = evidence.provenance;
  if (is_assumed ? has_uncommitted_edits({})
                 : provenance.uncommitted && names_commit(label.commit, provenance.commit)) {
    throw Error({.file = evidence.source},
                fmt::format("this is not a run of commit {}: tracked files {} uncommitted edits",
                            label.commit.substr(0, 12), is_assumed ? "have" : "had"),
                "commit or stash them, then build and record again; if your build makes those edits, add "
                "--allow-uncommitted");
  }
}

/// The files of any other folder are repetitions of one run.
std::vector<std::string> with_folders_of_results_opened(const std::vector<std::string>& operands) {
  std::vector<std::string> paths;
  for (const std::string& operand : operands) {
    std::set<std::string> files;
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(operand, no_folder)) {
      if (entry.is_regular_file() && entry.path().extension() == ".json") {
        files.insert(entry.path());
      }
    }
    if (std::ranges::any_of(
            files, [](const std::string& file) { return holds_workloads(Input::open(file).content()); })) {
      paths.insert(paths.end(), files.begin(), files.end());
    } else {
      paths.push_back(operand);
    }
  }
  return paths;
}

struct AddRequest {
  RunLabel given;
  ReadOptions read;
  bool allow_uncommitted = false;
  bool is_one_of_many = false;
};

void add_profile(StoreWriter& store, const std::string& path, const AddRequest& request) {
  auto workloads = load_workloads(path, request.read);
  const Provenance& provenance = workloads.front().provenance;
  if (request.is_one_of_many && provenance.recorded_at == 0) {
    throw Error({.file = path}, "this profile does not say when it was recorded",
                "add it with --date or --commit");
  }
  RunLabel label = request.given;
  if (label.commit.empty() && !request.is_one_of_many) {
    label.commit = assumed_commit(provenance);
  }
  const auto labels = complete_labels(workloads, label);
  if (!request.allow_uncommitted) {
    refuse_uncommitted_work(workloads.front(), labels.front(), label.commit != request.given.commit);
  }
  std::vector<std::string> warnings;
  for (const Evidence& evidence : workloads) {
    std::ranges::for_each(evidence.warnings, [&](const std::string& one) { add_once(warnings, one); });
    for (const Profile& profile : evidence.profiles) {
      std::ranges::for_each(profile.warnings, [&](const std::string& one) { add_once(warnings, one); });
    }
  }
  print_warnings(warnings);
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    const AddedRun added = store.add(std::move(workloads[i]), labels[i]);
    print(log_line(fmt::format("{} {}", added.is_new ? "added" : "already stored as", added.path)) + "\n");
  }
}

int history_add(const Arguments& arguments) {
  StoreOptions common(0,
                      "Stores each profile as one run of each workload in it. What is not given comes from "
                      "the profile, then from git.");
  AddRequest request;
  RunLabel& given = request.given;
  std::string date;
  common.options
      .value("machine", "NAME", "the kind of machine (default: the processor's name)", given.machine)
      .value("commit", "COMMIT", "the commit that was measured", given.commit)
      .value("date", "DATE", "when it was measured, as 2026-03-14 or with a time", date)
      .list("tag", "TAG", "mark a release, which is never pruned; may be repeated", given.tags)
      .value("build", "COMMAND", "the build command, for the bisect line that trend prints", given.build)
      .flag("allow-uncommitted", "store it as its commit although tracked files were edited",
            request.allow_uncommitted);
  add_read_options(common.options, request.read);
  if (!common.parse(arguments, 1, std::numeric_limits<std::size_t>::max())) {
    return exit_pass;
  }
  const auto& operands = common.options.operands(1, std::numeric_limits<std::size_t>::max());
  given.workload = common.workload;
  given.date = date_option("date", date);
  std::erase(given.tags, "");
  const bool names_one_run = !given.commit.empty() || given.date || !given.tags.empty();
  if (operands.size() > 1 && names_one_run) {
    throw Error("--commit, --date and --tag describe one run, and several profiles are given",
                "add them one at a time");
  }
  const auto paths = names_one_run ? operands : with_folders_of_results_opened(operands);
  request.is_one_of_many = paths.size() > 1;
  StoreWriter store(common.store);
  std::size_t refused = 0;
  for (const std::string& path : paths) {
    try {
      add_profile(store, path, request);
    } catch (const Error& error) {
      if (!request.is_one_of_many) {
        throw;
      }
      print_note(fmt::format("warning: not added: {}", error.what()));
      ++refused;
    }
  }
  if (refused > 0) {
    throw Error(fmt::format("{} of the {} profiles could not be added, and the rest are stored", refused,
                            paths.size()),
                "add one of them on its own to see the cure");
  }
  return exit_pass;
}

int history_list(const Arguments& arguments) {
  StoreOptions common(1, "Lists the stored runs, oldest first.");
  Destinations destinations(common.options, listing_format_names());
  if (!common.parse(arguments)) {
    return exit_pass;
  }
  destinations.check();
  const StoreListing listing = common.list();
  destinations.write(
      [&](std::string_view format, bool colour) { return render_listing(listing, format, colour); });
  return exit_pass;
}

int history_prune(const Arguments& arguments) {
  StoreOptions common(2,
                      "Deletes old runs and half-written files. Tagged runs, the pinned run, and files that "
                      "are not profgate's, always stay.");
  Retention retention;
  std::string before;
  std::string rules;
  bool dry_run = false;
  common.options.number("keep", "N", "keep the newest N runs of each workload and machine", retention.keep)
      .value("before", "DATE", "delete only runs older than this", before)
      .value("since", "REF|DATE", "keep the run that trend's --since names (default: the rules' trend.since)",
             retention.since)
      .value("rules", "FILE", "the rules file, or a preset's name", rules)
      .flag("dry-run", "list the files, and delete nothing", dry_run);
  if (!common.parse(arguments)) {
    return exit_pass;
  }
  retention.before = date_option("before", before);
  if (retention.keep == 0 && !retention.before) {
    throw Error("prune needs --before DATE, or --keep with at least 1", "for example --keep 365");
  }
  if (retention.since.empty()) {
    retention.since = load_policy(rules).trend.since;
  }
  const auto paths = expired_files(common.list(), retention);
  for (const std::string& path : paths) {
    if (!dry_run) {
      std::filesystem::remove(path);
    }
    print(log_line(fmt::format("{} {}", dry_run ? "would delete" : "deleted", path)) + "\n");
  }
  if (paths.empty()) {
    print("nothing to prune\n");
  }
  return exit_pass;
}

}  // namespace

int history_command(const Arguments& arguments) {
  return run_verb(arguments, fmt::format("{}\n{}", history_usage, backfill_usage), "Keeps nightly runs.",
                  {{"add", history_add},
                   {"list", history_list},
                   {"prune", history_prune},
                   {"backfill", history_backfill}});
}

}  // namespace profgate::cli
