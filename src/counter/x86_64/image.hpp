// The counts of one process, from its fork or exec to its next exec or its end.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <memory>

#include "counter/x86_64/address_space.hpp"
#include "counter/x86_64/sheet.hpp"

namespace profgate::counter {

struct Image {
  /// Begins a part, unless it is the start-up or the main part and has begun already.
  Tally& part(Part::Kind kind);
  /// Every thread must have ended.
  [[nodiscard]] ImageCounts take_counts();

  std::shared_ptr<AddressSpace> space;
  std::uint64_t order = 0;  ///< Among the images of the run.
  pid_t process = 0;
  bool forked = false;
  std::uint64_t threads = 0;
  std::uint64_t ended_threads = 0;
  std::deque<Tally> parts;
  Tally* leading_region = nullptr;  ///< Threads that have reached no marker count towards it while it runs.
  bool leading_region_runs = false;
  std::uint64_t switches = 0;  ///< How often that has changed.
};

}  // namespace profgate::counter
