#include "profgate/readers/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>

#include "profgate/model/combine.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "readers/benchmark/google_benchmark.hpp"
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

std::vector<Evidence> read_workloads(const Input& file) {
  return is_snapshot(file.content()) ? decode_workloads(file) : read_google_benchmark(file);
}

std::vector<Evidence> load_file(const Choice& choice, const ReadOptions& options) {
  const Input file = Input::open(choice.path);
  const bool names_workloads = holds_workloads(file.content());
  Form form{.known = names_workloads ? nullptr : recognise(file.content()), .files = {file}};
  if (!names_workloads && !form.known) {
    throw not_a_profile(file);
  }
  if (choice.report > 1 && (names_workloads || form.known->format != &gprof_text_format)) {
    throw nothing_to_choose(choice);
  }
  if (names_workloads) {
    return read_workloads(file);
  }
  if (form.known->format == &gcov_format) {
    add_gcov_partner(form.files);
  }
  std::vector<Evidence> only(1);
  only.front().profiles.push_back(read_form(form, options, choice.report));
  return only;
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

void require_repeats(const std::string& folder, const Evidence& first, const Evidence& next, bool is_suite) {
  if (!is_suite && next.provenance.workload != first.provenance.workload) {
    throw Error({.file = folder},
                fmt::format("holds snapshots of different workloads, {} and {}",
                            as_code(first.provenance.workload), as_code(next.provenance.workload)),
                "add --each to compare every workload with its namesake, or name one snapshot");
  }
  const std::string& commit = first.provenance.commit;
  if (next.provenance.commit != commit && !next.provenance.commit.empty() && !commit.empty()) {
    throw Error({.file = folder},
                fmt::format("holds snapshots of different commits, {} and {}, which are not repeated runs",
                            as_code(first.source), as_code(next.source)),
                "name one snapshot, or remove the old ones");
  }
}

/// Two programs may each have a benchmark of one name.
void require_one_program_each(const std::string& folder,
                              const std::vector<std::vector<Evidence>>& recordings) {
  std::map<std::string_view, std::string_view> programs;
  for (const auto& recording : recordings) {
    for (const Evidence& evidence : first_items(recording, is_suite(recording) ? recording.size() : 0)) {
      const auto& [name, command] = std::tie(evidence.provenance.workload, evidence.provenance.command);
      const auto program = command.empty() ? "" : base_name(command.front());
      if (const auto first = programs.try_emplace(name, program).first->second; first != program) {
        throw Error({.file = folder},
                    fmt::format("holds {} from two programs, {} and {}", as_code(name), as_code(first),
                                as_code(program)),
                    "add --each to compare every file with its namesake, or name one file");
      }
    }
  }
}

/// Repeated runs of one workload, or of each workload of a suite. No file gives one empty workload.
std::vector<Evidence> load_snapshots(const std::string& folder, std::vector<Input> files) {
  const auto copies = remove_copies(files);
  auto snapshots = parse_each(files, read_workloads);
  for (const auto& snapshot : snapshots) {
    require_repeats(folder, snapshots.front().front(), snapshot.front(),
                    is_suite(snapshots.front()) && is_suite(snapshot));
  }
  require_one_program_each(folder, snapshots);
  std::vector<Evidence> all = add_runs_by_name(std::move(snapshots));
  all.resize(std::max<std::size_t>(all.size(), 1));
  if (!copies.empty()) {
    all.front().warnings.push_back(copies_warning(copies));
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

std::vector<Evidence> load_folder(const std::string& folder, const ReadOptions& options) {
  Findings found = search_folder(folder);
  if (found.files.empty() && !found.unconverted.empty()) {
    throw not_a_profile(found.unconverted.front());
  }
  if (found.near_miss) {
    throw Error({.file = folder}, fmt::format("holds no profile. {}", found.near_miss->what()),
                found.near_miss->cure());
  }
  if (found.files.empty()) {
    throw Error(
        {.file = folder}, trim("holds no profile. " + join(found.warnings, " ")),
        "check that the program was built for profiling (-pg or --coverage), that it exited normally, "
        "and where it wrote its data; a report inside a document is read only if you name the file");
  }
  const auto snapshots = files_of(found, nullptr);
  std::vector<Evidence> workloads = load_snapshots(folder, snapshots);
  if (is_suite(workloads) && snapshots.size() < found.files.size()) {
    const auto other = std::ranges::find_if(found.files, [](const FoundFile& file) { return file.known; });
    throw Error(
        {.file = folder},
        fmt::format("holds the benchmarks of {}, and also the profile {}, which belongs to none of them",
                    as_code(snapshots.front().name()), as_code(other->input.name())),
        "name the one that you mean, or move the other away");
  }
  Evidence& evidence = workloads.front();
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
  return workloads;
}

std::vector<Evidence> load(const std::string& path, const ReadOptions& options) {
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

bool holds_workloads(std::string_view content) {
  return is_snapshot(content) || readers::is_google_benchmark(content);
}

std::vector<Evidence> load_workloads(const std::string& path, const ReadOptions& options) {
  std::vector<Evidence> workloads = readers::loader::load(path, options);
  for (Evidence& evidence : workloads) {
    if (evidence.empty()) {
      throw Error({.file = path}, "holds no measurements", "record it again");
    }
    evidence.source = path;
  }
  return workloads;
}

Evidence load_evidence(const std::string& path, const ReadOptions& options) {
  std::vector<Evidence> workloads = load_workloads(path, options);
  if (workloads.size() > 1) {
    throw Error({.file = path}, fmt::format("holds {} workloads, where one was expected", workloads.size()),
                "record that workload by itself");
  }
  return std::move(workloads.front());
}

}  // namespace profgate
