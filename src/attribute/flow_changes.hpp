// How the execution counts inside each function changed. Without a call graph, these counts are the only
// trace of who calls whom and of where code went: a call site runs as often as it calls, and moved code
// keeps its counts.
#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include "profgate/diff/comparison.hpp"

namespace profgate {

/// Some source lines that all ran `count` times.
struct CountedLines {
  double count;
  double lines;

  [[nodiscard]] double work() const { return count * lines; }
};

struct ChangedFunction {
  PairId pair = no_pair;
  bool edited = false;  ///< Its code differs, not only its counts.
};

struct FlowChange : ChangedFunction {
  std::span<const CountedLines> gained;  ///< Counts at which it now has more lines, most work first.
  std::span<const CountedLines> lost;
  std::span<const double> deltas;  ///< By how much single counts may have risen or fallen.
};

/// A function's blocks, or else its lines, by rising count. Empty if the costs are not execution counts.
[[nodiscard]] std::vector<CountedLines> execution_counts(const Side& side, FunctionId id);
/// Appends the same in any order, perhaps with repeats and zeros, and with the lines times `sign`.
void add_execution_counts(const Side& side, FunctionId id, double sign, std::vector<CountedLines>& counts);

class FlowChanges {
 public:
  /// Empty where there is a call graph, or the costs are not execution counts. The comparison must outlive
  /// this.
  explicit FlowChanges(const Comparison& comparison);

  [[nodiscard]] bool available() const { return available_; }
  /// Only the functions that changed, in order of pair.
  [[nodiscard]] std::span<const ChangedFunction> all() const { return changed_; }
  /// Null if the function ran exactly as before.
  [[nodiscard]] const FlowChange* find(PairId pair) const;

 private:
  const Comparison& comparison_;
  bool available_;
  std::vector<ChangedFunction> changed_;
  std::vector<std::uint32_t> places_;  ///< [pair]: in `changed_`, or no_pair.
  /// [place], each worked out on first use: of many thousands, few are looked at.
  mutable std::vector<const FlowChange*> changes_;
  mutable std::pmr::monotonic_buffer_resource arena_;  ///< Holds those, and their lists.
};

}  // namespace profgate
