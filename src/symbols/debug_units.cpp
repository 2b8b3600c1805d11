#include "symbols/debug_units.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>
#include <new>

#include "symbols/elf_file.hpp"

namespace profgate::symbols {
namespace {

/// libdw's own handler exits with status 1, which would read as a regression.
__attribute__((noreturn)) void throw_out_of_memory() { throw std::bad_alloc(); }

/// `visit` returns how many rows of line tables it loaded.
void walk_units(const Executable& executable, const std::function<std::size_t(Dwarf_Die&)>& visit) {
  if (!executable.open_dwarf) {
    return;
  }
  // libdw frees line tables only with the whole session, so a new one is started now and then.
  constexpr std::size_t rows_per_session = 200'000;
  const auto file = executable.open_dwarf();
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> session(nullptr, dwarf_end);
  std::size_t rows = rows_per_session;
  // Units are walked because clang writes no address index.
  for (Dwarf_Off offset = 0, next = 0;; offset = next) {
    if (rows >= rows_per_session) {
      session.reset(dwarf_begin_elf(file->handle(), DWARF_C_READ, nullptr));
      if (!session) {
        return;
      }
      dwarf_new_oom_handler(session.get(), throw_out_of_memory);
      rows = 0;
    }
    std::size_t header_size = 0;
    if (dwarf_nextcu(session.get(), offset, &next, &header_size, nullptr, nullptr, nullptr) != 0 ||
        next <= offset) {
      return;
    }
    if (Dwarf_Die unit; dwarf_offdie(session.get(), offset + header_size, &unit)) {
      rows += visit(unit);
    }
  }
}

}  // namespace

std::string_view text_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text ? text : "";
}

void for_each_range(Dwarf_Die& die, const std::function<void(std::uint64_t, std::uint64_t)>& visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    visit(start, end);
  }
}

DebugUnit::DebugUnit(const Dwarf_Die& die)
    : die_(die), entries_(die), folder_(text_attribute(die_, DW_AT_comp_dir)) {
  std::uint8_t type = 0;
  if (Dwarf_Die split;
      dwarf_cu_info(die_.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) == 0 &&
      type == DW_UT_skeleton && split.cu != nullptr) {
    entries_ = split;
  }
}

Dwarf_Line* DebugUnit::find_row(std::uint64_t address, bool is_entry) {
  if (rows_ == nullptr && dwarf_getsrclines(&die_, &rows_, &size_) != 0) {
    size_ = 0;
  }
  std::size_t after = 0;  // libdw keeps the rows in address order.
  for (std::size_t end = size_; after < end;) {
    const std::size_t middle = after + (end - after) / 2;
    if (address_of(middle) <= address) {
      after = middle + 1;
    } else {
      end = middle;
    }
  }
  if (after == 0 || has_flag(after - 1, dwarf_lineendsequence)) {
    return nullptr;
  }
  std::size_t best = after - 1;
  for (std::size_t i = best; is_entry && i > 0 && address_of(i - 1) == address; --i) {
    if (has_flag(i - 1, dwarf_linebeginstatement) && !has_flag(i - 1, dwarf_lineendsequence)) {
      best = i - 1;
    }
  }
  return dwarf_onesrcline(rows_, best);
}

const std::string& DebugUnit::full_path(const char* name) {
  const auto [entry, is_new] = paths_.try_emplace(name);
  if (is_new) {
    // libdw has already put the unit's folder before some names, and Windows paths start with a drive.
    const std::string_view text = name;
    const bool is_whole = text.starts_with(folder_ + "/") || text.find(':') == 1;
    entry->second = (std::filesystem::path(is_whole ? "" : folder_) / text).lexically_normal();
  }
  return entry->second;
}

Dwarf_Addr DebugUnit::address_of(std::size_t row) const {
  Dwarf_Addr value = 0;
  dwarf_lineaddr(dwarf_onesrcline(rows_, row), &value);
  return value;
}

bool DebugUnit::has_flag(std::size_t row, int (*read)(Dwarf_Line*, bool*)) const {
  bool value = false;
  read(dwarf_onesrcline(rows_, row), &value);
  return value;
}

void for_each_unit(const Executable& executable, const std::function<void(DebugUnit&)>& visit) {
  walk_units(executable, [&](Dwarf_Die& die) {
    DebugUnit unit(die);
    visit(unit);
    return unit.rows_loaded();
  });
}

void for_each_unit_holding(const Executable& executable, std::span<const std::uint64_t> addresses,
                           const std::function<void(DebugUnit&, std::span<const std::size_t>)>& visit) {
  std::vector<bool> claimed(addresses.size());
  walk_units(executable, [&](Dwarf_Die& die) -> std::size_t {
    std::vector<std::size_t> held;
    for_each_range(die, [&](std::uint64_t start, std::uint64_t end) {
      // The linker moves the ranges of discarded code to about 0, from where a long one reaches real code.
      if (start <= 1 && !executable.functions.holding(start)) {
        return;
      }
      for (auto i = static_cast<std::size_t>(std::ranges::lower_bound(addresses, start) - addresses.begin());
           i < addresses.size() && addresses[i] < end; ++i) {
        if (!claimed[i]) {
          claimed[i] = true;
          held.push_back(i);
        }
      }
    });
    if (held.empty()) {
      return 0;
    }
    std::ranges::sort(held);
    DebugUnit unit(die);
    visit(unit, held);
    return unit.rows_loaded();
  });
}

}  // namespace profgate::symbols
