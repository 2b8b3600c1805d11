#include "counter/x86_64/address_space.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "profgate/util/error.hpp"

namespace profgate::counter {
namespace {

/// Null if the address is taken. `name` points to any short string in the process. The memory starts as a
/// copy of `contents`, if given.
std::shared_ptr<SharedMemory> share_memory(Injector& injector, std::uint64_t name, std::uint64_t address,
                                           std::uint64_t size, unsigned protection, unsigned placing,
                                           const SharedMemory* contents = nullptr) {
  const auto require = [](std::int64_t result) {
    if (result < 0) {
      errno = static_cast<int>(-result);
      throw error_from_errno("memory cannot be shared with it");
    }
    return static_cast<std::uint64_t>(result);
  };
  const std::uint64_t file = require(injector.call(SYS_memfd_create, {name, MFD_CLOEXEC}));
  Descriptor own(::open(fmt::format("/proc/{}/fd/{}", injector.tracee().id(), file).c_str(), O_RDWR));
  require(own ? 0 : -errno);
  auto memory = std::make_shared<SharedMemory>(std::move(own), size);
  if (contents) {
    memory->copy_from(*contents);
  }
  const std::int64_t mapped =
      injector.call(SYS_mmap, {address, size, protection, MAP_SHARED | placing, file, 0});
  injector.call(SYS_close, {file});
  if (mapped == -EEXIST) {
    return nullptr;
  }
  require(mapped);
  injector.call(SYS_madvise, {address, size, MADV_DONTDUMP});
  return memory;
}

std::shared_ptr<SharedMemory> share_arena(Injector& injector, std::uint64_t name,
                                          const SharedMemory* replaced) {
  auto memory = share_memory(injector, name, arena::start, arena::end - arena::start, PROT_READ | PROT_EXEC,
                             replaced ? MAP_FIXED : MAP_FIXED_NOREPLACE, replaced);
  if (!memory) {
    throw Unsupported("it is loaded at the addresses that the counter needs");
  }
  return memory;
}

/// In the arena, the first word of the table reads as a short string.
constexpr std::uint64_t name_in_arena = arena::table;

/// The kernel's first stack: argc, argv, 0, the environment, 0, and pairs of a type and a value. The strings
/// that these point to lie above.
class FirstStack {
 public:
  FirstStack(Tracee thread, std::uint64_t start) : start_(start), bytes_(std::size_t{1} << 16U) {
    for (std::size_t size = 0; (size = thread.read_some(start, bytes_)) == bytes_.size();) {
      bytes_.resize(size * 4);
    }
    for (int zeros = 0; zeros < 2; ++auxiliary_) {
      zeros += word(auxiliary_) == 0 ? 1 : 0;
    }
    for (words_ = auxiliary_ + 2; word(words_ - 2) != AT_NULL;) {
      words_ += 2;
    }
  }

  [[nodiscard]] std::uint64_t auxiliary(std::uint64_t type) const {
    for (std::size_t i = auxiliary_; i < words_; i += 2) {
      if (word(i) == type) {
        return word(i + 1);
      }
    }
    return 0;
  }

  /// Copies it lower down, where the words and the first argument after the program's name start at round
  /// addresses. String functions take different paths for different alignments. Returns its new start.
  std::uint64_t move_down(Injector& injector) {
    constexpr std::uint64_t round = std::uint64_t{1} << 17U;
    const auto below = [](std::uint64_t address, std::uint64_t size) {
      return (address - size) / round * round;
    };
    const std::uint64_t strings = word(1);
    const std::uint64_t strings_size = auxiliary(AT_EXECFN) - strings;
    const std::uint64_t name_size =
        std::strlen(reinterpret_cast<const char*>(&bytes_.at(strings - start_))) + 1;
    const std::uint64_t new_strings = below(start_, strings_size) - name_size;
    const std::uint64_t new_start = below(new_strings, words_ * 8);
    // The stack grows only when the thread itself touches it.
    if (injector.call(SYS_uname, {new_start}) != 0) {
      return start_;
    }
    std::vector<std::uint64_t> moved(words_);
    for (std::size_t i = 0; i < words_; ++i) {
      moved[i] = word(i) + (i > 0 && i < auxiliary_ && word(i) != 0 ? new_strings - strings : 0);
    }
    injector.tracee().write(new_strings, std::span(bytes_).subspan(strings - start_, strings_size));
    injector.tracee().write(new_start, {reinterpret_cast<const std::uint8_t*>(moved.data()), words_ * 8});
    return new_start;
  }

