// What a symbol means: its readable name, and which parts of it identify a function.
// Every function here takes any text: mangled (C++ or Rust), demangled, or neither.
#pragma once

#include <string>
#include <string_view>

namespace profgate {

/// "_ZN2ns1fEi.isra.0" gives "ns::f(int) [clone .isra.0]". Other text is returned as it is.
[[nodiscard]] std::string demangle(std::string_view symbol);

/// A symbol without what the compiler appends to a copy or a piece of a function.
struct CloneName {
  std::string_view original;  ///< "f" for "f.constprop.0.isra.0"; "f(int)" for "f(int) [clone .cold]".
  bool is_piece = false;      ///< ".part" or ".cold": entered from the function itself, so not another call.
};
/// Does not demangle, and is cheap. Dots that belong to the name ("main.alpha") stay.
[[nodiscard]] CloneName split_clone(std::string_view symbol);

/// Demangled, without return type, parameters, qualifiers, ABI tags and clone suffixes: "ns::Box<int>::get".
[[nodiscard]] std::string qualified_name(std::string_view symbol);

/// As qualified_name, also without template arguments, anonymous namespaces and the numbers and parameters
/// of lambdas: "ns::Box::get", "main::{lambda}::operator()".
[[nodiscard]] std::string plain_name(std::string_view symbol);

/// The last part of a plain name: "get" for "ns::Box::get".
[[nodiscard]] std::string_view unqualified(std::string_view plain);

/// Demangled, and cut readably to at most `width` characters: detail goes first, the function's own name
/// last.
[[nodiscard]] std::string short_name(std::string_view symbol, std::size_t width);

/// A member that the language calls for its user, who may never have written it or its call.
enum class SpecialMember { none, copy, move, destructor };
[[nodiscard]] SpecialMember special_member(std::string_view symbol);

/// Whether it is mangled, and its name surely starts with "std::". Cheap.
[[nodiscard]] bool is_mangled_in_std(std::string_view symbol);

/// mcount and its kin: the profiler's cost, not the program's. Cheap.
[[nodiscard]] bool is_profiler_overhead(std::string_view symbol);

/// Start-up code such as frame_dummy, which gprof charges for the clones that it drops. Cheap.
[[nodiscard]] bool is_startup_stub(std::string_view symbol);

}  // namespace profgate
