// profgate dump: lists the records of binary profile files.
#include "profgate/readers/dump.hpp"

#include <limits>
#include <optional>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/read_options.hpp"
#include "profgate/util/error.hpp"

namespace profgate::cli {
namespace {

/// Prints what can be read, then what stopped it. False if anything did.
bool dump_file(const std::string& path, const DumpOptions& options) {
  std::string records;
  std::optional<Error> damage;
  try {
    dump_records(Input::open(path), options, records);
  } catch (const Error& error) {
    damage = error;
  }
  print(records);
  if (damage) {
    print_error(damage->what(), damage->cure());
  }
  return !damage;
}

}  // namespace

int dump_command(const Arguments& arguments) {
  Options options("dump FILE... [OPTIONS]",
                  "Lists the records of a .gcno, .gcda, gmon.out or mon.out, up to any damage.");
  DumpOptions dump;
  options.flag("long,l", "also list each record's contents", dump.contents)
      .flag("positions,p", "give each record's offset in the file", dump.positions)
      .flag("working-sets,w", "say how few counters make up each share of the total", dump.working_sets);
  add_read_options(options, dump.read);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  bool all_whole = true;
  for (const std::string& path : options.operands(1, std::numeric_limits<std::size_t>::max())) {
    all_whole = dump_file(path, dump) && all_whole;
  }
  return all_whole ? exit_pass : exit_error;
}

}  // namespace profgate::cli
