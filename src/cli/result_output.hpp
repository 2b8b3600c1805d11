// Writes a comparison's reports, for every command that has a Result.
#pragma once

#include "cli/destinations.hpp"
#include "cli/options.hpp"
#include "profgate/report/result.hpp"

namespace profgate::cli {

class ResultOutput {
 public:
  /// Adds the options that choose and shape the reports.
  explicit ResultOutput(Options& options);

  /// Call after Options::parse and before the real work.
  void check();
  /// For DescribeOptions::full_detail.
  [[nodiscard]] bool needs_full_detail() const;
  /// Prints the warnings, writes the reports, and returns the exit status.
  [[nodiscard]] int publish(Result result) const;

 private:
  Destinations destinations_;
  std::string source_url_;
};

}  // namespace profgate::cli
