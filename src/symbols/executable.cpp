#include "profgate/symbols/executable.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profgate/util/descriptor.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
#include "symbols/executable_formats.hpp"

namespace profgate {
namespace {

enum class ExecutableKind { unreadable, other, elf, pe };

ExecutableKind executable_kind(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 18> start{};
  if (!file || ::pread(file.get(), start.data(), start.size(), 0) < 0) {
    return ExecutableKind::unreadable;
  }
  const std::string_view bytes(start.data(), start.size());
  const int elf_type = start[16] + start[17];  // in either byte order: 2 is ET_EXEC, 3 is ET_DYN
  if (bytes.starts_with("\177ELF") && (elf_type == 2 || elf_type == 3)) {
    return ExecutableKind::elf;
  }
  return bytes.starts_with("MZ") ? ExecutableKind::pe : ExecutableKind::other;
}

std::string_view without_underscores(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('_'), name.size()));
}

}  // namespace

std::string_view Executable::code_before(std::uint64_t address, std::size_t size) const {
  const auto after = std::ranges::lower_bound(code, address, {}, &CodeSection::address);
  if (after == code.begin()) {
    return {};
  }
  const CodeSection& section = *std::prev(after);
  const std::uint64_t end = address - section.address;
  return end >= size && end <= section.bytes.size() ? section.bytes.substr(end - size, size) : "";
}

const CodeSection* Executable::section_holding(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(code, address, {}, &CodeSection::address);
  const CodeSection* section = after == code.begin() ? nullptr : &*std::prev(after);
  return section && address - section->address < section->bytes.size() ? section : nullptr;
}

bool is_in_system_folder(std::string_view path) {
  return path.starts_with("/lib/") || path.starts_with("/lib64/") || path.starts_with("/usr/lib/") ||
         path.starts_with("/usr/lib64/");
}

bool looks_executable(const std::string& path) {
  const auto kind = executable_kind(path);
  return kind == ExecutableKind::elf || kind == ExecutableKind::pe;
}

Executable read_executable(const std::string& path, IfStripped names) {
  const auto kind = executable_kind(path);
  if (kind == ExecutableKind::unreadable) {
    throw error_from_errno(fmt::format("cannot read the executable {}", as_code(path)));
  }
  if (kind == ExecutableKind::other) {
    throw Error({.file = path}, "not an ELF or PE executable",
                "name the linked program itself, not a script or an object file");
  }
  Executable executable =
      kind == ExecutableKind::elf ? symbols::read_elf(path, names) : symbols::read_pe(path);
  executable.path = path;
  std::ranges::sort(executable.code, {}, &CodeSection::address);
  return executable;
}

void symbols::note_runtime_symbol(Executable& executable, std::string_view name, std::uint64_t address) {
  // MinGW's profiler calls CreateThread itself, so that name tells nothing.
  static constexpr auto thread_starters = std::to_array<std::string_view>(
      {"pthread_create", "thrd_create", "beginthread", "GOMP_parallel", "kmpc_fork_call", "g_thread_new",
       "uv_thread_create", "SDL_CreateThread"});
  static constexpr auto cxx_thread_starters = std::to_array<std::string_view>(
      {"_ZNSt6thread15_M_start_thread", "_ZN7QThread5start", "_ZN11QThreadPool5start",
       "_ZN3tbb6detail2r15spawn", "_ZN5boost6thread21start_thread"});
  const auto starts_name = [&](std::string_view prefix) { return name.starts_with(prefix); };
  if (name.starts_with("_Z")) {
    executable.starts_threads |= std::ranges::any_of(cxx_thread_starters, starts_name);
    return;
  }
  name = without_underscores(name.substr(0, name.find('@')));
  if (name == "executable_start" || (name == "eprol" && !executable.profiled_start)) {
    executable.profiled_start = address;
  } else if (name == "etext") {
    executable.profiled_end = address;
  } else if (name == "monstartup" || name == "mcleanup" || name == "mcount" || name == "gnu_mcount_nc") {
    executable.is_profiled = true;
  } else if (name == "fork" || name == "daemon") {
    executable.forks = true;
  } else if (std::ranges::any_of(thread_starters, starts_name)) {
    executable.starts_threads = true;
  }
}

std::string_view symbols::table_string(std::string_view table, std::uint64_t offset) {
  const auto rest = table.substr(std::min<std::uint64_t>(offset, table.size()));
  return rest.substr(0, rest.find('\0'));
}

}  // namespace profgate
