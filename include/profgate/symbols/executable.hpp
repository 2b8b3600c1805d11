// What an ELF or PE executable says about the addresses in a profile.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgate {

namespace symbols {
class ElfFile;
}

/// The code of one function, or of one clone or piece of it.
struct CodeSymbol {
  std::uint64_t address = 0;
  std::uint64_t end = 0;
  std::string_view name;
  std::string_view file;  ///< The symbol table's bare file name for a static function; else empty.
  bool has_size = false;  ///< If not, it reaches to the next function, and so probably ends in padding.
  /// An indirect function: this code only chooses, for the processor at hand, the code that the name means.
  bool is_resolver = false;
};

/// Functions in address order. They never overlap.
class FunctionTable {
 public:
  struct Alias {
    std::uint32_t function;
    std::string_view name;
  };

  FunctionTable() = default;
  FunctionTable(std::vector<CodeSymbol> functions, std::vector<Alias> aliases);

  [[nodiscard]] std::span<const CodeSymbol> all() const { return functions_; }
  [[nodiscard]] std::span<const Alias> aliases() const { return aliases_; }
  [[nodiscard]] const CodeSymbol& operator[](std::uint32_t index) const { return functions_[index]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(functions_.size()); }
  /// The first function that ends after `address`, or size().
  [[nodiscard]] std::uint32_t first_after(std::uint64_t address) const;
  [[nodiscard]] std::optional<std::uint32_t> holding(std::uint64_t address) const;

 private:
  std::vector<CodeSymbol> functions_;
  std::vector<Alias> aliases_;
  /// first_after() for the start of each equal slice of the code, which narrows the search to a few entries.
  std::vector<std::uint32_t> slices_;
  unsigned slice_bits_ = 0;
};

struct CodeSection {
  std::uint64_t address = 0;
  std::string_view bytes;
};

/// Views into the file stay valid as long as this does.
struct Executable {
  std::string path;
  std::size_t pointer_size = 0;
  std::endian order = std::endian::little;
  bool is_pe = false;
  bool is_x86 = false;
  std::string_view build_id;
  std::string compiler;  ///< "gcc 12.2", "clang 19", or empty.

  FunctionTable functions;        ///< Empty if the file is stripped and no debug file was found.
  std::vector<CodeSection> code;  ///< In address order. Empty for a separate debug file.
  CodeSection unwind_table;       ///< .eh_frame, which stripping leaves in place.

  /// The range that the start-up code of a -pg build hands to the profiler.
  std::optional<std::uint64_t> profiled_start;
  std::optional<std::uint64_t> profiled_end;
  bool has_imports = false;  ///< Its imports show what it uses even when it is stripped.
  bool is_profiled = false;  ///< It links the gmon runtime.
  bool starts_threads = false;
  bool forks = false;

  /// Opens the ELF image that holds the DWARF sections; empty if there are none.
  std::function<std::shared_ptr<const symbols::ElfFile>()> open_dwarf;
  std::vector<std::shared_ptr<const void>> storage;

  /// The `size` bytes of code just before `address`, or nothing if the file does not hold them.
  [[nodiscard]] std::string_view code_before(std::uint64_t address, std::size_t size) const;
  /// Null if the file holds no code there.
  [[nodiscard]] const CodeSection* section_holding(std::uint64_t address) const;
};

/// Whether the path is under /lib, /lib64, /usr/lib or /usr/lib64.
[[nodiscard]] bool is_in_system_folder(std::string_view path);

/// Whether the file starts like an ELF executable, its debug file, or a PE file. Never throws.
[[nodiscard]] bool looks_executable(const std::string& path);

/// What names the functions of an ELF file that has no symbol table.
enum class IfStripped { nothing, exports };

/// Takes what the file lacks from the debug file that its .gnu_debuglink or build id names, if that is on
/// this machine. Throws if the file is no executable or is damaged.
[[nodiscard]] Executable read_executable(const std::string& path, IfStripped names = IfStripped::nothing);

}  // namespace profgate