 private:
  [[nodiscard]] std::uint64_t word(std::size_t index) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &bytes_.at(index * 8), sizeof value);
    return value;
  }

  std::uint64_t start_;
  std::vector<std::uint8_t> bytes_;
  std::size_t auxiliary_ = 1;
  std::size_t words_ = 0;
};

}  // namespace

std::shared_ptr<AddressSpace> AddressSpace::after_exec(Tracee thread, Stops& stops, Registers& registers,
                                                       CodeFiles& files) {
  constexpr std::uint64_t long_mode_segment = 0x33;
  if (registers.cs != long_mode_segment) {
    throw Unsupported("it starts a 32-bit program");
  }
  // Until there is an arena, the routine that makes system calls stands in for the program's first
  // instructions.
  std::array<std::uint64_t, 3> routine{};
  std::memcpy(routine.data(), routine_code(routines().system_call, routines().end).data(), sizeof routine);
  const auto swap_in = [&] {
    for (std::uint64_t address = registers.rip; std::uint64_t& word : routine) {
      thread.write_word(address, std::exchange(word, thread.read_word(address)));
      address += sizeof word;
    }
  };
  FirstStack stack(thread, registers.rsp);
  swap_in();
  Injector injector(thread, stops, registers.rip);
  auto memory = share_arena(injector, registers.rsp, nullptr);
  registers.rsp = stack.move_down(injector);
  swap_in();
  // Some runtimes seed their hash tables from these bytes.
  constexpr std::array<std::uint8_t, 16> seed{"profgate counts"};
  thread.write(stack.auxiliary(AT_RANDOM), seed);

  CodeMap map(files, std::filesystem::read_symlink(fmt::format("/proc/{}/exe", thread.id())),
              stack.auxiliary(AT_BASE) != 0 ? registers.rip : 0);
  return std::make_shared<AddressSpace>(CodeCache(Translation(std::move(memory), std::move(map))),
                                        stack.auxiliary(AT_ENTRY));
}

std::shared_ptr<AddressSpace> AddressSpace::copy_for(Tracee child, Stops& stops) const {
  auto copy = std::make_shared<AddressSpace>(cache_, program_entry_);
  Injector injector(child, stops, routines().system_call);
  copy->translation().move_to(share_arena(injector, name_in_arena, copy->translation().memory.get()));
  return copy;
}

bool AddressSpace::overlaps_own_memory(std::uint64_t start, std::uint64_t end) const {
  return (start < arena::end && end > arena::start) ||
         std::ranges::any_of(sheet_addresses_,
                             [&](std::uint64_t own) { return start < own + sheet::size && end > own; });
}

Sheet AddressSpace::take_sheet(Tracee thread, Stops& stops) {
  if (!spare_sheets_.empty()) {
    Sheet sheet = std::move(spare_sheets_.back());
    spare_sheets_.pop_back();
    return sheet;
  }
  Injector injector(thread, stops, routines().system_call);
  for (auto address = sheet_addresses_.empty() ? sheet::first_address
                                               : sheet_addresses_.back() + sheet::spacing;
       ; address += sheet::spacing) {
    if (auto memory = share_memory(injector, name_in_arena, address, sheet::size, PROT_READ | PROT_WRITE,
                                   MAP_FIXED_NOREPLACE)) {
      injector.call(SYS_madvise, {address, sheet::size, MADV_DONTFORK});
      sheet_addresses_.push_back(address);
      return {std::move(memory), address};
    }
  }
}

}  // namespace profgate::counter
