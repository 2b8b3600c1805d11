#include "record/stale_build.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "profgate/diff/patch.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/symbols/image.hpp"
#include "profgate/util/text.hpp"
#include "record/collect.hpp"
#include "record/paths.hpp"

namespace profgate::record {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

/// What ran of the tree: what is known to, what holds counters that did, and the libraries that those name.
Paths programs_that_ran(const BuiltTrees& trees, const Paths& files) {
  Paths ran;
  Paths idle_libraries;
  for (const fs::path& file : files) {
    if (file.extension() == ".o" || !looks_executable(file)) {
      continue;
    }
    const std::string bytes = loaded_bytes(file);
    const auto is_sign = [&](const std::string& code) {
      return file == code || (code.ends_with(".gcda") && contains(bytes, code));
    };
    if (std::ranges::any_of(trees.ran, is_sign)) {
      ran.push_back(file);
    } else if (contains(file.filename().native(), ".so")) {
      idle_libraries.push_back(file);
    }
  }
  for (std::size_t i = 0; i < ran.size(); ++i) {  // The list grows.
    const std::string bytes = loaded_bytes(ran[i]);
    const auto named = std::ranges::partition(idle_libraries, [&](const fs::path& library) {
      const std::string name = library.filename();
      return !contains(bytes, name.substr(0, name.find(".so") + 3));
    });
    ran.insert(ran.end(), named.begin(), named.end());
    idle_libraries.erase(named.begin(), named.end());
  }
  return ran;
}

/// Compares the products of two builds at one path, leaving out what tells only when each was made.
class ProductComparison {
 public:
  ProductComparison(fs::path baseline, const Paths& files) : baseline_(std::move(baseline)) {
    for (const fs::path& file : files) {
      if (std::string header(12, '\0');
          file.extension() == ".gcno" && std::ifstream(file).read(header.data(), 12)) {
        gcov_stamps_.insert(header.substr(8));
      }
    }
  }

  [[nodiscard]] bool differs(const fs::path& product, const fs::path& other_tree) const {
    const std::string before = loaded_bytes(product);
    const std::string after = loaded_bytes(other_tree / product.lexically_relative(baseline_));
    for (std::size_t at = 0; before.size() == after.size() && at < before.size(); ++at) {
      if (before[at] != after[at] && !is_time_of_build(before, at)) {
        return true;
      }
    }
    return before.size() != after.size();
  }

 private:
  [[nodiscard]] bool is_time_of_build(std::string_view bytes, std::size_t at) const {
    static const RE2 time_of_day(R"(\d\d:\d\d:\d\d)", RE2::Latin1);
    for (std::size_t back = 0; back <= std::min<std::size_t>(at, 7); ++back) {
      if ((back < 4 && gcov_stamps_.contains(std::string(bytes.substr(at - back, 4)))) ||
          RE2::FullMatch(std::string(bytes.substr(at - back, 8)), time_of_day)) {
        return true;
      }
    }
    return false;
  }

  fs::path baseline_;
  std::set<std::string> gcov_stamps_;
};

/// The baseline's products, by the edits that are newer than the candidate's copy of each.
std::map<Paths, Paths> group_by_later_edits(const BuiltTrees& trees, const Paths& products) {
  std::map<Paths, Paths> groups;
  for (const fs::path& product : products) {
    std::error_code missing;
    const auto built =
        fs::last_write_time(trees.candidate / product.lexically_relative(trees.baseline), missing);
    Paths later;
    for (const fs::path& edit : missing ? Paths() : trees.edits) {
      // Every build system knows an object's own source, and it is normal for the others to be newer.
      const bool may_feed = product.extension() != ".o" || !is_compiled_by_itself(edit);
      if (may_feed && fs::last_write_time(trees.candidate / edit, missing) > built) {
        later.push_back(edit);
      }
    }
    if (!later.empty()) {
      groups[later].push_back(product);
    }
  }
  return groups;
}

}  // namespace

bool lacks_dependency_file(const fs::path& object) {
  const fs::path folder = object.parent_path();
  return !is_present(fs::path(object).replace_extension(".d")) && !is_present(object.native() + ".d") &&
         !is_present(folder / ".deps") && !contains(folder.native(), "/CMakeFiles/") &&
         folder.extension() != ".p";  // Meson's.
}

bool is_compiled_by_itself(const fs::path& file) {
  const std::string extension = lower_case(file.extension().native());
  return is_source_file(file.native()) && (extension.starts_with(".c") || extension == ".s");
}

std::optional<StaleProduct> find_stale_product(const BuiltTrees& trees) {
  if (trees.edits.empty()) {
    return std::nullopt;
  }
  Paths files = files_under(trees.baseline);
  std::erase_if(files, [](const fs::path& file) { return fs::is_symlink(file); });
  const Paths programs = programs_that_ran(trees, files);
  Paths products = programs;
  std::ranges::copy_if(files, std::back_inserter(products), [&](const fs::path& file) {
    return !programs.empty() && file.extension() == ".o" && lacks_dependency_file(file);
  });
  const ProductComparison comparison(trees.baseline, files);
  std::optional<StaleProduct> doubtful;
  for (const auto& [edits, older] : group_by_later_edits(trees, products)) {
    auto tree = trees.rebuild(edits);
    const auto differs = [&](const fs::path& product) { return !tree || comparison.differs(product, *tree); };
    const auto stale = std::ranges::find_if(older, differs);
    if (stale == older.end() || std::ranges::none_of(programs, differs)) {
      continue;
    }
    StaleProduct found{stale->lexically_relative(trees.baseline), edits};
    // A build that never gives the same bytes twice proves nothing.
    tree = tree ? trees.rebuild({}) : tree;
    found.proven = !differs(*stale);
    if (found.proven) {
      return found;
    }
    doubtful = std::move(found);
  }
  return doubtful;
}

}  // namespace profgate::record
