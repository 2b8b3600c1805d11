// What can be told about a symbol without demangling it: clone suffixes, and the well-known names.
#include <algorithm>
#include <array>

#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"
#include "symbols/name_syntax.hpp"

namespace profgate {
namespace {

struct CloneKind {
  std::string_view word;
  bool is_piece = false;
  bool needs_number = true;
};

constexpr auto clone_kinds = std::to_array<CloneKind>({
    {.word = ".isra"},
    {.word = ".constprop"},
    {.word = ".part", .is_piece = true},
    {.word = ".cold", .is_piece = true, .needs_number = false},
    {.word = ".lto_priv"},
    {.word = ".llvm"},
    {.word = ".__uniq"},
    {.word = ".localalias", .needs_number = false},
    {.word = ".clone"},
    {.word = ".specialized"},
});

/// "f.isra.0.12" gives "f.isra".
std::string_view without_numbers(std::string_view text) {
  while (true) {
    std::size_t end = text.size();
    while (end > 0 && is_digit(text[end - 1])) {
      --end;
    }
    if (end == text.size() || end == 0 || text[end - 1] != '.') {
      return text;
    }
    text = text.substr(0, end - 1);
  }
}

/// Takes one suffix such as ".isra.0" off the end of `name.original`.
bool strip_dotted_suffix(CloneName& name) {
  const auto stem = without_numbers(name.original);
  const bool numbered = stem.size() < name.original.size();
  if (!numbered && !stem.ends_with('d') && !stem.ends_with('s')) {
    return false;
  }
  for (const CloneKind& kind : clone_kinds) {
    if ((numbered || !kind.needs_number) && stem.ends_with(kind.word)) {
      name = {stem.substr(0, stem.size() - kind.word.size()), name.is_piece || kind.is_piece};
      return true;
    }
  }
  // A nested function is "helper.0"; in Go's "main.init.0" the number is part of the name.
  if (numbered && std::ranges::all_of(stem, is_identifier_part)) {
    name.original = stem;
    return true;
  }
  return false;
}

/// Takes one " [clone .isra.0]" off the end of `name.original`.
bool strip_bracketed_suffix(CloneName& name) {
  constexpr std::string_view opening = " [clone ";
  const auto text = name.original;
  const auto start = text.ends_with(']') ? text.rfind(opening) : std::string_view::npos;
  if (start == std::string_view::npos) {
    return false;
  }
  CloneName inside{text.substr(0, text.size() - 1).substr(start + opening.size()), name.is_piece};
  while (strip_dotted_suffix(inside)) {
  }
  if (!inside.original.empty()) {
    return false;
  }
  name = {text.substr(0, start), inside.is_piece};
  return true;
}

/// Platforms differ in the dots and underscores that they put before a C name.
template <std::size_t size>
bool is_one_of(std::string_view symbol, const std::array<std::string_view, size>& names) {
  while (symbol.starts_with('.') || symbol.starts_with('_')) {
    symbol.remove_prefix(1);
  }
  return std::ranges::any_of(names, [&](std::string_view name) {
    return !symbol.empty() && symbol.front() == name.front() && symbol.starts_with(name) &&
           split_clone(symbol).original == name;
  });
}

}  // namespace

CloneName split_clone(std::string_view symbol) {
  CloneName name{.original = symbols::without_version(symbol)};
  name.is_piece = contains(symbol.substr(name.original.size()), "plt");
  for (CloneName next = name;
       (strip_bracketed_suffix(next) || strip_dotted_suffix(next)) && !next.original.empty();) {
    name = next;
  }
  return name;
}

bool is_mangled_in_std(std::string_view symbol) {
  return symbol.starts_with("_ZSt") || symbol.starts_with("_ZNSt") || symbol.starts_with("_ZNKSt");
}

bool is_profiler_overhead(std::string_view symbol) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"mcount", "mcount_internal", "mcount_private", "internal_mcount", "gnu_mcount_nc", "gprof_mcount",
       "fentry__", "mcleanup", "moncontrol", "moncount", "monstartup", "profil_counter"});
  return is_one_of(symbol, names);
}

bool is_startup_stub(std::string_view symbol) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"frame_dummy", "register_tm_clones", "deregister_tm_clones", "do_global_dtors_aux",
       "do_global_ctors_aux", "call_gmon_start", "gmon_start__", "call_weak_fn", "dl_relocate_static_pie",
       "libc_csu_init", "libc_csu_fini"});
  return is_one_of(symbol, names);
}

}  // namespace profgate
