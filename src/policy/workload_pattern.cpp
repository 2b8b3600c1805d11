// Matches the names of workloads, which are plain text: no slash or bracket has a meaning.
#include <algorithm>

#include "policy/glob.hpp"
#include "policy/regex.hpp"
#include "profgate/policy/pattern.hpp"

namespace profgate {

struct WorkloadPattern::Compiled {
  std::vector<std::string> globs;
  std::vector<language::Regex> regexes;
};

WorkloadPattern::WorkloadPattern(std::vector<std::string> alternatives)
    : alternatives_(std::move(alternatives)) {
  auto compiled = std::make_shared<Compiled>();
  for (const std::string& alternative : alternatives_) {
    if (language::is_regex(alternative)) {
      compiled->regexes.push_back(language::compile_regex(alternative));
    } else {
      std::string glob = alternative;
      std::ranges::replace(glob, '*', language::any_text);
      std::ranges::replace(glob, '?', language::any_character);
      compiled->globs.push_back(glob + '/' + language::any_text);
      compiled->globs.push_back(std::move(glob));
    }
  }
  compiled_ = std::move(compiled);
}

bool WorkloadPattern::matches(std::string_view name) const {
  return !empty() &&
         (std::ranges::any_of(compiled_->globs,
                              [&](const auto& glob) { return language::glob_matches(glob, name); }) ||
          std::ranges::any_of(compiled_->regexes, [&](const auto& finds) { return finds(name); }));
}

}  // namespace profgate
