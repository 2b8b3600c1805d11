// What the ELF and PE readers share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/symbols/executable.hpp"

namespace profgate::symbols {

/// Which of several names at one address is shown; the best comes first.
enum class NameRank : std::uint8_t { global, weak, local, label };

struct TableSymbol {
  CodeSymbol code;  ///< Without a size in the table, `end` is the end of its section.
  NameRank rank = NameRank::global;
};

/// Chooses one name for each address, and ends each function where the next one starts at the latest.
[[nodiscard]] FunctionTable make_function_table(std::vector<TableSymbol> symbols);

/// Notes what a defined or imported symbol reveals about the program: profiling, threads, fork.
void note_runtime_symbol(Executable& executable, std::string_view name, std::uint64_t address);

/// The NUL-terminated text at `offset`; empty if that is outside the table.
[[nodiscard]] std::string_view table_string(std::string_view table, std::uint64_t offset);

[[nodiscard]] Executable read_elf(const std::string& path, IfStripped names);
[[nodiscard]] Executable read_pe(const std::string& path);

}  // namespace profgate::symbols
