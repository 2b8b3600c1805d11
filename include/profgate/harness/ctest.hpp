// Asks ctest which tests a command of it would run, and how.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profgate/util/process.hpp"

namespace profgate::harness {

struct Test {
  enum class Role { workload, set_up, clean_up };

  std::string name;
  ProcessRequest process;  ///< With the test's own folder and environment.
  Role role = Role::workload;
  /// ctest goes by more than its exit status, so only ctest can say whether it passes.
  bool has_own_criteria = false;
};

/// Nothing unless the command is ctest. Else the enabled tests that its options select. Those that set
/// fixtures up come after any that they need.
[[nodiscard]] std::optional<std::vector<Test>> list_tests(const std::string& label,
                                                          const ProcessRequest& command);

}  // namespace profgate::harness
