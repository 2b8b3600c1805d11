// profgate history add|list|prune
#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/destinations.hpp"
#include "cli/options.hpp"
#include "cli/read_options.hpp"
#include "profgate/history/commits.hpp"
#include "profgate/history/store.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/report/trend_formats.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/log_text.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

constexpr const char* history_usage =
    "history add PROFILE --store DIR [OPTIONS]\nhistory list --store DIR [OPTIONS]\n"
    "history prune --store DIR [--keep N] [--before DATE] [OPTIONS]";

/// The options that every verb has.
struct StoreOptions {
  StoreOptions(std::size_t verb, const char* description)
      : options(std::string(split(history_usage, '\n')[verb]), description) {
    options.value("store", "DIR", "the folder that holds the history", store)
        .value("name", "WORKLOAD", "the workload's name", workload);
  }

  [[nodiscard]] bool parse(const Arguments& arguments, std::size_t operands) {
    if (!options.parse(arguments)) {
      return false;
    }
    options.operands(operands, operands);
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

int history_add(const Arguments& arguments) {
  StoreOptions common(
      0, "Stores a profile as one run. What is not given comes from the snapshot, then from git.");
  RunLabel label;
  std::string date;
  ReadOptions read;
  common.options
      .value("machine", "NAME", "the kind of machine (default: the processor's name)", label.machine)
      .value("commit", "COMMIT", "the commit that was measured", label.commit)
      .value("date", "DATE", "its place in the history, as 2026-03-14 or with a time", date)
      .list("tag", "TAG", "mark a release, which is never pruned; may be repeated", label.tags);
  add_read_options(common.options, read);
  if (!common.parse(arguments, 1)) {
    return exit_pass;
  }
  label.date = date_option("date", date);
  std::erase(label.tags, "");
  Evidence evidence = load_evidence(common.options.operands(1, 1).front(), read);
  print_warnings(evidence.warnings);
  for (const Profile& profile : evidence.profiles) {
    print_warnings(profile.warnings);
  }

  const Provenance& provenance = evidence.provenance;
  const auto either = [](const std::string& first, std::string_view second) {
    return first.empty() ? std::string(second) : first;
  };
  label.workload = either(common.workload, either(provenance.workload, default_workload));
  label.cpu = provenance.cpu;
  label.machine = either(label.machine, provenance.cpu);
  label.compiler = compiler_of(evidence);
  label.commit = either(label.commit, provenance.commit);
  if (!label.date && provenance.recorded_at != 0) {
    label.date = provenance.recorded_at;
  }
  if (const auto commit = find_commit(either(label.commit, "HEAD"))) {
    label.commit = commit->hash;
    label.date = label.date.value_or(commit->date);
  }
  const AddedRun added = add_to_store(common.store, std::move(evidence), std::move(label));
  print(log_line(fmt::format("{} {}", added.is_new ? "added" : "already stored as", added.path)) + "\n");
  return exit_pass;
}

int history_list(const Arguments& arguments) {
  StoreOptions common(1, "Lists the stored runs, oldest first.");
  Destinations destinations(common.options, listing_format_names());
  if (!common.parse(arguments, 0)) {
    return exit_pass;
  }
  destinations.check();
  const StoreListing listing = common.list();
  destinations.write(
      [&](std::string_view format, bool colour) { return render_listing(listing, format, colour); });
  return exit_pass;
}

int history_prune(const Arguments& arguments) {
  StoreOptions common(2, "Deletes old runs. Tagged runs, and files that are not profgate's, always stay.");
  Retention retention;
  std::string before;
  bool dry_run = false;
  common.options.number("keep", "N", "keep the newest N runs of each workload and machine", retention.keep)
      .value("before", "DATE", "delete only runs older than this", before)
      .flag("dry-run", "list the files, and delete nothing", dry_run);
  if (!common.parse(arguments, 0)) {
    return exit_pass;
  }
  retention.before = date_option("before", before);
  if (retention.keep == 0 && !retention.before) {
    throw Error("prune needs --before DATE, or --keep with at least 1", "for example --keep 365");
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
  const std::string verb = arguments.empty() ? "" : arguments.front();
  for (const auto& [name, run] :
       {std::pair{"add", &history_add}, {"list", &history_list}, {"prune", &history_prune}}) {
    if (verb == name) {
      return run({arguments.begin() + 1, arguments.end()});
    }
  }
  if (verb == "--help" || verb == "-h") {
    Options options(history_usage,
                    "Keeps nightly runs. 'profgate history add --help' gives a verb's options.");
    return options.parse(arguments) ? exit_error : exit_pass;
  }
  throw Error("history needs add, list or prune" + (verb.empty() ? "" : ", not " + excerpt(verb)),
              "see 'profgate history --help'");
}

}  // namespace profgate::cli
