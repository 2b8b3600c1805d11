// Adds calls to a profile that is being made.
#pragma once

#include <memory>
#include <span>

#include "profgate/model/profile.hpp"

namespace profgate {

/// Keeps one row for each edge and for each call site. The profile must outlive it, have a column of edge
/// costs for each metric, and get all its edges from here.
class CallRecorder {
 public:
  explicit CallRecorder(Profile& profile);
  CallRecorder(const CallRecorder&) = delete;
  CallRecorder& operator=(const CallRecorder&) = delete;
  ~CallRecorder();

  /// Adds the costs of calls, for the first few metrics, to their edge and, unless its line is 0, to their
  /// site; `site.cost` is not read. Without costs, as for recursion, only the edge is made. Its calls are
  /// left for the caller to add to.
  Edge& add(const CallSite& site, std::span<const double> costs);

 private:
  struct Rows;
  Profile& profile_;
  std::unique_ptr<Rows> rows_;
};

}  // namespace profgate
