#include "cli/commands.hpp"

#include <array>

namespace profgate::cli {
namespace {

constexpr auto command_table = std::to_array<Command>({
    {"compare", compare_command, "judge a candidate profile against a baseline"},
    {"run", run_command, "measure two commands or two commits until the verdict is clear"},
    {"bisect", bisect_command, "find the first commit that fails against a good one"},
    {"record", record_command, "profile a command into a snapshot"},
    {"show", show_command, "display one profile"},
    {"explain", explain_command, "show how one function was matched and judged"},
    {"accept", accept_command, "write a bounded waiver into the rules file"},
    {"report", report_command, "render or merge saved results"},
    {"dump", dump_command, "list the records of a .gcno, .gcda, gmon.out or mon.out"},
    {"rules", rules_command, "check a rules file"},
    {"init", init_command, "write a starter rules file and workflow"},
    {"history", history_command, "add, backfill, list or prune nightly runs"},
    {"trend", trend_command, "find change points and creep in a history"},
    {"ci", ci_command, "find a CI job's baseline, and post its comment"},
    {"generate", generate_command, "print the man page or a shell's completion"},
});

}  // namespace

std::span<const Command> all_commands() { return command_table; }

}  // namespace profgate::cli
