// The completion scripts for bash and zsh.
#include <fmt/core.h>

#include <algorithm>

#include "cli/help/pages.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/version.hpp"

namespace profgate::cli {
namespace {

/// "a b c" for an option whose purpose is only a list: "one of a, b, c" or "a (default), b or c".
std::string listed_choices(std::string_view purpose) {
  constexpr std::string_view opening = "one of ";
  std::vector<std::string> choices;
  bool awaits_choice = true;
  for (auto word : split(purpose.substr(purpose.starts_with(opening) ? opening.size() : 0), ' ')) {
    const bool ends_item = word.ends_with(',') || word == "or";
    word.remove_suffix(word.ends_with(',') ? 1 : 0);
    if (word != "or" && word != "(default)") {
      if (!awaits_choice ||
          !std::ranges::all_of(word, [](char c) { return (c >= 'a' && c <= 'z') || c == '-'; })) {
        return {};
      }
      choices.emplace_back(word);
    }
    awaits_choice = ends_item;
  }
  return choices.size() > 1 ? join(choices, " ") : "";
}

std::string bash_case(const std::string& title, const HelpPage& page) {
  std::string script = fmt::format("  '{} '*)\n    case $previous in\n", title);
  std::vector<std::string> names;
  for (const HelpPage::Option& option : page.options) {
    names.push_back(option.name);
    if (!option.placeholder.empty()) {
      script +=
          fmt::format("    {}{}) words='{}' ;;\n", option.name,
                      option.letter.empty() ? "" : " | " + option.letter, listed_choices(option.purpose));
    }
  }
  return script +
         fmt::format("    *) [[ $current == -* ]] && words='{}' ;;\n    esac\n    ;;\n", join(names, " "));
}

/// For use inside single quotes, in a specification of _arguments or _describe.
std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\'') {
      escaped += R"('"'"')";
    } else {
      escaped.append(contains("[]:\\", {&c, 1}) ? "\\" : "").push_back(c == '\n' ? ' ' : c);
    }
  }
  return escaped;
}

std::string zsh_case(const std::string& title, const HelpPage& page) {
  std::string script = fmt::format("'{0} '*)\n  shift {1} words\n  ((CURRENT -= {1}))\n  _arguments -S \\\n",
                                   title, split(title, ' ').size());
  for (const HelpPage::Option& option : page.options) {
    const std::string choices = listed_choices(option.purpose);
    const std::string value = option.placeholder.empty()
                                  ? ""
                                  : fmt::format(":{}:{}", zsh_text(option.placeholder),
                                                choices.empty() ? "_files" : "(" + choices + ")");
    for (const std::string& name : {option.name + (value.empty() ? "" : "="), option.letter}) {
      script +=
          name.empty() ? "" : fmt::format("    '*{}[{}]{}' \\\n", name, zsh_text(option.purpose), value);
    }
  }
  return script + "    '*:file:_files'\n  ;;\n";
}

std::string cases_of_pages(std::span<const CommandPages> commands,
                           std::string (*write)(const std::string&, const HelpPage&)) {
  std::string script;
  for (const CommandPages& command : commands) {
    for (std::size_t page = 0; page < command.pages.size(); ++page) {
      script += write(command.title(page), command.pages[page]);
    }
  }
  return script;
}

}  // namespace

std::string bash_completion(std::span<const CommandPages> commands) {
  std::string names;
  std::string verbs;
  for (const CommandPages& command : commands) {
    names.append(command.name).push_back(' ');
    if (!command.verbs.empty()) {
      verbs += fmt::format("  '{} ') words='{}' ;;\n", command.name, join(command.verbs, " "));
    }
  }
  return fmt::format(R"sh(# bash completion for profgate {}. Where no word fits, bash offers files.
_profgate() {{
  local current=$2 previous=$3 words=''
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
  *' -- '*) ;;
  ' ') words='{}--help --version' ;;
{}{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -o bashdefault -F _profgate profgate
)sh",
                     version(), names, verbs, cases_of_pages(commands, bash_case));
}

std::string zsh_completion(std::span<const CommandPages> commands) {
  std::string names;
  std::string verbs;
  for (const CommandPages& command : commands) {
    names += fmt::format("    '{}:{}'\n", command.name, zsh_text(command.summary));
    if (!command.verbs.empty()) {
      verbs += fmt::format("'{} ') compadd {} ;;\n", command.name, join(command.verbs, " "));
    }
  }
  return fmt::format(R"sh(#compdef profgate
# zsh completion for profgate {}.
if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands
  return
fi
case "$words[2,CURRENT-1] " in
{}{}esac
)sh",
                     version(), names, verbs, cases_of_pages(commands, zsh_case));
}

}  // namespace profgate::cli
