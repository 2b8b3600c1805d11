#pragma once

#include <cstddef>
#include <functional>

#include "profgate/util/parallel.hpp"

namespace profgate {

/// Calls task(0) for the baseline and task(1) for the candidate; at once, if that many functions are worth a
/// thread.
inline void for_both_sides(std::size_t functions, const std::function<void(std::size_t)>& task) {
  constexpr std::size_t fewest_worth_a_thread = 2000;
  if (functions < fewest_worth_a_thread) {
    task(0);
    task(1);
  } else {
    parallel_for(2, task);
  }
}

}  // namespace profgate
