#include "profgate/symbols/source_lines.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <filesystem>
#include <new>
#include <unordered_map>

#include "symbols/compiler_name.hpp"
#include "symbols/elf_file.hpp"

namespace profgate {
namespace {

/// One compilation unit's line table, which libdw keeps in address order.
class UnitLines {
 public:
  explicit UnitLines(Dwarf_Die& unit) {
    if (dwarf_getsrclines(&unit, &rows_, &size_) != 0) {
      size_ = 0;
    }
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    folder_ = folder ? folder : "";
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Null if no row covers the address.
  [[nodiscard]] Dwarf_Line* find(const LineQuery& query) const {
    std::size_t after = 0;
    for (std::size_t end = size_; after < end;) {
      const std::size_t middle = after + (end - after) / 2;
      if (address(middle) <= query.address) {
        after = middle + 1;
      } else {
        end = middle;
      }
    }
    if (after == 0 || has_flag(after - 1, dwarf_lineendsequence)) {
      return nullptr;
    }
    std::size_t best = after - 1;
    for (std::size_t i = best; query.is_entry && i > 0 && address(i - 1) == query.address; --i) {
      if (has_flag(i - 1, dwarf_linebeginstatement) && !has_flag(i - 1, dwarf_lineendsequence)) {
        best = i - 1;
      }
    }
    return dwarf_onesrcline(rows_, best);
  }

  const std::string& full_path(const char* name) {
    const auto [entry, is_new] = paths_.try_emplace(name);
    if (is_new) {
      // libdw has already put the unit's folder before some names, and Windows paths start with a drive.
      const std::string_view text = name;
      const bool is_whole = text.starts_with(folder_ + "/") || text.find(':') == 1;
      entry->second = (std::filesystem::path(is_whole ? "" : folder_) / text).lexically_normal();
    }
    return entry->second;
  }

 private:
  [[nodiscard]] Dwarf_Addr address(std::size_t row) const {
    Dwarf_Addr value = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows_, row), &value);
    return value;
  }
  [[nodiscard]] bool has_flag(std::size_t row, int (*read)(Dwarf_Line*, bool*)) const {
    bool value = false;
    read(dwarf_onesrcline(rows_, row), &value);
    return value;
  }

  Dwarf_Lines* rows_ = nullptr;
  std::size_t size_ = 0;
  std::string folder_;
  std::unordered_map<const char*, std::string> paths_;
};

class LineFinder {
 public:
  LineFinder(const Executable& executable, std::span<const LineQuery> queries, const LineAnswer& answer)
      : functions_(executable.functions), queries_(queries), answer_(answer), answered_(queries.size()) {}

  /// Returns how many rows it had to load: none for a unit that no query falls in.
  std::size_t search(Dwarf_Die& unit) {
    std::optional<UnitLines> lines;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;) {
      // The linker moves the ranges of discarded code to about 0, from where a long one reaches real code.
      if (start <= 1 && !functions_.holding(start)) {
        continue;
      }
      const auto first = std::ranges::lower_bound(queries_, start, {}, &LineQuery::address);
      for (auto i = static_cast<std::size_t>(first - queries_.begin());
           i < queries_.size() && queries_[i].address < end; ++i) {
        if (!answered_[i]) {
          answer_from(lines ? *lines : lines.emplace(unit), i);
        }
      }
    }
    return lines ? lines->size() : 0;
  }

 private:
  void answer_from(UnitLines& lines, std::size_t query) {
    Dwarf_Line* row = lines.find(queries_[query]);
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    if (int line = 0; file && dwarf_lineno(row, &line) == 0 && line > 0) {
      answered_[query] = true;
      answer_(query, lines.full_path(file), static_cast<std::uint32_t>(line));
    }
  }

  const FunctionTable& functions_;
  std::span<const LineQuery> queries_;
  const LineAnswer& answer_;
  std::vector<bool> answered_;
};

/// libdw's own handler exits with status 1, which would read as a regression.
__attribute__((noreturn)) void throw_out_of_memory() { throw std::bad_alloc(); }

using DwarfSession = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

/// Null if the debug information is damaged.
DwarfSession start_dwarf(const symbols::ElfFile& file) {
  DwarfSession session(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr), dwarf_end);
  if (session) {
    dwarf_new_oom_handler(session.get(), throw_out_of_memory);
  }
  return session;
}

}  // namespace

void find_source_lines(const Executable& executable, std::span<const LineQuery> queries,
                       const LineAnswer& answer) {
  if (!executable.open_dwarf) {
    return;
  }
  // libdw frees line tables only with the whole session, so a new one is started now and then.
  constexpr std::size_t rows_per_session = 200'000;
  const auto file = executable.open_dwarf();
  DwarfSession session(nullptr, dwarf_end);
  std::size_t rows = rows_per_session;
  LineFinder finder(executable, queries, answer);
  // Units are walked because clang writes no address index.
  for (Dwarf_Off offset = 0, next = 0;; offset = next) {
    if (rows >= rows_per_session) {
      session = start_dwarf(*file);
      if (!session) {
        return;
      }
      rows = 0;
    }
    std::size_t header_size = 0;
    if (dwarf_nextcu(session.get(), offset, &next, &header_size, nullptr, nullptr, nullptr) != 0 ||
        next <= offset) {
      return;
    }
    if (Dwarf_Die unit; dwarf_offdie(session.get(), offset + header_size, &unit)) {
      rows += finder.search(unit);
    }
  }
}

std::string find_compiler(const Executable& executable, std::uint64_t address) {
  if (!executable.open_dwarf) {
    return {};
  }
  const auto file = executable.open_dwarf();
  const DwarfSession session = start_dwarf(*file);
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(session.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    Dwarf_Attribute attribute;
    const char* producer = dwarf_formstring(dwarf_attr(&die, DW_AT_producer, &attribute));
    if (producer && dwarf_haspc(&die, address) == 1) {
      return symbols::compiler_from_producer(producer);
    }
  }
  return {};
}

}  // namespace profgate
