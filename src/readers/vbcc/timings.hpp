// The profile that both of vbcc's formats fill.
#pragma once

#include <cstdint>
#include <string_view>

#include "profgate/model/profile.hpp"

namespace profgate::readers::vbcc {

/// Times are a timer's readings at entry and exit: they vary, but not by sampling.
[[nodiscard]] inline Profile empty_timings(bool has_self) {
  Profile profile;
  profile.add_metric({.name = "time", .unit = "seconds", .kind = MetricKind::sampled, .has_self = has_self});
  profile.add_run();
  profile.inclusive.resize(1);
  return profile;
}

inline void add_timing(Profile& profile, std::string_view name, std::int64_t calls, double total,
                       double self) {
  const FunctionId id = profile.add_function({.symbol = profile.strings.intern(name)});
  profile.runs.front().calls[id] = calls;
  profile.runs.front().self.front()[id] = self;
  profile.inclusive.front().push_back(total);
}

}  // namespace profgate::readers::vbcc
