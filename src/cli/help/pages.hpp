// What every command's option table says, and the files that are made from it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"

namespace profgate::cli {

struct CommandPages {
  std::string_view name;
  std::string_view summary;
  std::vector<std::string> verbs;  ///< Such as "add" and "list"; most commands have none.
  std::vector<HelpPage> pages;     ///< One for each verb, or else one.

  /// "history add".
  [[nodiscard]] std::string title(std::size_t page) const {
    return verbs.empty() ? std::string(name) : std::string(name) + " " + verbs[page];
  }
};
[[nodiscard]] std::vector<CommandPages> pages_of_all_commands();

[[nodiscard]] std::string man_page(std::span<const CommandPages> commands);
[[nodiscard]] std::string bash_completion(std::span<const CommandPages> commands);
[[nodiscard]] std::string zsh_completion(std::span<const CommandPages> commands);

}  // namespace profgate::cli
