// Loads the two sides of a comparison, for one workload or for many.
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "cli/workload_choice.hpp"
#include "profgate/diff/workload.hpp"
#include "profgate/readers/load.hpp"

namespace profgate::cli {

/// --exe, --each and their kin.
class InputOptions {
 public:
  explicit InputOptions(Options& options);

  /// One workload, or each of a suite; with --each, those of each subfolder, snapshot or benchmark's JSON.
  [[nodiscard]] std::vector<Workload> load(const std::string& base, const std::string& candidate) const;

 private:
  /// With a store, it leaves the baseline out. An empty path is a side that is not there.
  [[nodiscard]] std::vector<Workload> load_pair(const std::string& name, const std::string& base,
                                                const std::string& candidate) const;
  [[nodiscard]] std::vector<Workload> load_each(const std::string& base, const std::string& candidate) const;

  WorkloadChoice choice_;
  ReadOptions read_;
  std::vector<std::string> base_executables_;
  std::vector<std::string> candidate_executables_;
  std::string name_;
  bool each_ = false;
  std::string store_;
};

}  // namespace profgate::cli
