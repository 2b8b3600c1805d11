// Matches source paths, folder by folder. A glob that names a folder matches all that is in it.
#include <algorithm>

#include "policy/glob.hpp"
#include "policy/regex.hpp"
#include "profgate/policy/pattern.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace language {
namespace {

/// A compiled glob for each component.
using PathGlob = std::vector<std::string>;
constexpr std::string_view any_folders = "/";  // No component can hold a slash.

std::string with_slashes(std::string_view path) {
  std::string slashed(path);
  std::ranges::replace(slashed, '\\', '/');
  return slashed;
}

/// With "." and ".." resolved.
std::vector<std::string_view> path_components(std::string_view path) {
  std::vector<std::string_view> components;
  for (const auto component : split(path, '/')) {
    if (component == ".." && !components.empty() && components.back() != "..") {
      components.pop_back();
    } else if (!component.empty() && component != ".") {
      components.push_back(component);
    }
  }
  return components;
}

PathGlob compile_path_glob(const std::string& pattern) {
  PathGlob glob;
  if (!pattern.starts_with('/')) {
    glob.emplace_back(any_folders);
  }
  for (const auto component : path_components(pattern)) {
    if (component.starts_with("**")) {
      glob.emplace_back(any_folders);
    }
    if (component != "**") {
      std::string& compiled = glob.emplace_back(component);
      std::ranges::replace(compiled, '*', any_text);
      std::ranges::replace(compiled, '?', any_character);
    }
  }
  return glob;
}

bool matches_path(const PathGlob& glob, const std::vector<std::string_view>& path) {
  std::size_t after_star = 0;
  std::size_t star_end = 0;
  std::size_t p = 0;
  for (std::size_t g = 0; g < glob.size();) {
    if (p == path.size()) {
      return false;
    }
    if (glob[g] == any_folders) {
      after_star = ++g;
      star_end = p;
    } else if (glob_matches(glob[g], path[p])) {
      ++g;
      ++p;
    } else if (after_star != 0) {
      g = after_star;
      p = ++star_end;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace
}  // namespace language

struct PathPattern::Compiled {
  std::vector<language::PathGlob> globs;
  std::vector<language::Regex> regexes;
};

PathPattern::PathPattern(std::vector<std::string> alternatives) : alternatives_(std::move(alternatives)) {
  auto compiled = std::make_shared<Compiled>();
  for (const std::string& alternative : alternatives_) {
    if (language::is_regex(alternative)) {
      compiled->regexes.push_back(language::compile_regex(alternative));
    } else {
      compiled->globs.push_back(language::compile_path_glob(language::with_slashes(alternative)));
    }
  }
  compiled_ = std::move(compiled);
}

bool PathPattern::matches(std::string_view path) const {
  if (empty() || path.empty()) {
    return false;
  }
  const std::string slashed = language::with_slashes(path);
  const auto components = language::path_components(slashed);
  return std::ranges::any_of(compiled_->globs,
                             [&](const auto& glob) { return language::matches_path(glob, components); }) ||
         std::ranges::any_of(compiled_->regexes, [&](const auto& finds) { return finds(slashed); });
}

}  // namespace profgate
