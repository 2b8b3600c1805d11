// An entry is KEY.tar, the built tree, and KEY.inputs, which is written last. That is a list of lines that
// end in NUL: a letter, a digest and a name. The letter is a BuildInput::Kind, or one of the two below.
#include "profgate/record/build_cache.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "profgate/symbols/executable.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"
#include "record/build_inputs.hpp"
#include "record/paths.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;
using record::BuildInput;

constexpr char opened_in_tree = 'o';
/// The last line. Its digest covers the archive and all the lines before.
constexpr char entry_seal = 's';
/// Small builds would otherwise pile up by the thousand.
constexpr std::size_t most_cache_entries = 20;

std::uint64_t archive_digest(const std::string& entry) {
  return BuildInput{.name = entry + ".tar"}.digest({});
}

/// Deletes the entries that were used longest ago. Files that are not profgate's stay.
void trim_cache(const CacheSettings& settings) {
  struct Entry {
    std::vector<fs::path> files;
    std::uint64_t bytes = 0;
    fs::file_time_type used = fs::file_time_type::min();
  };
  static const RE2 own_name(R"(baseline-[0-9a-f]{16}\.(tar|inputs).*)");
  std::map<std::string, Entry> by_key;
  for (const auto& file : fs::directory_iterator(settings.folder)) {
    if (const std::string name = file.path().filename(); RE2::FullMatch(name, own_name)) {
      Entry& entry = by_key[name.substr(0, name.find('.'))];
      entry.files.push_back(file);
      entry.bytes += file.file_size();
      entry.used = std::max(entry.used, file.last_write_time());
    }
  }
  std::multimap<fs::file_time_type, const Entry*, std::greater<>> newest_first;
  for (const auto& [key, entry] : by_key) {
    newest_first.emplace(entry.used, &entry);
  }
  std::uint64_t bytes = 0;
  std::size_t count = 0;
  for (const auto& [used, entry] : newest_first) {
    if (count < most_cache_entries && bytes + entry->bytes <= settings.most_bytes) {
      bytes += entry->bytes;
      ++count;
    } else {
      std::ranges::for_each(entry->files, [](const fs::path& file) { fs::remove(file); });
    }
  }
}

}  // namespace

fs::path cached_place(const std::string& commit) {
  const TemporaryFolder sample;
  // As long as any other temporary folder's name.
  return sample.path().parent_path() /
         fmt::format("profgate-{:06x}", stable_hash(commit, ::getuid()) & 0xffffffU);
}

CachedBuild::CachedBuild(CacheSettings settings, CommitTree& tree, std::string command)
    : settings_(std::move(settings)), tree_(&tree), command_(std::move(command)) {
  if (!settings_.folder.empty() && tree.place() == cached_place(tree.commit())) {
    entry_ =
        fs::absolute(settings_.folder) / fmt::format("baseline-{:016x}", record::build_key(tree, command_));
  }
}

std::optional<std::set<fs::path>> CachedBuild::restore() const {
  const record::Environment environment = record::environment_in(*tree_);
  std::set<fs::path> opened;
  std::ifstream lines(entry_ + ".inputs");
  std::uint64_t seal = 0;
  char kind = 0;
  std::uint64_t digest = 0;
  for (std::string name;
       lines >> kind >> digest && std::getline(lines.ignore(), name, '\0') && kind != entry_seal;) {
    seal = stable_hash(name, hash_combine(seal, digest));
    if (kind == opened_in_tree) {
      opened.emplace(name);
    } else if (BuildInput{static_cast<BuildInput::Kind>(kind), name}.digest(environment) != digest) {
      return std::nullopt;
    }
  }
  if (kind != entry_seal || digest != hash_combine(seal, archive_digest(entry_))) {
    return std::nullopt;
  }
  if (!run_process({.words = {"tar", "-x", "-f", "-"},
                    .folder = tree_->place(),
                    .environment = {"TAR_OPTIONS"},
                    .input = entry_ + ".tar"})
           .succeeded()) {
    tree_->check_out(std::string(tree_->commit()));
    return std::nullopt;
  }
  std::error_code read_only;
  fs::last_write_time(entry_ + ".inputs", fs::file_time_type::clock::now(), read_only);
  return opened;
}

std::string CachedBuild::obstacle(const FileTrace& trace) const {
  if (trace.has_unseen_inputs) {
    return "it uses the network or a server, so profgate cannot tell when it is out of date";
  }
  const auto is_outside = [&](const fs::path& path) {
    std::error_code missing;
    return !record::is_within(path.lexically_normal(), tree_->place()) && !record::is_kernel_file(path) &&
           fs::is_regular_file(path, missing);
  };
  for (const std::string& path : trace.written) {
    if (is_outside(path) && looks_executable(path)) {
      return fmt::format("it writes {}, outside its checkout", as_code(path));
    }
  }
  for (const std::string& path : trace.opened) {
    if (is_outside(path) && !trace.written.contains(path) && fs::last_write_time(path) > started_at_) {
      return fmt::format("{} changed while it ran", as_code(path));
    }
  }
  return {};
}

void CachedBuild::write_entry(const FileTrace& trace) const {
  fs::create_directories(settings_.folder);
  fs::remove(entry_ + ".inputs");
  const ProcessResult packed =
      run_process({.words = {"tar", "-c", "--format=posix", "--exclude=.git", "-f", entry_ + ".tar", "."},
                   .folder = tree_->place(),
                   .environment = {"TAR_OPTIONS"}});
  if (!packed.succeeded()) {
    throw Error(fmt::format("tar {}: {}", packed.describe_ending(), trim(packed.log)));
  }
  std::string lines;
  std::uint64_t seal = 0;
  const auto add = [&](char kind, std::uint64_t digest, const std::string& name) {
    seal = stable_hash(name, hash_combine(seal, digest));
    lines += fmt::format("{} {} {}", kind, digest, name) + '\0';
  };
  const record::Environment environment = record::environment_in(*tree_);
  for (const BuildInput& input : record::inputs_of(*tree_, command_, trace)) {
    add(static_cast<char>(input.kind), input.digest(environment), input.name);
  }
  for (const fs::path& file : record::paths_within(trace.opened, tree_->root())) {
    add(opened_in_tree, 0, file);
  }
  add(entry_seal, hash_combine(seal, archive_digest(entry_)), "");
  write_file(entry_ + ".inputs", lines);
}

std::string CachedBuild::keep(const FileTrace& trace) const try {
  if (std::string reason = obstacle(trace); !reason.empty()) {
    return reason;
  }
  write_entry(trace);
  trim_cache(settings_);
  return fs::exists(entry_ + ".inputs") ? "" : "it is larger than --cache-size";
} catch (const std::runtime_error& error) {
  std::error_code gone;
  fs::remove(entry_ + ".tar", gone);
  throw_if_interrupted();
  return error.what();
}

}  // namespace profgate
