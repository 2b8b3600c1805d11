// The source function and line behind each address, through every level of inlining.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/symbols/executable.hpp"

namespace profgate {

/// Whether the file is a header of the system or of the compiler, which its user does not edit.
[[nodiscard]] bool is_system_header(std::string_view path);

/// Names are ids in SourceMap::strings().
struct SourceLine {
  StringId file{};
  std::uint32_t line = 0;  ///< 0 if unknown.
};

using FrameId = std::uint32_t;
inline constexpr FrameId no_frame = std::numeric_limits<FrameId>::max();

/// One copy of a function's code. Where a system header's function is inlined into another, or a function
/// into itself, the outer one stands for both.
struct Frame {
  FrameId parent = no_frame;   ///< An earlier frame, into which this one is inlined.
  std::uint32_t function = 0;  ///< For SourceMap::function().
  SourceLine call;             ///< In the parent.
  std::uint64_t entry = 0;
};

struct DeclaredFunction {
  /// Mangled. One that is local to its file, and has no copy of its own, has only a name such as "ns::f".
  StringId symbol{};
  SourceLine start;
  bool is_system = false;
};

struct SourcePlace {
  SourceLine source;
  FrameId frame = no_frame;  ///< The innermost.
};

/// Reads only the compilation units that hold the addresses that it is given, and each address once.
class SourceMap {
 public:
  SourceMap();
  SourceMap(SourceMap&& other) noexcept;
  SourceMap& operator=(SourceMap&& other) noexcept;
  ~SourceMap();

  /// `addresses` are in order. The executable is the same in every call.
  void look_up(const Executable& executable, std::span<const std::uint64_t> addresses);

  /// Empty for an address that has not been looked up, or that the debug information does not cover.
  [[nodiscard]] SourcePlace place(std::uint64_t address) const;
  [[nodiscard]] const Frame& frame(FrameId id) const;
  [[nodiscard]] const DeclaredFunction& function(FrameId id) const;
  [[nodiscard]] bool is_inlined(FrameId id) const { return id != no_frame && frame(id).parent != no_frame; }
  /// The frame that has a symbol of its own, and holds this one.
  [[nodiscard]] FrameId outermost(FrameId id) const;
  [[nodiscard]] const StringPool& strings() const;
  /// Those of all the addresses so far.
  [[nodiscard]] const std::vector<BuildUnit>& units() const;

  struct Tables;

 private:
  std::unique_ptr<Tables> tables_;
};

/// Empty for a library or program of the system, and for a file that is gone or no executable.
[[nodiscard]] SourceMap map_own_program(const std::string& path, std::span<const std::uint64_t> addresses);

/// Works out what each inlined call cost, from the costs at addresses. The map must outlive it.
class InlinedCalls {
 public:
  /// Gets a frame, about how often it was entered (at least 1), and its costs, callees included.
  using Visitor = std::function<void(FrameId, std::int64_t, std::span<const double>)>;

  explicit InlinedCalls(const SourceMap& map) : map_(&map) {}

  void add_executions(std::uint64_t address, double count);
  /// For an instruction of the frame, or the calls that one makes.
  void add_costs(FrameId frame, std::span<const double> costs);
  void visit(const Visitor& visitor) &&;

 private:
  const SourceMap* map_;
  std::map<FrameId, std::vector<double>, std::greater<>> costs_;
  std::vector<std::pair<std::uint64_t, double>> executions_;
};

}  // namespace profgate
