// Commands as users give them: what they run, and how their failure is told.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/util/error.hpp"
#include "profgate/util/process.hpp"

namespace profgate {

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

/// The words that run a shell command line. A path with plain or quoted arguments runs without a
/// shell, which then stays out of the profile.
[[nodiscard]] std::vector<std::string> shell_words(const std::string& line);

/// The file that running `name` in `folder` would execute, with links resolved; empty if there is none.
[[nodiscard]] std::string find_program(const std::string& name, const std::string& folder = {});

/// The same request without its shell, if the shell would only change folder, set variables, discard output
/// and run one program: `cd build && SIZE=3 ./bench "a b" >/dev/null`. Any other request stays as it is.
[[nodiscard]] ProcessRequest without_shell(ProcessRequest request);

}  // namespace profgate
