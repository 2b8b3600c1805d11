#include "readers/gmon/executable_finder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "profgate/util/error.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "readers/gmon/fit.hpp"

namespace profgate::readers::gmon {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view name_it =
    "name the executable that wrote it with --exe (or --base-exe and --new-exe)";

bool has_same_functions(const Executable& a, const Executable& b) {
  const auto identity = [](const CodeSymbol& f) { return std::tie(f.address, f.end, f.name); };
  return std::ranges::equal(a.functions.all(), b.functions.all(), {}, identity, identity);
}

struct Listing {
  std::vector<fs::path> files;  ///< Those whose names allow them to be programs.
  std::vector<fs::path> folders;
  bool holds_gmon = false;
};

/// Sorted, so that the search does not depend on the file system's order. Links to folders are not followed.
Listing list_folder(const fs::path& folder, std::size_t& budget) {
  Listing listing;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator() && budget > 0;
       entry.increment(error), --budget) {
    static constexpr auto never_programs =
        std::to_array<std::string_view>({".o", ".d", ".a", ".so", ".dll", ".c", ".cc", ".cpp", ".h", ".hpp",
                                         ".gcno", ".gcda", ".txt", ".cmake"});
    const fs::path& path = entry->path();
    const auto name = base_name(path.native());
    const auto ends_name = [&](std::string_view ending) { return name.ends_with(ending); };
    std::error_code ignored;
    listing.holds_gmon = listing.holds_gmon || name.starts_with("gmon.");
    if (entry->is_regular_file(ignored)) {
      if (std::ranges::none_of(never_programs, ends_name)) {
        listing.files.push_back(path.lexically_normal());
      }
    } else if (!entry->is_symlink(ignored) && entry->is_directory(ignored) && !name.starts_with('.') &&
               name != "CMakeFiles") {
      listing.folders.push_back(path);
    }
  }
  std::ranges::sort(listing.files);
  std::ranges::sort(listing.folders);
  return listing;
}

/// The files of `root` and of the folders a few levels below it. A folder with a gmon file of its own is
/// another recording, perhaps of the other side, and is left out.
std::vector<fs::path> files_below(const fs::path& root, const fs::path& already_searched) {
  constexpr int deepest = 3;
  std::size_t budget = 20'000;
  std::vector<fs::path> files;
  std::vector<fs::path> level = {root};
  for (int depth = 0; depth <= deepest; ++depth) {
    for (const fs::path& folder : std::exchange(level, {})) {
      const Listing listing = folder == already_searched ? Listing{} : list_folder(folder, budget);
      if (depth == 0 || !listing.holds_gmon) {
        files.insert(files.end(), listing.files.begin(), listing.files.end());
        level.insert(level.end(), listing.folders.begin(), listing.folders.end());
      }
    }
  }
  return files;
}

/// The search stays inside a repository, and out of folders such as /tmp that hold other people's files.
bool may_search_above(const fs::path& folder) {
  std::error_code ignored;
  const fs::path parent = folder.parent_path();
  return parent.has_relative_path() && !fs::exists(folder / ".git", ignored) &&
         (fs::status(parent, ignored).permissions() & fs::perms::sticky_bit) == fs::perms::none;
}

[[noreturn]] void throw_no_fit(const Records& records, std::span<const Executable* const> candidates) {
  constexpr std::size_t most_listed = 3;
  std::vector<std::string> reasons;
  bool stripped = false;
  for (const Executable* candidate : first_items(candidates, most_listed)) {
    const auto [fit, reason] = check_fit(records, *candidate);
    stripped = stripped || fit == Fit::stripped;
    reasons.push_back(fmt::format("{} {}", as_code(candidate->path), reason));
  }
  if (candidates.size() > most_listed) {
    reasons.push_back(fmt::format("{} more do not fit either", candidates.size() - most_listed));
  }
  throw Error({.file = records.file},
              fmt::format("{}: {}", stripped ? "its functions cannot be named" : "wrong executable",
                          join(reasons, "; ")),
              stripped
                  ? "name the unstripped executable or its debug file with --exe"
                  : fmt::format("{}; if that has been rebuilt or stripped since, run it again", name_it));
}

}  // namespace

bool is_same_program(const Executable& a, const Executable& b) {
  if (&a == &b || (!a.build_id.empty() && a.build_id == b.build_id)) {
    return true;
  }
  const auto same_code = [&] {
    return a.code.empty() || b.code.empty() ||
           std::ranges::equal(a.code, b.code, {}, &CodeSection::bytes, &CodeSection::bytes);
  };
  return has_same_functions(a, b) && same_code();
}

ExecutableFinder::ExecutableFinder(std::span<const std::string> given) {
  for (const std::string& path : given) {
    if (auto& slot = opened_[path]; !slot) {
      slot = std::make_unique<Executable>(read_executable(path));
      given_.push_back(slot.get());
    }
  }
}

const Executable* ExecutableFinder::open_if_profiled(const fs::path& path) {
  const auto [entry, is_new] = opened_.try_emplace(path);
  if (is_new && looks_executable(path)) {
    try {
      auto executable = std::make_unique<Executable>(read_executable(path));
      if (executable->is_profiled || (executable->functions.size() == 0 && !executable->has_imports)) {
        entry->second = std::move(executable);
      }
    } catch (const Error& error) {
      unreadable_ = error.what();
    }
  }
  return entry->second.get();
}

const ExecutableFinder::Candidates& ExecutableFinder::candidates_near(const fs::path& folder) {
  const auto [entry, is_new] = near_.try_emplace(folder);
  Candidates& found = entry->second;
  if (!is_new) {
    return found;
  }
  const auto consider = [&](const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
      if (const Executable* executable = open_if_profiled(file)) {
        found.push_back(executable);
      }
    }
  };
  std::size_t unlimited = SIZE_MAX;
  consider(list_folder(folder, unlimited).files);
  std::error_code ignored;
  fs::path root = fs::canonical(folder, ignored);
  fs::path searched;
  for (int levels_up = 0; found.empty() && levels_up <= 2; ++levels_up) {
    consider(files_below(root, searched));
    if (!may_search_above(root)) {
      break;
    }
    searched = std::exchange(root, root.parent_path());
  }
  return found;
}

const Executable& ExecutableFinder::find(const Records& records) {
  const fs::path folder = fs::path(records.file).parent_path();
  const Candidates& candidates = given_.empty() ? candidates_near(folder.empty() ? "." : folder) : given_;
  if (candidates.empty()) {
    throw Error(
        {.file = records.file},
        fmt::format("a gmon file holds only addresses, and no executable built with -pg is beside it{}{}",
                    unreadable_.empty() ? "" : "; ", unreadable_),
        name_it);
  }
  const auto detail = [](const Executable& e) {
    return std::pair(static_cast<bool>(e.open_dwarf), !e.code.empty());
  };
  const Executable* best = nullptr;
  for (const Executable* candidate : candidates) {
    if (check_fit(records, *candidate).fit < (given_.empty() ? Fit::right : Fit::unproven)) {
      continue;
    }
    if (best != nullptr && !is_same_program(*best, *candidate)) {
      throw Error(
          {.file = records.file},
          fmt::format("both {} and {} could have written it", as_code(best->path), as_code(candidate->path)),
          name_it);
    }
    if (best == nullptr || detail(*candidate) > detail(*best)) {
      best = candidate;
    }
  }
  if (!best) {
    throw_no_fit(records, candidates);
  }
  return *best;
}

}  // namespace profgate::readers::gmon
