#include "symbols/declarations.hpp"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "profgate/symbols/name.hpp"

namespace profgate::symbols {
namespace {

/// Far more than any compiler writes. Damaged data could go round for ever.
constexpr std::size_t most_references = 64;

std::string_view linkage_name(Dwarf_Die& die) {
  const std::string_view name = text_attribute(die, DW_AT_linkage_name);
  return name.empty() ? text_attribute(die, DW_AT_MIPS_linkage_name) : name;
}

bool is_unnamed_class(Dwarf_Die& die) {
  const int tag = dwarf_tag(&die);
  if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type) {
    return false;
  }
  const std::string_view name = text_attribute(die, DW_AT_name);
  return name.empty() || name.starts_with("<lambda");
}

}  // namespace

std::string_view file_attribute(DebugUnit& unit, Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word index = 0;
  Dwarf_Die owner;  // After link-time optimisation, another unit.
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &index) != 0 ||
      dwarf_cu_die(attribute.cu, &owner, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&owner, &files, nullptr) != 0) {
    return {};
  }
  const char* file = dwarf_filesrc(files, index, nullptr, nullptr);
  return file ? unit.full_path(file) : std::string_view();
}

std::uint32_t number_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value);
  return static_cast<std::uint32_t>(value);
}

Dwarf_Die first_declaration(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  for (std::size_t step = 0; step < most_references; ++step) {
    Dwarf_Die earlier;
    if (dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &earlier) == nullptr &&
        dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &earlier) == nullptr) {
      break;
    }
    die = earlier;
  }
  return die;
}

const std::vector<DeclarationReader::Scope>& DeclarationReader::children_of(Dwarf_Die& parent) {
  const auto [entry, is_new] = children_.try_emplace(parent.addr);
  Scope child{};
  for (bool more = is_new && dwarf_child(&parent, &child.die) == 0; more;) {
    entry->second.push_back(child);
    child.unnamed_before += is_unnamed_class(child.die) ? 1 : 0;
    more = dwarf_siblingof(&child.die, &child.die) == 0;
  }
  return entry->second;
}

/// An entry has no link to its parent, but lies between its parent and the parent's next sibling.
std::vector<DeclarationReader::Scope> DeclarationReader::scopes_of(Dwarf_Die& declaration) {
  std::vector<Scope> scopes;
  Dwarf_Die at;
  dwarf_diecu(&declaration, &at, nullptr, nullptr);
  while (at.addr != declaration.addr && scopes.size() < most_references) {
    const auto& children = children_of(at);
    const auto after = std::ranges::upper_bound(children, declaration.addr, std::less<>(),
                                                [](const Scope& child) { return child.die.addr; });
    if (after == children.begin()) {
      break;
    }
    at = scopes.emplace_back(*(after - 1)).die;
  }
  return scopes;
}

Declaration DeclarationReader::read(Dwarf_Die& die) {
  Declaration found{.name = std::string(linkage_name(die)),
                    .file = std::string(file_attribute(*unit_, die, DW_AT_decl_file)),
                    .line = number_attribute(die, DW_AT_decl_line)};
  found.is_mangled = !found.name.empty();
  if (found.is_mangled && !found.file.empty()) {
    return found;
  }
  Dwarf_Die declaration = first_declaration(die);
  auto scopes = scopes_of(declaration);
  for (Scope& scope : std::views::reverse(scopes)) {
    found.file = found.file.empty() ? file_attribute(*unit_, scope.die, DW_AT_decl_file) : found.file;
  }
  for (auto& [scope, unnamed_before] : std::span(scopes).first(found.is_mangled ? 0 : scopes.size())) {
    const std::string_view name = text_attribute(scope, DW_AT_name);
    const std::string_view joint = found.name.empty() ? "" : "::";
    if (const auto mangled = linkage_name(scope);
        dwarf_tag(&scope) == DW_TAG_subprogram && !mangled.empty()) {
      found.name = qualified_name(mangled);
    } else if (is_unnamed_class(scope)) {
      found.name += fmt::format("{}{{lambda#{}}}", joint, unnamed_before + 1);
    } else if (!name.empty() || dwarf_tag(&scope) == DW_TAG_namespace) {
      found.name += fmt::format("{}{}", joint, name.empty() ? "(anonymous namespace)" : name);
    }
  }
  return found;
}

}  // namespace profgate::symbols
