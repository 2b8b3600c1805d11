#include "record/collect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "profgate/model/combine.hpp"
#include "profgate/readers/load.hpp"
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

}  // namespace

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
    fs::path original = "/" / data.lexically_relative(folder);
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
  for (const TracedProgram& program : read_exec_trace(trace)) {
    if (!program.forked) {
      traced[program.process] = program.executable;
    }
  }
  const auto files = files_under(folder);
  const auto fallback = possible_executables(traced, files, subject);
  // Programs of one size look alike in their gmon files, so each one's files are read apart.
  std::map<std::vector<std::string>, fs::path> groups;
  bool forked = false;
  for (const fs::path& file : files) {
    const auto known = traced.find(parse_u64(split(file.native(), '.').back()).value_or(0));
    forked = forked || (known == traced.end() && !traced.empty() && files.size() > 1);
    const auto executables = known == traced.end() ? fallback : std::vector{known->second};
    const auto& group = groups.try_emplace(executables, folder / std::to_string(groups.size())).first->second;
    fs::create_directory(group);
    fs::rename(file, group / file.filename());
  }
  Evidence run;
  for (const auto& [executables, group] : groups) {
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
        "The program forks: gprof repeats in each child what came before the fork, and takes no samples "
        "there.");
  }
  return run;
}

}  // namespace profgate::record
