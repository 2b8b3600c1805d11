// The names of perf's events, which also reach pprof files through converters.
#pragma once

#include <string>
#include <string_view>

#include "readers/stacks/stack_builder.hpp"

namespace profgate::readers::stacks {

struct PerfEvent {
  /// "cycles" for "cycles:uP", and for "cpu_core/cycles/P" and "cpu_atom/cycles/P": a hybrid processor counts
  /// one cost on each kind of core.
  std::string name;
  /// Those of "ukhGH" that narrow it to user code, the kernel and so on; empty for all.
  std::string scope;

  bool operator==(const PerfEvent&) const = default;
  [[nodiscard]] std::string with_scope() const { return scope.empty() ? name : name + ":" + scope; }
  [[nodiscard]] bool is_clock() const { return name == "cpu-clock" || name == "task-clock"; }
};
[[nodiscard]] PerfEvent parse_perf_event(std::string_view text);

/// Makes `preferred` the main counter, unless it has almost no samples beside another.
void choose_main_event(StackBuilder& builder, std::size_t preferred);

}  // namespace profgate::readers::stacks
