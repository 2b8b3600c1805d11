#include "record/build_inputs.hpp"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "profgate/diff/patch.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/version.hpp"
#include "record/paths.hpp"

namespace profgate::record {
namespace {

namespace fs = std::filesystem;

/// Variables that tell one CI job, login or terminal from the next.
const RE2& session_variable() {
  static const RE2 pattern(
      R"(\b((?:GITHUB|RUNNER|ACTIONS|CI|GITLAB|JENKINS|HUDSON|CHANGE|BUILDKITE|CIRCLE|SSH|TERM|VSCODE)_\w+|)"
      R"(BUILD_(?:NUMBER|ID|TAG|URL|DISPLAY_NAME)|RUN_\w*URL|EXECUTOR_NUMBER|GIT_(?:PREVIOUS_\w*)?COMMIT|)"
      R"(\w+_SHA|SHA_\w+|)"
      R"(XDG_SESSION_\w+|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|HOSTNAME|OLDPWD|SHLVL|TMUX\w*|WINDOWID)\b)",
      RE2::Latin1);
  return pattern;
}

void add_session_variables(std::string_view text, std::set<std::string>& names) {
  re2::StringPiece rest(text.data(), text.size());
  for (std::string name; RE2::FindAndConsume(&rest, session_variable(), &name);) {
    names.insert(name);
  }
}

/// Empty for a source file, which cannot read variables, and for a program, a library or data.
std::string script_text(const std::string& path) {
  constexpr std::uintmax_t longest_script = 8U << 20U;
  std::error_code unusable;
  std::string text;
  if (!is_source_file(path) && fs::file_size(path, unusable) <= longest_script) {
    std::getline(std::ifstream(path), text, '\0');
  }
  return text;
}

std::uint64_t file_digest(const fs::path& path) {
  std::error_code unusable;
  const fs::file_status status = fs::status(path, unusable);
  std::uint64_t digest =
      stable_hash(fs::read_symlink(path, unusable).native(), static_cast<std::uint64_t>(status.type()));
  if (fs::is_regular_file(status) && ::access(path.c_str(), R_OK) == 0) {
    digest = hash_combine(digest, static_cast<std::uint64_t>(status.permissions() & fs::perms::owner_exec));
    // Far quicker than stable_hash on a compiler. If another build of profgate hashes otherwise, it only
    // misses.
    digest = hash_combine(digest, std::hash<std::string_view>()(Input::open_raw(path).content()));
  }
  return digest;
}

std::uint64_t listing_digest(const fs::path& folder) {
  std::error_code unusable;
  std::uint64_t sum = 0;  // Whatever their order.
  for (const auto& entry : fs::directory_iterator(folder, unusable)) {
    sum += stable_hash(entry.path().filename().native());
  }
  return sum;
}

/// Beyond the commit, this covers submodules, Git LFS and the user's filters.
std::uint64_t checkout_digest(const fs::path& root) {
  std::uint64_t sum = 0;
  for (fs::recursive_directory_iterator entry(root); entry != fs::end(entry); ++entry) {
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else {
      sum += stable_hash(entry->path().native(), file_digest(entry->path()));
    }
  }
  return sum;
}

/// For -march=native.
std::uint64_t processor_digest() {
  std::uint64_t digest = 0;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    for (const std::string_view field : {"model", "flags", "Features", "CPU part"}) {
      digest = line.starts_with(field) ? stable_hash(line, digest) : digest;
    }
  }
  return digest;
}

bool is_outside_input(const fs::path& path, const CommitTree& tree) {
  const std::string& text = path.native();
  if (is_within(path.lexically_normal(), tree.place())) {
    return text.ends_with(".git/packed-refs") || text.ends_with(".git/shallow");  // As `git describe` reads.
  }
  // The objects that the checkout borrows are named by their content.
  return !contains(text, "/.git/") && !is_kernel_file(path);
}

}  // namespace

std::uint64_t BuildInput::digest(const Environment& environment) const {
  if (kind != Kind::variable) {
    return kind == Kind::file ? file_digest(name) : listing_digest(name);
  }
  const auto found = environment.find(name);
  return found == environment.end() ? 0 : stable_hash(found->second);
}

Environment environment_in(const CommitTree& tree) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    entries.emplace_back(*entry);
  }
  const ProcessRequest request = tree.counterpart(ProcessRequest());
  entries.insert(entries.end(), request.environment.begin(), request.environment.end());
  Environment environment;
  for (const std::string& entry : entries) {
    if (const auto equals = entry.find('='); equals != std::string::npos) {
      environment[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
  }
  environment["PWD"] = request.folder;
  environment.erase("_");  // The shell sets it to the program that it starts.
  return environment;
}

std::uint64_t build_key(const CommitTree& tree, const std::string& command) {
  std::uint64_t key = hash_combine(checkout_digest(tree.root()), processor_digest());
  const std::string own_command = tree.counterpart(ProcessRequest{.words = {command}}).words.front();
  key = stable_hash(version(), stable_hash(tree.commit(), stable_hash(own_command, key)));
  for (const auto& [name, value] : environment_in(tree)) {
    key = RE2::FullMatch(name, session_variable()) ? key : stable_hash(value, stable_hash(name, key));
  }
  return key;
}

std::vector<BuildInput> inputs_of(const CommitTree& tree, const std::string& command,
                                  const FileTrace& trace) {
  std::set<std::string> files = trace.opened;
  std::ranges::set_difference(trace.looked_up, trace.written, std::inserter(files, files.end()));
  std::set<std::string> variables;
  add_session_variables(command, variables);
  for (const std::string& path : trace.opened) {
    if (!contains(path, "/.git/") && !path.starts_with("/proc/")) {
      add_session_variables(script_text(path), variables);
    }
  }
  std::vector<BuildInput> inputs;
  for (const std::string& path : files) {
    if (is_outside_input(path, tree)) {
      inputs.push_back({BuildInput::Kind::file, path});
    }
  }
  for (const std::string& folder : trace.listed) {
    if (is_outside_input(folder, tree) && !is_within(tree.place(), folder)) {
      inputs.push_back({BuildInput::Kind::listing, folder});
    }
  }
  for (const std::string& name : variables) {
    inputs.push_back({BuildInput::Kind::variable, name});
  }
  return inputs;
}

}  // namespace profgate::record
