// The C library keeps a struct gmonparam in its data. No symbol names it, so it is found by its content.
#include "util/gmon_reset.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/gmon.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <optional>
#include <utility>
#include <vector>

#include "profgate/util/descriptor.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// The library's data is small, and a static program has it at the end of its own.
constexpr std::uint64_t most_searched_bytes = 1U << 20U;

off_t offset_of(const void* address) { return reinterpret_cast<off_t>(address); }

bool is_gmon_state(const gmonparam& state) {
  return state.hashfraction == HASHFRACTION && state.textsize > 0 &&
         state.highpc - state.lowpc == state.textsize && state.kcountsize >= state.textsize / HISTFRACTION &&
         state.kcountsize <= state.textsize && state.tos != nullptr && state.tolimit >= MINARCS &&
         offset_of(state.kcount) - offset_of(state.tos) == static_cast<off_t>(state.tossize);
}

// 7f1e0fcbe000-7f1e0fcc0000 rw-p 001d3000 fe:00 332835     /usr/lib/x86_64-linux-gnu/libc.so.6
std::optional<gmonparam> find_gmon_state(pid_t process, int memory) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  bool follows_file = false;
  for (std::string line; std::getline(maps, line);) {
    const bool is_file = contains(line, "/");
    if (!(std::exchange(follows_file, is_file) || is_file) || !contains(line, " rw-p ")) {
      continue;
    }
    const auto range = split(split(line, ' ').front(), '-');
    const std::uint64_t end = parse_u64(range.back(), 16).value_or(0);
    std::vector<char> bytes(std::min(end - parse_u64(range.front(), 16).value_or(0), most_searched_bytes));
    if (::pread(memory, bytes.data(), bytes.size(), static_cast<off_t>(end - bytes.size())) < 0) {
      continue;
    }
    for (std::size_t at = 0; at + sizeof(gmonparam) <= bytes.size(); at += alignof(gmonparam)) {
      gmonparam state{};
      std::memcpy(&state, &bytes[at], sizeof state);
      if (is_gmon_state(state)) {
        return state;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

bool reset_gmon_counts(pid_t process) {
  const Descriptor memory(::open(fmt::format("/proc/{}/mem", process).c_str(), O_RDWR | O_CLOEXEC));
  const auto state = find_gmon_state(process, memory.get());
  if (!state) {
    return false;
  }
  // The histogram and the table of callers lie side by side, and the first arc holds the number in use.
  const std::vector<char> zeros(state->kcountsize + state->fromssize);
  return ::pwrite(memory.get(), zeros.data(), zeros.size(), offset_of(state->kcount)) > 0 &&
         ::pwrite(memory.get(), zeros.data(), sizeof(tostruct), offset_of(state->tos)) > 0;
}

}  // namespace profgate
