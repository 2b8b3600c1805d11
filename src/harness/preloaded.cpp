#include "harness/preloaded.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/statvfs.h>

#include <cstdlib>
#include <map>

#include "profgate/util/descriptor.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/output_file.hpp"

// profgate is one file, so it carries the libraries inside.
asm(".section .rodata /* " PROFGATE_PRELOAD_HASH
    " */\n"
    "profgate_agent_start: .incbin \"" PROFGATE_PRELOAD_FOLDER
    "/agent.so\"\n"
    "profgate_fast_clock_start: .incbin \"" PROFGATE_PRELOAD_FOLDER
    "/fast_clock.so\"\n"
    "profgate_libraries_end: .previous");

// NOLINTBEGIN(*-avoid-c-arrays)
extern "C" [[gnu::visibility("hidden")]] const char profgate_agent_start[];
extern "C" [[gnu::visibility("hidden")]] const char profgate_fast_clock_start[];
extern "C" [[gnu::visibility("hidden")]] const char profgate_libraries_end[];
// NOLINTEND(*-avoid-c-arrays)

namespace profgate::harness {
namespace {

/// Adds an item to a variable that holds a list.
void add_to_variable(ProcessRequest& request, const std::string& name, std::string_view item) {
  const char* inherited = std::getenv(name.c_str());
  std::string value = inherited ? inherited : "";
  for (const std::string& change : request.environment) {
    if (change == name || change.starts_with(name + '=')) {
      value = change.substr(std::min(change.size(), name.size() + 1));
    }
  }
  request.environment.push_back(fmt::format("{}={}{}{}", name, item, value.empty() ? "" : ":", value));
}

/// LD_PRELOAD cannot hold a space or a colon, so such a folder gets a second name, in /proc.
std::filesystem::path plain_name_of(const std::filesystem::path& folder) {
  if (folder.native().find_first_of(" :$") == std::string::npos) {
    return folder;
  }
  static std::map<std::string, Descriptor> opened;
  Descriptor& descriptor = opened[folder];
  if (!descriptor) {
    descriptor = Descriptor(::open(folder.c_str(), O_PATH | O_CLOEXEC));
  }
  return fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor.get());
}

void preload_library(ProcessRequest& request, const std::filesystem::path& file, const char* start,
                     const char* end) {
  if (!std::filesystem::exists(file)) {
    const auto size = reinterpret_cast<std::uintptr_t>(end) - reinterpret_cast<std::uintptr_t>(start);
    write_file(file, {start, size});
  }
  add_to_variable(request, "LD_PRELOAD", (plain_name_of(file.parent_path()) / file.filename()).native());
  // AddressSanitizer refuses to start unless its library is the first.
  add_to_variable(request, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace

void preload_agent(ProcessRequest& request, const std::filesystem::path& scratch) {
  if (struct statvfs system{}; ::statvfs(scratch.c_str(), &system) == 0 && (system.f_flag & ST_NOEXEC) != 0) {
    throw Error(fmt::format("benchmarks cannot be measured, as no code may run from {}", scratch.native()),
                "set TMPDIR to a folder that is not mounted noexec");
  }
  preload_library(request, scratch / agent_file, profgate_agent_start, profgate_fast_clock_start);
}

void preload_fast_clock(ProcessRequest& request, const std::filesystem::path& scratch) {
  preload_library(request, scratch / "profgate-fast-clock.so", profgate_fast_clock_start,
                  profgate_libraries_end);
}

}  // namespace profgate::harness
