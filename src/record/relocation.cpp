#include "profgate/record/relocation.hpp"

#include <unistd.h>

#include <cctype>
#include <cstdlib>

#include "profgate/record/run_context.hpp"
#include "profgate/util/text.hpp"
#include "record/paths.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || (c & 0x80) != 0 || contains("._-+@~", {&c, 1});
}

/// Whether the text from `start` to `end` is whole components from the start of a path, as in "-B/src/x".
bool is_path_start(std::string_view word, std::size_t start, std::size_t end) {
  const bool after_flag = start >= 2 && word[start - 2] == '-' && (start == 2 || is_space(word[start - 3]));
  return (start == 0 || after_flag || !is_name_character(word[start - 1])) &&
         (end == word.size() || !is_name_character(word[end]));
}

std::vector<std::string> spellings_of(const fs::path& root) {
  std::vector<std::string> spellings{root};
  const char* shell_folder = std::getenv("PWD");
  for (fs::path path = shell_folder ? shell_folder : ""; path.has_relative_path();
       path = path.parent_path()) {
    std::error_code missing;
    if (path.is_absolute() && path != root && fs::equivalent(path, root, missing)) {
      spellings.push_back(path);
    }
  }
  return spellings;
}

}  // namespace

Relocation::Relocation(const fs::path& from, fs::path to)
    : spellings_(spellings_of(from)), to_(std::move(to)) {}

std::string Relocation::moved(std::string text) const {
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (const std::string& spelling : spellings_) {
      if (text.compare(at, spelling.size(), spelling) == 0 && is_path_start(text, at, at + spelling.size())) {
        text.replace(at, spelling.size(), to_.native());
        at += to_.native().size() - 1;
        break;
      }
    }
  }
  return text;
}

bool Relocation::is_only_in_working_tree(const std::string& path) const {
  return path.starts_with('/') && record::is_present(path) && !record::is_present(moved(path));
}

std::string Relocation::argument(const std::string& word) const {
  const std::string path = word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
  return is_only_in_working_tree(path) && find_program(path).empty() ? word : moved(word);
}

std::vector<std::string> Relocation::variables() const {
  std::vector<std::string> changes;
  for (char** entry = environ; *entry; ++entry) {
    const std::string variable = *entry;
    const std::string name = variable.substr(0, variable.find('=') + 1);
    const std::string value = variable.substr(name.size());
    std::string own = moved(value);
    if (own == value || name == "PWD=" || name == "HOME=" || name.starts_with("GIT_")) {
      continue;
    }
    // In a search path, the baseline's own folder comes first, and the working tree's still gives its tools.
    if (name.ends_with("PATH=") && (contains(value, ":") || name == "LD_LIBRARY_PATH=")) {
      std::vector<std::string> folders;
      for (const auto part : split(value, ':')) {
        const std::string folder(part);
        folders.push_back(moved(folder));
        if (is_only_in_working_tree(folder)) {
          folders.push_back(folder);
        }
      }
      own = join(folders, ":");
    } else if (is_only_in_working_tree(value)) {
      continue;
    }
    changes.push_back(name + own);
  }
  return changes;
}

}  // namespace profgate
