// glibc picks its string and maths routines by processor, so one binary runs other code on another machine.
#pragma once

#include <optional>
#include <string>

#include "profgate/model/profile.hpp"

namespace profgate {

class Comparison;

/// One routine in two variants, such as "__strlen_avx2" and "__strlen_sse2"; or the names of two C libraries.
struct LibcDifference {
  std::string base;
  std::string candidate;
};
/// The costliest one; nothing if the profiles show none.
[[nodiscard]] std::optional<LibcDifference> find_libc_difference(const Profile& base,
                                                                 const Profile& candidate);

/// For each pair, the growth that is only the same calls going to other variants. Empty if there are none, or
/// if the sides ran on one machine, where the change itself must have chosen them.
[[nodiscard]] Column growth_from_other_libc(const Comparison& comparison);

}  // namespace profgate
