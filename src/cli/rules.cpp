// profgate rules check: reads a rules file as compare would, and says what it holds.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/log_text.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {

int rules_command(const Arguments& arguments) {
  Options options("rules check [FILE]",
                  "Checks a rules file and all that it extends, and notes waivers that have expired.\n"
                  "Without FILE, checks the .profgate.yml that compare would find.");
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const auto& words = options.operands(1, 2);
  if (words[0] != "check") {
    throw Error("unknown command 'rules' " + excerpt(words[0]), "usage: profgate rules check [FILE]");
  }
  const Policy policy = load_policy(words.size() == 2 ? words[1] : "");
  if (words.size() == 1 && is_preset(policy.name)) {
    print_note(fmt::format("there is no {}, so the default rules apply; 'profgate init' writes one",
                           rules_file_name));
  }
  const std::string today = current_date();
  for (const Waiver& waiver : policy.waivers) {
    if (!has_reason(waiver)) {
      throw Error({.file = waiver.position.file, .line = waiver.position.line},
                  excerpt(waiver.reason) + " is a placeholder, not a reason, so this waiver accepts nothing",
                  "say in your own words why the growth is accepted");
    }
    if (has_expired(waiver, today)) {
      print_note(fmt::format("warning: {}:{}: the waiver for {} expired on {}; remove it",
                             waiver.position.file, waiver.position.line,
                             excerpt(waiver.function.empty() ? waiver.event : waiver.function),
                             waiver.expires));
    }
  }
  print(log_line(fmt::format("{}: valid, with {} and {}", policy.name,
                             count_of(static_cast<double>(policy.rules.size()), "rule"),
                             count_of(static_cast<double>(policy.waivers.size()), "waiver"))) +
        "\n");
  return exit_pass;
}

}  // namespace profgate::cli
