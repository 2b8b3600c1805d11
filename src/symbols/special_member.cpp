#include "profgate/symbols/name.hpp"

namespace profgate {

// ns::Box<int>::Box(ns::Box<int> const&)      ns::Box<int>::operator=(ns::Box<int>&&)
SpecialMember special_member(std::string_view symbol) {
  const std::string plain = plain_name(symbol);
  const std::string_view member = unqualified(plain);
  if (member.size() + 2 >= plain.size()) {
    return SpecialMember::none;
  }
  if (member.starts_with('~')) {
    return SpecialMember::destructor;
  }
  const std::string_view owner = std::string_view(plain).substr(0, plain.size() - member.size() - 2);
  if (member != "operator=" && member != unqualified(owner)) {
    return SpecialMember::none;
  }
  const std::string whole = demangle(split_clone(symbol).original);
  const std::string name = qualified_name(symbol);
  const std::string type = name.substr(0, name.rfind("::" + std::string(member)));
  if (whole.ends_with("(" + type + "&&)")) {
    return SpecialMember::move;
  }
  // Assignment may take its argument by value, and then the caller makes the copy.
  return whole.ends_with("(" + type + " const&)") ? SpecialMember::copy : SpecialMember::none;
}

}  // namespace profgate
