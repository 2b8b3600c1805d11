// What a profile can and cannot see, so that nothing past the readers goes by a profiler's name.
#pragma once

#include "profgate/model/profile.hpp"

namespace profgate {

struct Capabilities {
  /// It needs a build of its own, whose time says nothing about a build without it.
  bool instrumented = false;
  /// Its costs are how often source lines ran, before the optimiser and without libraries.
  bool counts_source_lines = false;
  /// Without its call graph, a function's calls leave out the recursive ones.
  bool flat_calls_omit_recursion = false;
};

[[nodiscard]] inline Capabilities capabilities_of(const Profile& profile) {
  const bool gcov = profile.tool == "gcov";
  const bool gprof = profile.tool == "gprof";
  return {.instrumented = gcov || gprof, .counts_source_lines = gcov, .flat_calls_omit_recursion = gprof};
}

}  // namespace profgate
