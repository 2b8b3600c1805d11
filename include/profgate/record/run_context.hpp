// What every step of a recording shares.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/util/error.hpp"
#include "profgate/util/launcher.hpp"
#include "profgate/util/temporary_folder.hpp"

namespace profgate {

/// Make it first, while profgate is small (see Launcher), and after defer_interrupts().
struct RunContext {
  /// Told what is about to happen.
  std::function<void(std::string_view)> progress;
  TemporaryFolder scratch{};
  Launcher launcher{scratch.path()};
  Launcher second_launcher{};  ///< For a command that runs beside another.
};

/// A command that did not succeed, with the end of what it wrote.
class CommandFailed : public Error {
 public:
  CommandFailed(const std::string& message, std::string_view cure, const std::string& log)
      : Error(message, cure), log_(log) {}
  /// `what` names the command: "the baseline's build".
  CommandFailed(std::string_view what, const ProcessResult& result);

  [[nodiscard]] const char* log() const noexcept { return log_.what(); }

 private:
  std::runtime_error log_;
};

/// The words that run a shell command line. A path with plain or single-quoted arguments runs without a
/// shell, which then stays out of the profile.
[[nodiscard]] std::vector<std::string> shell_words(const std::string& line);

/// The file that running `name` in `folder` would execute, with links resolved; empty if there is none.
[[nodiscard]] std::string find_program(const std::string& name, const std::string& folder = {});

}  // namespace profgate
