// What DWARF says about a function as the source declares it.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/debug_units.hpp"

namespace profgate::symbols {

struct Declaration {
  std::string name;  ///< Mangled, or else qualified.
  bool is_mangled = false;
  std::string file;
  std::uint32_t line = 0;  ///< 0 for a lambda.
};

/// The path in an attribute such as DW_AT_call_file; empty if there is none.
[[nodiscard]] std::string_view file_attribute(DebugUnit& unit, Dwarf_Die& die, unsigned name);
/// 0 if there is none.
[[nodiscard]] std::uint32_t number_attribute(Dwarf_Die& die, unsigned name);
/// The entry that every copy of a function, inlined or not, refers back to.
[[nodiscard]] Dwarf_Die first_declaration(Dwarf_Die die);

class DeclarationReader {
 public:
  explicit DeclarationReader(DebugUnit& unit) : unit_(&unit) {}

  /// `die` is any copy of the function.
  [[nodiscard]] Declaration read(Dwarf_Die& die);

 private:
  struct Scope {
    Dwarf_Die die;
    std::size_t unnamed_before = 0;  ///< Among its siblings, which tells lambdas apart.
  };
  /// From the outermost down to the entry itself.
  [[nodiscard]] std::vector<Scope> scopes_of(Dwarf_Die& declaration);
  [[nodiscard]] const std::vector<Scope>& children_of(Dwarf_Die& parent);

  DebugUnit* unit_;
  std::unordered_map<const void*, std::vector<Scope>> children_;
};

}  // namespace profgate::symbols
