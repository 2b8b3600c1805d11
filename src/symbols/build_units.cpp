#include "profgate/symbols/build_units.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>

#include "profgate/util/text.hpp"
#include "symbols/compiler_name.hpp"
#include "symbols/debug_units.hpp"

namespace profgate {
namespace symbols {
namespace {

/// Leaves out what only adds information, names a path, or turns a profiler on.
bool shapes_code(std::string_view flag) {
  static constexpr auto neutral = std::to_array<std::string_view>(
      {"-fdebug-", "-ffile-prefix-map", "-fmacro-prefix-map", "-fdiagnostics", "-fmessage-length",
       "-fcolor-diagnostics", "-frecord-", "-frandom-seed", "-fprofile-", "-ftest-coverage", "-fltrans",
       "-fpch-", "-fpreprocessed", "-fdirectives-only", "-fmodule", "-fdeps-",
       "-fasynchronous-unwind-tables"});
  return (flag.starts_with("-O") || flag.starts_with("-f") || flag.starts_with("-m")) &&
         std::ranges::none_of(neutral, [&](std::string_view start) { return flag.starts_with(start); });
}

}  // namespace

// GNU C++17 12.2.0 -mtune=generic -g -O2 -O3
// clang gives flags only with -grecord-command-line.
BuildUnit describe_unit(DebugUnit& unit) {
  const std::string_view producer = text_attribute(unit.entries(), DW_AT_producer);
  const std::string_view name = text_attribute(unit.entries(), DW_AT_name);
  std::vector<std::string> flags;
  std::string level = contains(producer, " -") ? "-O0" : "";
  for (const std::string_view word : split(producer, ' ')) {
    if (word.starts_with("-O")) {
      level = word == "-O" ? "-O1" : word;  // The last one counts.
    } else if (shapes_code(word)) {
      flags.emplace_back(word);
    }
  }
  flags.insert(flags.begin(), level);
  return {.source = name.empty() ? "" : unit.full_path(name.data()),  // NOLINT(*-stringview-data-usage)
          .compiler = compiler_from_producer(producer),
          .flags = join(flags, " ")};
}

}  // namespace symbols

std::vector<BuildUnit> find_build_units(const Executable& executable) {
  std::vector<BuildUnit> units;
  symbols::for_each_unit(executable,
                         [&](symbols::DebugUnit& unit) { units.push_back(symbols::describe_unit(unit)); });
  return units;
}

}  // namespace profgate
