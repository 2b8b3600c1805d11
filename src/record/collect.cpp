#include "record/collect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "profgate/model/combine.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/symbols/image.hpp"
#include "profgate/util/exec_trace.hpp"
#include "profgate/util/text.hpp"

namespace profgate::record {
namespace {

namespace fs = std::filesystem;

/// For notes that are not where the compiler wrote them: a copied build folder, or -fprofile-dir.
Evidence search_for_notes(const fs::path& folder, const Subject& subject) {
  const ProcessRequest& process = subject.process;
  ReadOptions options{.notes_folders = {process.folder.empty() ? "." : process.folder}, .one_run = true};
  if (const auto program = find_program(process.words.front(), process.folder); !program.empty()) {
    options.notes_folders.push_back(fs::path(program).parent_path());
  }
  try {
    return load_evidence(folder, options);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the counts of {}: {}", subject.label, error.what()),
                "a program needs the .gcno files of its own build; give each build a folder of its own");
  }
}

/// What to try for a file whose process is unknown.
std::vector<std::string> possible_executables(const std::map<std::uint64_t, std::string>& traced,
                                              const std::vector<fs::path>& files, const Subject& subject) {
  if (!subject.executables.empty()) {
    return subject.executables;
  }
  std::set<std::string> writers;
  std::set<std::string> all;
  for (const auto& [process, executable] : traced) {
    all.insert(executable);
    if (std::ranges::binary_search(files, files.front().parent_path() / fmt::format("gmon.{}", process))) {
      writers.insert(executable);
    }
  }
  if (all.empty()) {
    all.insert(find_program(subject.process.words.front(), subject.process.folder));
  }
  const auto& chosen = writers.empty() ? all : writers;
  return {chosen.begin(), chosen.end()};
}

/// Where the compiler meant a .gcda file to go.
fs::path original_path(const fs::path& data, const fs::path& prefix) {
  return "/" / data.lexically_relative(prefix);
}

/// Each executable names its .gcda files. One that none names is a shared library's, and stays.
void remove_other_counts(const fs::path& folder, std::span<const TracedProgram> trace,
                         std::span<const std::string> only) {
  std::map<std::string, std::string> images;
  for (const TracedProgram& program : trace) {
    if (!images.contains(program.executable)) {
      images[program.executable] = loaded_bytes(program.executable);
    }
  }
  for (const fs::path& data : files_under(folder)) {
    std::set<bool> owners;
    for (const auto& [executable, bytes] : images) {
      if (contains(bytes, original_path(data, folder).native())) {
        owners.insert(is_one_of(executable, only));
      }
    }
    if (owners.size() > 1) {
      throw Error(fmt::format("--only cannot part the counts of {}, which another program shares",
                              as_code(data.filename().native())),
                  "build with GCC 9 or later, or without --coverage");
    }
    if (owners.contains(false)) {
      fs::remove(data);
    }
  }
}

}  // namespace

void remove_other_data(const fs::path& output, std::span<const TracedProgram> trace,
                       std::span<const std::string> only) {
  std::set<std::uint64_t> chosen;
  for (const TracedProgram& program : trace) {
    if (is_one_of(program.executable, only)) {
      chosen.insert(program.process);
    }
  }
  for (const TracedProgram& program : trace) {
    if (!chosen.contains(program.process)) {
      fs::remove(output / fmt::format("gmon/gmon.{}", program.process));
      fs::remove_all(output / fmt::format("gcov/{}", program.process));
    }
  }
  if (const fs::path shared = output / "gcov/%p"; fs::exists(shared)) {
    remove_other_counts(shared, trace, only);
  }
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

Evidence collect_gcov(const fs::path& folder, const Subject& subject, std::set<std::string>& code_files) {
  std::vector<fs::path> links;
  for (fs::path data : files_under(folder)) {
    fs::path original = original_path(
        data, subject.only.empty() ? folder : folder / *data.lexically_relative(folder).begin());
    code_files.insert(original);
    if (fs::exists(original.replace_extension(".gcno"))) {
      fs::create_symlink(original, links.emplace_back(data.replace_extension(".gcno")));
    }
  }
  try {
    return load_evidence(folder, {.one_run = true});
  } catch (const Error&) {
    for (const fs::path& link : links) {
      fs::remove(link);
    }
    return search_for_notes(folder, subject);
  }
}

Evidence collect_gmon(const fs::path& folder, const fs::path& trace, const Subject& subject,
                      std::set<std::string>& code_files) {
  std::map<std::uint64_t, std::string> traced;
  std::set<std::uint64_t> children;
  for (const TracedProgram& program : read_exec_trace(trace)) {
    traced[program.process] = program.executable;
    if (program.forked && !program.replaced) {
      children.insert(program.process);
    }
  }
  const auto files = files_under(folder);
  const auto fallback = possible_executables(traced, files, subject);
  // Programs of one size look alike in their gmon files, so a traced process's file is read by itself. The
  // others are read together, which lets the reader guess what a forked child has inherited.
  std::map<fs::path, std::vector<std::string>> groups;
  bool forked = false;
  for (const fs::path& file : files) {
    const std::uint64_t process = parse_u64(split(file.native(), '.').back()).value_or(0);
    forked = forked || children.contains(process);
    const auto known = traced.find(process);
    const fs::path group = folder / std::to_string(known == traced.end() ? 0 : process);
    groups[group] = known == traced.end() ? fallback : std::vector{known->second};
    fs::create_directory(group);
    fs::rename(file, group / file.filename());
  }
  Evidence run;
  for (const auto& [group, executables] : groups) {
    Evidence part = load_evidence(group, {.executables = executables, .one_run = true});
    code_files.insert(executables.begin(), executables.end());
    if (run.profiles.empty()) {
      run = std::move(part);
    } else {
      add_part(run.profiles.front(), std::move(part.profiles.front()));
    }
  }
  if (forked) {
    run.profiles.front().warn(
        "The program forks, and gprof takes no samples in a forked child, so the children's time is unseen.");
  }
  return run;
}

}  // namespace profgate::record
