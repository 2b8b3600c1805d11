// One subcommand's options. Keeps Boost.ProgramOptions, which is slow to compile, in one source file.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"

namespace profgate::cli {

/// What a command's --help says.
struct HelpPage {
  struct Option {
    std::string name;         ///< "--output"
    std::string letter;       ///< "-o", or empty.
    std::string placeholder;  ///< Empty for a flag.
    std::string purpose;
  };
  std::string usage;
  std::string description;
  std::vector<Option> options;
};
/// Runs the command with `words` and --help, and takes its options' page in place of the printed help.
[[nodiscard]] HelpPage help_page_of(const Command& command, Arguments words);

/// Each target must outlive parse(), and keeps its value if its option is not given. A name is "output", or
/// "output,o" to add a letter.
class Options {
 public:
  /// `usage` is what follows "profgate ", starting with the command's name; one form on each line.
  Options(std::string usage, std::string description);
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;
  ~Options();

  Options& flag(const char* name, const char* help, bool& target);
  Options& value(const char* name, const char* placeholder, const char* help, std::string& target);
  Options& number(const char* name, const char* placeholder, const char* help, std::size_t& target);
  /// `store` gets the value, and may throw.
  Options& parsed(const char* name, const char* placeholder, const char* help,
                  const std::function<void(const std::string&)>& store);
  /// May be given many times.
  Options& list(const char* name, const char* placeholder, const char* help,
                std::vector<std::string>& target);
  /// Takes the words after "--". Without this, they are operands.
  Options& command_line(std::vector<std::string>& target);

  /// False if it printed the help, and the command should do nothing more.
  [[nodiscard]] bool parse(const Arguments& arguments);
  /// The words that are not options. Throws unless there are from `least` to `most` of them.
  const std::vector<std::string>& operands(std::size_t least, std::size_t most) const;  // NOLINT(*-nodiscard)

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace profgate::cli
