// The functions and source lines of the code that ran from one executable or library.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/counter/counts.hpp"
#include "profgate/model/string_pool.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/symbols/source_map.hpp"

namespace profgate::counter {

/// Names are ids in ObjectCode::strings().
struct SourceFunction {
  StringId symbol{};
  StringId file{};           ///< As the symbol table gives it.
  FrameId frame = no_frame;  ///< Where debug information has more to say.
  std::vector<StringId> aliases;
};

/// Whose code an instruction is.
struct CodePlace {
  std::uint32_t function = 0;  ///< An index into ObjectCode::functions().
  bool is_cold = false;        ///< In a piece that the compiler set apart. Entering it is no call.
  std::uint64_t start = 0;     ///< All the code from here to `end` has the same place.
  std::uint64_t end = 0;
};

/// Looks up only the code that it is asked about, and each function once.
class ObjectCode {
 public:
  /// A file that is gone or damaged becomes one function, as do the vDSO and generated code.
  explicit ObjectCode(const CodeObject& object);

  [[nodiscard]] bool has_sources() const { return executable_.open_dwarf != nullptr; }
  /// Reads the debug information for these addresses, which are in order.
  void look_up(std::span<const std::uint64_t> addresses) { sources_.look_up(executable_, addresses); }
  /// With sources, the address must have been looked up.
  [[nodiscard]] const CodePlace& place(std::uint64_t address);

  [[nodiscard]] const std::vector<SourceFunction>& functions() const { return functions_; }
  [[nodiscard]] const StringPool& strings() const { return strings_; }
  [[nodiscard]] bool is_system_library() const { return is_system_library_; }
  /// Empty for a system library.
  [[nodiscard]] const SourceMap& sources() const { return sources_; }
  [[nodiscard]] const std::string& compiler() const { return executable_.compiler; }

 private:
  void find_variants();
  [[nodiscard]] std::string_view bytes_of(const CodeSymbol& code) const;
  /// With no name for code that only the unwind table knows, and no extent for code that nothing does.
  [[nodiscard]] CodeSymbol symbol_holding(std::uint64_t address);
  /// The function that a cold piece was taken from; else `code` itself.
  [[nodiscard]] const CodeSymbol& origin_of(const CodeSymbol& code);
  [[nodiscard]] std::span<const FunctionTable::Alias> aliases_of(const CodeSymbol& code) const;
  [[nodiscard]] std::string_view public_name(const CodeSymbol& code) const;
  [[nodiscard]] SourceFunction describe(const CodeSymbol& code);

  Executable executable_;
  bool is_system_library_;
  std::string_view unknown_name_ = "[unnamed code]";
  std::optional<FunctionTable> unwind_ranges_;
  /// The indirect function that each processor's version stands for, by the version's address.
  boost::unordered_flat_map<std::uint64_t, std::string_view> variants_;
  std::multimap<std::string_view, const CodeSymbol*> by_name_;  ///< Filled when a cold piece first runs.

  SourceMap sources_;
  StringPool strings_;
  std::vector<SourceFunction> functions_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> function_at_entry_;
  boost::unordered_flat_map<std::uint64_t, CodePlace> places_;  ///< By the addresses of their symbols.
  CodePlace last_place_;                                        ///< Addresses mostly come in order.
};

class ObjectCache {
 public:
  /// Reads the file again if it has been written since.
  [[nodiscard]] std::shared_ptr<ObjectCode> find(const CodeObject& object);

 private:
  struct Entry {
    std::filesystem::file_time_type written;
    std::shared_ptr<ObjectCode> code;
  };
  std::map<std::pair<std::string, CodeObject::Kind>, Entry> entries_;
};

}  // namespace profgate::counter
