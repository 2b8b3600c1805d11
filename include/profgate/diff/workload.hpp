// The two sides of one workload, and how the figures of its whole process changed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/diff/libc_variants.hpp"
#include "profgate/model/evidence.hpp"
#include "profgate/stats/change.hpp"

namespace profgate {

/// As loaded. A new workload has an empty baseline, and a removed one an empty candidate.
struct Workload {
  std::string name;
  Evidence base;
  Evidence candidate;
};

/// Pairs by Provenance::workload, which is unique on each side. In the candidate's order, then those removed.
[[nodiscard]] std::vector<Workload> pair_by_name(std::vector<Evidence> base, std::vector<Evidence> candidate);

/// What a suite's benchmarks together show about the candidate's machine, where they were not interleaved.
struct SuiteDrift {
  std::optional<double> slowdown;  ///< The most that it was slower; none if they are too few to tell.
  double waiting = 1;              ///< How much more its load stretched elapsed time.
};

/// What is known about the machines that made the two recordings.
enum class Machines { interleaved, same_model, unknown, different };

enum class Output {
  unknown,  ///< A side's output was not recorded.
  same,
  different,
  varying,  ///< The sides never printed the same, but neither do the runs of one side.
};

/// Both sides with their profiles normalised, and from then on only read. The evidence must outlive it.
class Sides {
 public:
  Sides(std::string name, Evidence& base, Evidence& candidate);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Evidence& base() const { return *base_; }
  [[nodiscard]] const Evidence& candidate() const { return *candidate_; }
  /// Its figures are for one iteration.
  [[nodiscard]] bool is_benchmark() const { return candidate_->provenance.iterations != 0; }
  [[nodiscard]] Machines machines() const;
  /// A sign that the sides ran on different machines, if their profiles show one.
  [[nodiscard]] const std::optional<LibcDifference>& libc_difference() const { return libc_difference_; }
  [[nodiscard]] Output output() const;
  /// Whether the runs were made in pairs, and enough of them to cancel the machine's drift.
  [[nodiscard]] bool has_pairs() const;

  /// Each is absent unless both sides recorded it.
  [[nodiscard]] std::optional<Change> cpu_time() const { return time(&ProcessUsage::cpu_seconds); }
  [[nodiscard]] std::optional<Change> elapsed_time() const;
  [[nodiscard]] std::optional<Change> peak_memory() const;

 private:
  friend std::vector<Sides> normalised(std::span<Workload> workloads);

  [[nodiscard]] std::optional<Change> time(double ProcessUsage::* field) const;

  std::string name_;
  const Evidence* base_;
  const Evidence* candidate_;
  std::optional<LibcDifference> libc_difference_;
  SuiteDrift suite_drift_;
};

/// Whether two profiles of the sides add up different numbers of processes, which profgate did not start.
[[nodiscard]] bool may_hold_stale_counts(const Sides& sides, const Profile& base, const Profile& candidate);

[[nodiscard]] std::vector<Sides> normalised(std::span<Workload> workloads);

}  // namespace profgate
