// What the counter saw, by address. It knows no function names and no lines.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace profgate::counter {

struct Cost {
  std::uint64_t instructions = 0;
  std::uint64_t allocations = 0;  ///< Calls of malloc, operator new and their kin, but not from one another.
  std::uint64_t allocated_bytes = 0;
  std::uint64_t system_calls = 0;

  bool operator==(const Cost&) const = default;
};

/// Something that code ran from.
struct CodeObject {
  enum class Kind : std::uint32_t { executable, library, loader, vdso, generated };

  std::string path;  ///< Absolute; empty for the vDSO and for generated code.
  Kind kind = Kind::library;
};

struct Location {
  std::uint64_t object = 0;  ///< An index into ImageCounts::objects.
  /// As in the file's symbol table, wherever it was loaded. For generated code, the address in memory.
  std::uint64_t address = 0;

  auto operator<=>(const Location&) const = default;
};

/// How often each of some consecutive instructions ran. One with a `rep` prefix counts once, however long it
/// repeats. Spin loops and the vDSO depend on timing, so they are in no row and no Cost.
struct Executed {
  enum class Kind : std::uint8_t {
    plain,
    stub,  ///< Stands for a PLT stub's instructions; `at` is the call or jump that went through it.
    // These describe one instruction that is also listed as plain.
    system_call,
    division,  ///< Of integers or of floating-point numbers.
    atomic,    ///< With a `lock` prefix, or an exchange with memory.
  };

  Location at;
  std::uint64_t count = 0;
  Kind kind = Kind::plain;
  std::uint8_t instructions = 1;
  std::array<std::uint8_t, 14> offsets{};  ///< Of each, from `at`.
};

/// The calls from one instruction to one address. PLT stubs are seen through. A jump to the start of a
/// function (or of a `.cold` part) with nothing left on the stack is a call too, which ends when its caller's
/// does.
struct Call {
  Location site;
  Location target;
  std::uint64_t count = 0;  ///< 0 if the call began before this part did: before a fork, say.
  Cost inclusive;           ///< All that ran until it ended. Recursion counts again at each level.
  /// The allocations and system calls for which this was the innermost call made from the user's own code
  /// (see CountOptions::is_system_library). Each is charged to at most one call. `instructions` is 0.
  Cost charged;
};

/// A stretch of an image's life, summed over its threads.
struct Part {
  enum class Kind : std::uint32_t {
    startup,  ///< The dynamic loader, until it starts to run constructors.
    main,     ///< All that is in no other part.
    region,   ///< One thread, from a Marker that begins to one that ends, less its pauses; see Marker.
  };

  Kind kind = Kind::main;
  std::vector<Executed> executed;  ///< They may overlap, and then add up.
  std::vector<Call> calls;         ///< Sorted by site, then target; each pair occurs once.
  Cost total;
};

/// One process from its fork or exec to its next exec or its end.
struct ImageCounts {
  std::uint64_t process = 0;
  std::string executable;         ///< For a script, its interpreter.
  bool forked = false;            ///< It began with a fork, not an exec.
  bool sees_allocations = false;  ///< If not, no symbol named malloc, and allocations are unknown, not 0.
  std::uint64_t threads = 1;
  std::vector<CodeObject> objects;
  std::vector<Part> parts;  ///< In the order in which they began. Exactly one is `main`.
};

}  // namespace profgate::counter
