// Starts commands from a small helper process.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "profgate/util/descriptor.hpp"
#include "profgate/util/process.hpp"

namespace profgate {

/// Linux counts the memory of the process that forks a program towards that program's peak. So make a
/// Launcher before loading anything large. Its helper also ends the command if profgate is killed outright.
class Launcher {
 public:
  /// The helper removes `scratch` when it ends, so that not even a killed profgate leaves it behind.
  explicit Launcher(const std::filesystem::path& scratch = {});
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  /// Ends a command that is still running, and waits for it.
  ~Launcher();

  /// As run_process, but never captures output.
  [[nodiscard]] ProcessResult run(const ProcessRequest& request);

 private:
  void stop();

  Descriptor socket_;
  pid_t helper_ = 0;
};

}  // namespace profgate
