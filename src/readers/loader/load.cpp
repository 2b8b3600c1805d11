#include "profgate/readers/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "profgate/model/combine.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"
#include "readers/loader/folder.hpp"
#include "readers/loader/forms.hpp"

namespace profgate {
namespace readers::loader {
namespace {

std::filesystem::file_type type_of(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored).type();
}

/// "FILE#2"
struct Choice {
  std::string path;
  std::size_t report = 0;
};

Choice parse_choice(const std::string& path) {
  const auto mark = path.rfind('#');
  const auto number = mark == std::string::npos ? std::nullopt : parse_u64(path.substr(mark + 1));
  if (!number || type_of(path) != std::filesystem::file_type::not_found) {
    return {.path = path};
  }
  if (*number == 0) {
    throw Error({.file = path}, "reports are numbered from 1", "write #1 for the first");
  }
  return {.path = path.substr(0, mark), .report = *number};
}

Error nothing_to_choose(const Choice& choice) {
  return {{.file = choice.path},
          fmt::format("has no #{}: only a text file with several gprof reports has numbered parts",
                      choice.report),
          "leave the number out"};
}

/// A .gcda is of no use without its .gcno, nor the other way round.
void add_gcov_partner(std::vector<Input>& files) {
  std::filesystem::path partner = files.front().name();
  const bool is_notes = partner.extension() == ".gcno";
  if (is_notes || partner.extension() == ".gcda") {
    partner.replace_extension(is_notes ? ".gcda" : ".gcno");
    if (type_of(partner) == std::filesystem::file_type::regular) {
      const Input file = Input::open(partner);
      if (!gcov_format.sniff(file.content())) {
        throw not_a_profile(file);
      }
      files.insert(is_notes ? files.begin() : files.end(), file);
    }
  }
}

Evidence load_file(const Choice& choice, const ReadOptions& options) {
  const Input file = Input::open(choice.path);
  const bool snapshot = is_snapshot(file.content());
  Form form{.known = snapshot ? nullptr : recognise(file.content()), .files = {file}};
  if (!snapshot && !form.known) {
    throw not_a_profile(file);
  }
  if (choice.report > 1 && (snapshot || form.known->format != &gprof_text_format)) {
    throw nothing_to_choose(choice);
  }
  if (snapshot) {
    return decode_snapshot(file);
  }
  if (form.known->format == &gcov_format) {
    add_gcov_partner(form.files);
  }
  Evidence evidence;
  evidence.profiles.push_back(read_form(form, options, choice.report));
  return evidence;
}

std::vector<Input> files_of(const Findings& found, const KnownFormat* known) {
  std::vector<Input> files;
  for (const FoundFile& file : found.files) {
    if (file.known == known) {
      files.push_back(file.input);
    }
  }
  return files;
}

/// Repeated runs of one workload.
Evidence load_snapshots(const std::string& folder, std::vector<Input> files) {
  const auto copies = remove_copies(files);
  std::vector<Evidence> snapshots(files.size());
  parallel_for(files.size(), [&](std::size_t i) { snapshots[i] = decode_snapshot(files[i]); });
  Evidence all;
  if (!copies.empty()) {
    all.warnings.push_back(copies_warning(copies));
  }
  for (std::size_t i = 1; i < snapshots.size(); ++i) {
    const Provenance& first = snapshots.front().provenance;
    const Provenance& next = snapshots[i].provenance;
    if (next.workload != first.workload) {
      throw Error({.file = folder},
                  fmt::format("holds snapshots of different workloads, {} and {}", as_code(first.workload),
                              as_code(next.workload)),
                  "add --each to compare every workload with its namesake, or name one snapshot");
    }
    if (next.commit != first.commit && !next.commit.empty() && !first.commit.empty()) {
      throw Error({.file = folder},
                  fmt::format("holds snapshots of different commits, {} and {}, which are not repeated runs",
                              as_code(files.front().name()), as_code(files[i].name())),
                  "name one snapshot, or remove the old ones");
    }
  }
  for (Evidence& snapshot : snapshots) {
    add_runs(all, std::move(snapshot));
  }
  return all;
}

/// For each tool, the forms that its files take, the richest first.
std::vector<std::vector<Form>> forms_by_tool(const Findings& found) {
  std::vector<std::vector<Form>> tools;
  for (const KnownFormat& known : known_formats()) {
    if (auto files = files_of(found, &known); !files.empty()) {
      const auto tool = std::ranges::find(
          tools, known.format->tool, [](const auto& forms) { return forms.front().known->format->tool; });
      (tool == tools.end() ? tools.emplace_back() : *tool).push_back({&known, std::move(files)});
    }
  }
  return tools;
}

Evidence load_folder(const std::string& folder, const ReadOptions& options) {
  Findings found = search_folder(folder);
  if (found.files.empty() && !found.unconverted.empty()) {
    throw not_a_profile(found.unconverted.front());
  }
  if (found.files.empty()) {
    throw Error(
        {.file = folder}, trim("holds no profile. " + join(found.warnings, " ")),
        "check that the program was built for profiling (-pg or --coverage), that it exited normally, "
        "and where it wrote its data; a report inside a document is read only if you name the file");
  }
  const auto snapshots = files_of(found, nullptr);
  Evidence evidence = load_snapshots(folder, snapshots);
  const std::size_t recorded = evidence.profiles.size();
  for (auto& forms : forms_by_tool(found)) {
    const auto tool = forms.front().known->format->tool;
    if (std::ranges::count(std::span(evidence.profiles).first(recorded), tool, &Profile::tool) != 0) {
      throw Error({.file = folder},
                  fmt::format("holds {} data both in the snapshot {} and in {}", tool,
                              as_code(snapshots.front().name()), as_code(forms.front().files.front().name())),
                  "one of them may be stale: name the one that you mean, or move the other away");
    }
    evidence.profiles.push_back(read_best_form(std::move(forms), options));
    evidence.provenance.recorded = false;
  }
  const bool converted = std::ranges::any_of(evidence.profiles, [](const Profile& profile) {
    return profile.tool == perf_script_format.tool || profile.tool == pprof_format.tool ||
           profile.tool == folded_format.tool;
  });
  if (!converted && !found.unconverted.empty()) {
    const Error reason = not_a_profile(found.unconverted.front());
    found.warnings.push_back(fmt::format("Passed over {}; {}.", printable(reason.what()), reason.cure()));
  }
  evidence.warnings.insert(evidence.warnings.end(), found.warnings.begin(), found.warnings.end());
  return evidence;
}

Evidence load(const std::string& path, const ReadOptions& options) {
  const Choice choice = parse_choice(path);
  if (choice.path == "-" || type_of(choice.path) != std::filesystem::file_type::directory) {
    return load_file(choice, options);
  }
  if (choice.report != 0) {
    throw nothing_to_choose(choice);
  }
  return load_folder(choice.path, options);
}

}  // namespace
}  // namespace readers::loader

Evidence load_evidence(const std::string& path, const ReadOptions& options) {
  Evidence evidence = readers::loader::load(path, options);
  if (evidence.profiles.empty() && evidence.usage.empty()) {
    throw Error({.file = path}, "holds no measurements", "record it again");
  }
  evidence.source = path;
  return evidence;
}

}  // namespace profgate
