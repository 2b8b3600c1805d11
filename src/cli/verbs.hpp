// For a command that has verbs of its own, such as `history add`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"

namespace profgate::cli {

struct Verb {
  std::string_view name;
  int (*run)(const Arguments&);
};

/// Runs the verb that the first argument names, or prints the help. `usage` is as for Options.
int run_verb(const Arguments& arguments, const std::string& usage, std::string_view description,
             const std::vector<Verb>& verbs);

}  // namespace profgate::cli
