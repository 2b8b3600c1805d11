// The subcommands. Each takes the words after its name, returns the exit status, and throws Error for 2.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgate::cli {

using Arguments = std::vector<std::string>;

inline constexpr int exit_pass = 0;
inline constexpr int exit_fail = 1;
inline constexpr int exit_error = 2;

inline constexpr std::string_view backfill_usage =
    "history backfill RANGE --store DIR --build COMMAND [OPTIONS] -- COMMAND...";

struct Command {
  std::string_view name;
  int (*run)(const Arguments&);
  std::string_view summary;
};
/// In the order of the help.
[[nodiscard]] std::span<const Command> all_commands();

int compare_command(const Arguments& arguments);
int run_command(const Arguments& arguments);
int bisect_command(const Arguments& arguments);
int record_command(const Arguments& arguments);
int show_command(const Arguments& arguments);
int explain_command(const Arguments& arguments);
int accept_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int dump_command(const Arguments& arguments);
int rules_command(const Arguments& arguments);
int init_command(const Arguments& arguments);
int history_command(const Arguments& arguments);
int history_backfill(const Arguments& arguments);
int trend_command(const Arguments& arguments);
int ci_command(const Arguments& arguments);
int generate_command(const Arguments& arguments);

}  // namespace profgate::cli
