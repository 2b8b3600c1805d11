#include "readers/loader/folder.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <set>

#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"
#include "readers/benchmark/google_benchmark.hpp"

namespace profgate::readers::loader {
namespace {

namespace fs = std::filesystem;

/// Version control, the resource forks of macOS, and the programs that CMake builds to identify a compiler.
bool is_never_searched(std::string_view name) {
  return name == ".git" || name == ".hg" || name == ".svn" || name.starts_with("._") ||
         name.starts_with("CompilerId");
}

/// Lists regular files, each once however many links lead to it. A link upwards is not followed, since it
/// would bring in the other side's profiles.
class Walk {
 public:
  Walk(const std::string& root, std::vector<std::string>& warnings) : warnings_(warnings) {
    std::error_code ignored;
    const fs::path real_root = fs::canonical(root, ignored);
    for (fs::path above = real_root; above.has_relative_path();) {
      above = above.parent_path();
      first_visit(above);
    }
    pending_.emplace_back(root);
    while (!pending_.empty()) {
      const fs::path path = std::move(pending_.front());
      pending_.pop_front();
      visit(path, path == root);
    }
    std::ranges::sort(files_);
  }

  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

 private:
  /// The file's type; 0 if it was seen before, and nothing if it cannot be reached.
  std::optional<mode_t> first_visit(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
      return std::nullopt;
    }
    return seen_.emplace(status.st_dev, status.st_ino).second ? status.st_mode : 0;
  }

  void visit(const fs::path& path, bool is_root) {
    const auto mode = first_visit(path);
    if (mode ? S_ISREG(*mode) : has_profile_name(path.native())) {  // Opening a dead link will say so.
      files_.push_back(path);
    } else if (mode && S_ISDIR(*mode)) {
      list(path, is_root);
    }
  }

  void list(const fs::path& folder, bool is_root) {
    std::error_code error;
    std::vector<std::pair<std::string, bool>> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      if (std::error_code ignored; !is_never_searched(entry->path().filename().native())) {
        entries.emplace_back(entry->path(), entry->is_symlink(ignored));
      }
    }
    if (error && is_root) {
      throw Error(fmt::format("cannot read {}: {}", folder.native(), error.message()),
                  "check its permissions");
    }
    if (error) {
      warnings_.push_back(fmt::format("{} was not searched: {}.", as_code(folder.native()), error.message()));
    }
    // Links wait until the end, so that a file is known by its own name.
    std::ranges::sort(entries);
    for (auto& [path, is_link] : entries) {
      if (is_link) {
        pending_.emplace_back(std::move(path));
      } else {
        pending_.emplace_front(std::move(path));
      }
    }
  }

  std::vector<std::string>& warnings_;
  std::deque<fs::path> pending_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  std::vector<std::string> files_;
};

struct Sighting {
  std::optional<FoundFile> profile;
  std::optional<Input> unconverted;
  std::optional<Error> unreadable;
  bool is_empty = false;
};

constexpr std::size_t sniffed_bytes = std::size_t{1} << 18U;

Sighting look_at(const std::string& path) {
  if (has_unrelated_name(path)) {
    return {};
  }
  std::optional<Input> file;
  try {
    file = Input::open_start(path, sniffed_bytes);
  } catch (const Error& error) {
    return {.unreadable = error};
  }
  if (!file->is_whole() && (has_profile_name(path) || starts_like_profile(file->content()))) {
    file = Input::open(path);
  }
  if (holds_workloads(file->content())) {
    return {.profile = FoundFile{.input = *file}};
  }
  if (const KnownFormat* known = recognise(file->content())) {
    return {.profile = FoundFile{.input = *file, .known = known}};
  }
  return {.unconverted = needs_converting(file->content()) ? file : std::nullopt,
          .is_empty = file->content().empty()};
}

/// "out/run-#.txt" for "out/run-12.txt", and "out/#/gprof.txt" for "out/3/gprof.txt".
std::string series_of(std::string_view path) {
  std::string series;
  for (const char c : path) {
    if (!is_digit(c) || !series.ends_with('#')) {
      series += is_digit(c) ? '#' : c;
    }
  }
  return series;
}

