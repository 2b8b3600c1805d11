// Matches source paths, folder by folder, and the names of workloads, in which no slash has a meaning.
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

std::string with_wildcards(std::string_view pattern) {
  std::string glob(pattern);
  std::ranges::replace(glob, '*', any_text);
  std::ranges::replace(glob, '?', any_character);
  return glob;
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
      glob.push_back(with_wildcards(component));
    }
  }
  return glob;
}

/// A glob that names a folder matches all that is in it.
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

TextPattern::Test path_test(const std::string& pattern) {
  if (is_regex(pattern)) {
    return [finds = compile_regex(pattern)](std::string_view path) {
      return !path.empty() && finds(with_slashes(path));
    };
  }
  return [glob = compile_path_glob(with_slashes(pattern))](std::string_view path) {
    return !path.empty() && matches_path(glob, path_components(with_slashes(path)));
  };
}

TextPattern::Test workload_test(const std::string& pattern) {
  if (is_regex(pattern)) {
    return compile_regex(pattern);
  }
  return [glob = with_wildcards(pattern)](std::string_view name) {
    return glob_matches(glob, name) || glob_matches(glob + '/' + any_text, name);
  };
}

}  // namespace
}  // namespace language

TextPattern::TextPattern(std::vector<std::string> alternatives, Test (*compile)(const std::string&))
    : alternatives_(std::move(alternatives)), tests_(alternatives_.size()) {
  std::ranges::transform(alternatives_, tests_.begin(), compile);
}

TextPattern TextPattern::for_paths(std::vector<std::string> alternatives) {
  return {std::move(alternatives), language::path_test};
}

TextPattern TextPattern::for_workloads(std::vector<std::string> alternatives) {
  return {std::move(alternatives), language::workload_test};
}

bool TextPattern::matches(std::string_view text) const {
  return std::ranges::any_of(tests_, [&](const Test& test) { return test(text); });
}

}  // namespace profgate
