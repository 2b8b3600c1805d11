#include "profgate/diff/libc_variants.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "diff/library_cost.hpp"
#include "profgate/diff/comparison.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool is_libc_file(std::string_view name) {
  return starts_with_any(name, {"libc.so", "libc-2", "libc.musl", "ld-musl"});
}

/// The words with which glibc names a processor's features, or a processor.
bool is_processor_word(std::string_view word) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"c",    "erms", "fma",   "fma4",   "ia32",    "generic", "asimd",  "nosimd", "simd",
       "sve",  "mops", "a64fx", "falkor", "kunpeng", "emag",    "oryon1", "zva64",  "aarch64",
       "neon", "vfp",  "ppc",   "vx",     "z13",     "z196",    "fxsave"});
  return starts_with_any(word, {"sse", "ssse", "avx", "evex", "power", "thunderx", "xsave"}) ||
         std::ranges::find(words, word) != words.end();
}

struct Variant {
  std::string_view routine;  ///< "strlen"; empty if the function is no variant.
  std::string_view name;     ///< "avx2_rtm", or only "avx2" where samples may miss a part of the code.
};

Variant variant_of(const Profile& profile, FunctionId id) {
  const auto symbol = profile.symbol(id);
  constexpr std::size_t longest_variant = 100;  // Spares a look at the text of most C++ symbols.
  if (symbol.size() > longest_variant || !starts_with_any(symbol, {"__", "_dl_runtime_resolve_"})) {
    return {};
  }
  const auto name = symbol.substr(std::min(symbol.find_first_not_of('_'), symbol.size()));
  // A static program has no library to go by.
  if (!starts_with_any(base_name(profile.object(id)), {"libc.so", "libc-2", "libm.so", "libm-2", "ld-"}) &&
      !starts_with_any(name, {"mem", "str", "stp", "wcs", "wmem", "rawmem", "ieee754_", "exp", "log", "pow",
                              "sin", "cos", "tan", "atan"})) {
    return {};
  }
  for (auto at = name.find('_'); at != std::string_view::npos; at = name.find('_', at + 1)) {
    const auto rest = name.substr(at + 1);
    if (const auto word = rest.substr(0, rest.find('_')); is_processor_word(word)) {
      // The two are one piece of code, which tools name after either.
      const auto routine = name.substr(0, at) == "memcpy" ? "memmove" : name.substr(0, at);
      return {routine, profile.metrics.front().kind == MetricKind::exact ? rest : word};
    }
  }
  return {};
}

/// What ran of one routine, or of the whole library.
struct RoutineUse {
  std::set<std::string_view> variants;
  std::vector<FunctionId> functions;
  std::string_view example;
  double cost = 0;
};
using Routines = std::map<std::string_view, RoutineUse>;

Routines routines_of(const Profile& profile) {
  Routines routines;
  const Column costs = profile.metrics.empty() ? Column() : profile.summed_self(0);
  const auto add = [&](FunctionId id, const Variant& variant, std::string_view example) {
    RoutineUse& use = routines[variant.routine];
    use.variants.insert(variant.name);
    use.functions.push_back(id);
    use.example = example;
    use.cost += costs[id];
  };
  StringId object = StringId::empty;
  std::string_view library;
  for (FunctionId id = 0; id < costs.size(); ++id) {
    if (std::exchange(object, profile.functions[id].object) != profile.functions[id].object) {
      library = is_libc_file(base_name(profile.object(id))) ? base_name(profile.object(id)) : "";
    }
    if (!library.empty() && costs[id] > 0) {
      add(id, {"the library", library}, library);
    }
    if (const Variant variant = variant_of(profile, id); !variant.routine.empty() && costs[id] > 0) {
      add(id, variant, profile.symbol(id));
    }
  }
  return routines;
}

/// The routines that ran on both sides, but in no common variant.
std::vector<std::pair<RoutineUse, RoutineUse>> swapped_routines(const Profile& base,
                                                                const Profile& candidate) {
  std::vector<std::pair<RoutineUse, RoutineUse>> swapped;
  Routines before = routines_of(base);
  for (auto& [routine, after] : before.empty() ? Routines() : routines_of(candidate)) {
    const auto same = before.find(routine);
    if (same != before.end() &&
        std::ranges::find_first_of(after.variants, same->second.variants) == after.variants.end()) {
      swapped.emplace_back(std::move(same->second), std::move(after));
    }
  }
  return swapped;
}

/// What the swapped routines cost each function of one side, and how often it called them. For one run.
struct SwappedUse {
  Column costs;
  Column calls;

  SwappedUse(const Side& side, const std::vector<bool>& is_swapped)
      : costs(side.profile().summed_self(side.profile().find_metric(side.metric().name).value())),
        calls(costs.size()) {
    const Profile& profile = side.profile();
    for (FunctionId id = 0; id < costs.size(); ++id) {
      costs[id] = is_swapped[id] ? side.per_run(costs[id]) : 0;
    }
    for (const Edge& edge : profile.edges) {
      if (is_swapped[edge.callee] && !is_swapped[edge.caller] && edge.calls > 0) {
        calls[edge.caller] += side.per_run(edge.calls);
      }
    }
    if (!side.library().empty()) {
      const std::size_t metric = profile.find_metric(side.metric().name).value();
      costs = charge_library_cost(side.graph(), metric, side.library(), {std::move(costs)}).front();
    }
  }
};

}  // namespace

std::optional<LibcDifference> find_libc_difference(const Profile& base, const Profile& candidate) {
  const auto swapped = swapped_routines(base, candidate);
  const auto costliest = std::ranges::max_element(
      swapped, {}, [](const auto& both) { return both.first.cost + both.second.cost; });
  if (costliest == swapped.end()) {
    return std::nullopt;
  }
  return LibcDifference{std::string(costliest->first.example), std::string(costliest->second.example)};
}

Column growth_from_other_libc(const Comparison& comparison) {
  const Profile& base = comparison.base().profile();
  const Profile& candidate = comparison.candidate().profile();
  if (comparison.machines() != Machines::different) {
    return {};
  }
  std::vector<bool> in_base(base.functions.size());
  std::vector<bool> in_candidate(candidate.functions.size());
  const auto swapped = swapped_routines(base, candidate);
  if (swapped.empty()) {
    return {};
  }
  for (const auto& [before, after] : swapped) {
    std::ranges::for_each(before.functions, [&](FunctionId id) { in_base[id] = true; });
    std::ranges::for_each(after.functions, [&](FunctionId id) { in_candidate[id] = true; });
  }
  const SwappedUse before(comparison.base(), in_base);
  const SwappedUse after(comparison.candidate(), in_candidate);
  const auto at = [](const Column& column, FunctionId id) { return id == no_function ? 0 : column[id]; };
  Column growth(comparison.size());
  for (PairId id = 0; id < growth.size(); ++id) {
    const FunctionPair& pair = comparison.pair(id);
    const BeforeAfter calls{at(before.calls, pair.base), at(after.calls, pair.candidate)};
    // More calls would have cost more in the baseline's variant too, and first calls are new work.
    const bool is_new_work = calls.base == 0 && calls.candidate > 0;
    const double scale = calls.base > 0 ? calls.candidate / calls.base : 1;
    growth[id] = is_new_work || comparison.is_ignored(id)
                     ? 0
                     : at(after.costs, pair.candidate) - scale * at(before.costs, pair.base);
  }
  return growth;
}

}  // namespace profgate
