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
};

/// Looks up only the addresses that it is given, and each of them once.
class ObjectCode {
 public:
  /// A file that is gone or damaged becomes one function, as do the vDSO and generated code.
  explicit ObjectCode(const CodeObject& object);

  /// `addresses` are in order.
  void look_up(std::span<const std::uint64_t> addresses);
  /// Of an address that has been looked up.
  [[nodiscard]] const CodePlace& place(std::uint64_t address) const;

  [[nodiscard]] const std::vector<SourceFunction>& functions() const { return functions_; }
  [[nodiscard]] const StringPool& strings() const { return strings_; }
  [[nodiscard]] bool is_system_library() const { return is_system_library_; }
  /// Empty for a system library.
  [[nodiscard]] const SourceMap& sources() const { return sources_; }
  [[nodiscard]] const std::string& compiler() const { return executable_.compiler; }

 private:
  /// Code that has one place.
  struct Stretch {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    CodePlace place;
  };

  /// Null if the address has not been looked up.
  [[nodiscard]] const Stretch* stretch_holding(std::uint64_t address) const;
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
  std::map<std::uint64_t, Stretch> stretches_;   ///< By their ends. They never overlap.
  mutable const Stretch* last_found_ = nullptr;  ///< Addresses mostly come in order.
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
