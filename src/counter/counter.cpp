#include "profgate/counter/counter.hpp"

#include <algorithm>
#include <array>

namespace profgate::counter {

bool is_in_system_folder(std::string_view path) {
  return std::ranges::any_of(std::array{"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"},
                             [&](const char* folder) { return path.starts_with(folder); });
}

bool available() { return false; }

CountedRun run_counted(ProcessRequest /*request*/, const CountOptions& /*options*/,
                       const std::function<bool()>& /*cancelled*/) {
  return {.unsupported = "it has no translator for this processor"};
}

}  // namespace profgate::counter
