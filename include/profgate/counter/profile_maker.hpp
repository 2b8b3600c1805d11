// Gives the counter's counts their functions and lines.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "profgate/counter/counts.hpp"
#include "profgate/model/profile.hpp"

namespace profgate::counter {

class ObjectCache;

/// Keep one for all the runs of a command: it reads each file's symbols once, and again if the file changes.
/// Not thread-safe.
class ProfileMaker {
 public:
  ProfileMaker();
  ProfileMaker(ProfileMaker&& other) noexcept;
  ProfileMaker& operator=(ProfileMaker&& other) noexcept;
  ~ProfileMaker();

  /// One run, of the tool "count", that adds up every part of every image. Its metrics are "instructions",
  /// "allocations", "allocated_bytes", "system_calls", "startup_instructions" (the dynamic loader's, which
  /// are in no other), "divisions" and "atomic_operations". The two for allocations are left out if no symbol
  /// showed them.
  [[nodiscard]] Profile make(std::span<const ImageCounts> images);

 private:
  std::unique_ptr<ObjectCache> objects_;
};

/// Takes out the chosen functions, and what they spent in others. The profile has one run, of the counter or
/// of callgrind.
void drop_with_callees(Profile& profile, const std::function<bool(FunctionId)>& is_chosen);

/// For a build with --coverage or -pg: takes out the functions that record and write its profile, and what
/// they spent in libraries. The increments that the compiler put into the program's own functions stay.
void drop_instrumentation(Profile& profile);

}  // namespace profgate::counter