/// With a file for each thread, callgrind leaves callgrind.out.7 empty beside callgrind.out.7-01.
bool is_placeholder(const std::string& path, const std::vector<FoundFile>& profiles) {
  return std::ranges::any_of(profiles, [&](const FoundFile& file) {
    return file.known && file.known->format == &callgrind_format && file.input.name().starts_with(path + "-");
  });
}

/// Any table with semicolons can look like folded stacks, so beside other profiles the name must say so too.
void pass_over_lookalikes(std::vector<Sighting>& sightings, std::vector<std::string>& warnings) {
  const auto is_doubtful = [](const FoundFile& file) {
    constexpr std::array<std::string_view, 6> hints{"fold", "stack", "collapse", "flame", "perf", "prof"};
    const std::string name =
        fs::path(file.input.name()).parent_path().filename() / base_name(file.input.name());
    return file.known && file.known->format == &folded_format &&
           std::ranges::none_of(hints, [&](std::string_view hint) { return contains(name, hint); });
  };
  if (std::ranges::all_of(sightings,
                          [&](const Sighting& s) { return !s.profile || is_doubtful(*s.profile); })) {
    return;
  }
  for (Sighting& sighting : sightings) {
    if (sighting.profile && is_doubtful(*sighting.profile)) {
      warnings.push_back(
          fmt::format("{} was passed over. If it holds folded stacks, end its name in `.folded`.",
                      as_code(sighting.profile->input.name())));
      sighting = {};
    }
  }
}

std::optional<Error> first_near_miss(const std::vector<std::string>& paths) {
  constexpr std::size_t most_examined = 100;
  for (const std::string& path : first_items(paths, most_examined)) {
    if (has_unrelated_name(path) || ::access(path.c_str(), R_OK) != 0) {
      continue;
    }
    if (auto reason = explain_near_miss(Input::open_start(path, sniffed_bytes))) {
      return reason;
    }
  }
  return std::nullopt;
}

/// A build tree may hold a benchmark's JSON beside the profiles that are meant.
void pass_over_benchmark_reports(std::vector<Sighting>& sightings) {
  const auto is_report = [](const Sighting& one) {
    return one.profile && is_google_benchmark(one.profile->input.content());
  };
  if (std::ranges::any_of(sightings, [&](const Sighting& one) { return one.profile && !is_report(one); })) {
    std::ranges::replace_if(sightings, is_report, Sighting{});
  }
}

}  // namespace

Findings search_folder(const std::string& folder) {
  Findings found;
  const Walk walk(folder, found.warnings);
  const auto& paths = walk.files();
  std::vector<Sighting> sightings(paths.size());
  parallel_for(paths.size(), [&](std::size_t i) { sightings[i] = look_at(paths[i]); });
  pass_over_lookalikes(sightings, found.warnings);
  pass_over_benchmark_reports(sightings);

  std::set<std::string> series;
  for (const Sighting& sighting : sightings) {
    if (sighting.profile) {
      found.files.push_back(*sighting.profile);
      series.insert(series_of(sighting.profile->input.name()));
    }
  }
  if (found.files.empty()) {
    found.near_miss = first_near_miss(paths);
  }
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Sighting& sighting = sightings[i];
    if (sighting.profile || (sighting.is_empty && is_placeholder(paths[i], found.files))) {
      continue;
    }
    if (sighting.unconverted) {
      found.unconverted.push_back(*sighting.unconverted);
    } else if (has_profile_name(paths[i]) || series.contains(series_of(paths[i]))) {
      throw not_a_profile(Input::open(paths[i]));
    } else if (sighting.unreadable) {
      found.warnings.push_back(
          fmt::format("Passed over a file: {}.", printable(sighting.unreadable->what())));
    } else if (const auto name = base_name(paths[i]);
               sighting.is_empty && (contains(name, "prof") || name.ends_with(".info"))) {
      found.warnings.push_back(fmt::format("{} is empty, and was passed over.", as_code(paths[i])));
    }
  }
  return found;
}

}  // namespace profgate::readers::loader
