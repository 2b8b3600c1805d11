// profgate generate: prints the man page or a shell's completion.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/help/pages.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

/// A form of usage has a verb where its second word is in lower case: "history add PROFILE".
std::vector<std::string> verbs_in(std::string_view usage) {
  std::vector<std::string> verbs;
  for (const auto form : split(usage, '\n')) {
    const auto words = split(form, ' ');
    if (words.size() > 1 && !words[1].empty() && words[1].front() >= 'a' && words[1].front() <= 'z') {
      add_once(verbs, std::string(words[1]));
    }
  }
  return verbs;
}

}  // namespace

std::vector<CommandPages> pages_of_all_commands() {
  std::vector<CommandPages> all;
  for (const Command& command : all_commands()) {
    HelpPage page = help_page_of(command, {});
    CommandPages& own = all.emplace_back(CommandPages{command.name, command.summary, verbs_in(page.usage)});
    for (const std::string& verb : own.verbs) {
      own.pages.push_back(help_page_of(command, {verb}));
    }
    if (own.verbs.empty()) {
      own.pages.push_back(std::move(page));
    }
  }
  return all;
}

int generate_command(const Arguments& arguments) {
  Options options("generate KIND",
                  "Prints the man page (KIND is man), or the completion for a shell (bash or zsh).\n"
                  "The packages come with all three.");
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const std::string& kind = options.operands(1, 1).front();
  for (const auto& [name, write] :
       {std::pair{"man", &man_page}, {"bash", &bash_completion}, {"zsh", &zsh_completion}}) {
    if (kind == name) {
      print(write(pages_of_all_commands()));
      return exit_pass;
    }
  }
  throw Error("cannot generate " + excerpt(kind), "KIND is man, bash or zsh");
}

}  // namespace profgate::cli
