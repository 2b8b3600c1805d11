#include "readers/gcov/line_owners.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <tuple>

#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"
#include "readers/line_costs.hpp"

namespace profgate::readers::gcov {
namespace {

struct Extent {
  StringId file;
  std::uint32_t first;
  std::uint32_t last;
  FunctionId function;

  [[nodiscard]] auto start() const { return std::pair(file, first); }
};

/// A lambda, or a member of a local class.
bool is_nested(std::string_view symbol) {
  return symbol.starts_with("_ZZ") ||
         (contains(symbol, "{lambda(") && contains(plain_name(symbol), "{lambda"));
}

/// A function of unknown length lasts until the next one starts. A nested one keeps only its first line, or
/// it would take the rest of the function around it.
void guess_missing_ends(const Profile& profile, std::vector<Extent>& extents) {
  std::ranges::sort(extents, {}, &Extent::start);
  const Extent* next = nullptr;   // The nearest outer function that starts further down.
  const Extent* outer = nullptr;  // The outer function seen last.
  for (Extent& extent : extents | std::views::reverse) {
    next = outer && outer->start() != extent.start() ? outer : next;
    const bool nested = is_nested(profile.symbol(extent.function));
    if (extent.last < extent.first && nested) {
      extent.last = extent.first;
    } else if (extent.last < extent.first) {
      extent.last =
          next && next->file == extent.file ? next->first - 1 : std::numeric_limits<std::uint32_t>::max();
    }
    outer = nested ? outer : &extent;
  }
}

/// In order of start; of those that start together, the one with the best claim comes last.
std::vector<Extent> function_extents(const Profile& profile) {
  std::vector<Extent> extents;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    if (const Function& function = profile.functions[id]; function.line != 0) {
      extents.push_back({function.file, function.line, function.end_line, id});
    }
  }
  guess_missing_ends(profile, extents);
  const auto claim = [&](const Extent& extent) {
    return std::tuple(profile.runs[0].calls[extent.function] == 0, extent.last,
                      profile.symbol(extent.function));
  };
  std::ranges::sort(extents, [&](const Extent& a, const Extent& b) {
    return a.start() != b.start() ? a.start() < b.start() : claim(b) < claim(a);
  });
  return extents;
}

void merge_and_drop_zeros(std::vector<LineCost>& lines) {
  merge_equal_lines(lines);
  std::erase_if(lines, [](const LineCost& line) { return line.cost == 0; });
}

}  // namespace

void give_lines_to_functions(Profile& profile) {
  merge_and_drop_zeros(profile.lines);
  const auto extents = function_extents(profile);
  auto upcoming = extents.begin();
  std::vector<Extent> open;
  FunctionId outside = no_function;
  for (LineCost& line : profile.lines) {
    if (line.function != no_function) {
      continue;
    }
    for (; upcoming != extents.end() && upcoming->start() <= std::pair(line.file, line.line); ++upcoming) {
      open.push_back(*upcoming);
    }
    while (!open.empty() && (open.back().file != line.file || open.back().last < line.line)) {
      open.pop_back();
    }
    if (open.empty() && (outside == no_function || profile.functions[outside].file != line.file)) {
      const auto name = fmt::format("[{}]", base_name(profile.strings.text(line.file)));
      outside = profile.add_function({.symbol = profile.strings.intern(name), .file = line.file});
    }
    line.function = open.empty() ? outside : open.back().function;
  }
  merge_and_drop_zeros(profile.lines);
}

}  // namespace profgate::readers::gcov
