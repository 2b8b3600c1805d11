// Walks the compilation units of a file's DWARF, and reads what they say about files and lines.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/symbols/executable.hpp"

namespace profgate::symbols {

/// Empty if the entry, and those that it completes, lack the attribute.
[[nodiscard]] std::string_view text_attribute(Dwarf_Die& die, unsigned name);

/// Calls `visit(start, end)` for each range of the entry's code.
void for_each_range(Dwarf_Die& die, const std::function<void(std::uint64_t, std::uint64_t)>& visit);

/// Valid only while it is being visited.
class DebugUnit {
 public:
  explicit DebugUnit(const Dwarf_Die& die);

  /// With split DWARF, the entry in the .dwo file.
  [[nodiscard]] Dwarf_Die& entries() { return entries_; }
  /// Null if no row covers the address. Of several rows there, an entry takes the first and others the last.
  [[nodiscard]] Dwarf_Line* find_row(std::uint64_t address, bool is_entry);
  [[nodiscard]] const std::string& full_path(const char* name);
  [[nodiscard]] std::size_t rows_loaded() const { return size_; }

 private:
  [[nodiscard]] Dwarf_Addr address_of(std::size_t row) const;
  [[nodiscard]] bool has_flag(std::size_t row, int (*read)(Dwarf_Line*, bool*)) const;

  Dwarf_Die die_;
  Dwarf_Die entries_;
  Dwarf_Lines* rows_ = nullptr;
  std::size_t size_ = 0;
  std::string folder_;
  std::unordered_map<const char*, std::string> paths_;
};

[[nodiscard]] BuildUnit describe_unit(DebugUnit& unit);

/// Visits nothing if the debug information is missing or damaged.
void for_each_unit(const Executable& executable, const std::function<void(DebugUnit&)>& visit);

/// Visits only the units that hold some of `addresses`, which are in order, with the indexes of those. Where
/// several units claim an address, the first gets it.
void for_each_unit_holding(const Executable& executable, std::span<const std::uint64_t> addresses,
                           const std::function<void(DebugUnit&, std::span<const std::size_t>)>& visit);

}  // namespace profgate::symbols
