#include "cli/verbs.hpp"

#include <fmt/core.h>

#include "cli/options.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {

int run_verb(const Arguments& arguments, const std::string& usage, std::string_view description,
             const std::vector<Verb>& verbs) {
  const std::string command = usage.substr(0, usage.find(' '));
  const std::string given = arguments.empty() ? "" : arguments.front();
  std::vector<std::string> names;
  for (const Verb& verb : verbs) {
    if (verb.name == given) {
      return verb.run({arguments.begin() + 1, arguments.end()});
    }
    names.emplace_back(verb.name);
  }
  if (given == "--help" || given == "-h") {
    Options options(usage, fmt::format("{} 'profgate {} {} --help' gives a verb's options.", description,
                                       command, names.front()));
    return options.parse(arguments) ? exit_error : exit_pass;
  }
  throw Error(
      fmt::format("{} needs {} or {}{}", command, join(std::span(names).first(names.size() - 1), ", "),
                  names.back(), given.empty() ? "" : ", not " + excerpt(given)),
      fmt::format("see 'profgate {} --help'", command));
}

}  // namespace profgate::cli
