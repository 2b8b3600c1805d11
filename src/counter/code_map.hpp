// What is known of the code in a process: where it came from, and where its functions start.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profgate/counter/counter.hpp"

namespace profgate::counter {

/// A function whose every call the counter must see.
struct Hook {
  enum class Kind { allocates_first, allocates_second, allocates_third, allocates_product, marker };

  Kind kind = Kind::marker;  ///< For an allocator, which of its arguments give the size.
  Marker::Action action = Marker::Action::begin;
};

/// Addresses are as in the file's symbol table.
struct CodeFile {
  struct Segment {
    std::uint64_t offset;
    std::uint64_t size;
    std::uint64_t address;
  };

  std::vector<Segment> segments;
  std::vector<std::uint64_t> functions;        ///< Sorted.
  std::vector<std::uint64_t> named_functions;  ///< Sorted; without the `.cold` pieces of functions.
  std::map<std::uint64_t, Hook> hooks;
  std::vector<Segment> stub_sections;
  bool has_allocator = false;

  [[nodiscard]] bool has_stub_at(std::uint64_t address) const;
};

/// Reads each file once for all the processes of a run.
class CodeFiles {
 public:
  explicit CodeFiles(const CountOptions& options) : options_(options) {}

  /// Null unless it is an ELF file.
  [[nodiscard]] std::shared_ptr<const CodeFile> read(const std::string& path);
  [[nodiscard]] const CountOptions& options() const { return options_; }

 private:
  const CountOptions& options_;
  std::map<std::string, std::shared_ptr<const CodeFile>> files_;
};

/// A stretch of executable memory. Its functions take and give addresses in memory.
struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t bias = 0;  ///< An address in memory, less the same in the file.
  CodeObject object;
  std::shared_ptr<const CodeFile> file;
  bool is_users = true;
  bool may_change = false;  ///< With no system call to tell of it.

  [[nodiscard]] bool holds(std::uint64_t address) const { return address >= start && address < end; }
  [[nodiscard]] bool starts_function(std::uint64_t address) const;
  [[nodiscard]] bool starts_named_function(std::uint64_t address) const;
  /// The start and end of the function around an address, or as much of the mapping as may belong to it.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> function_around(std::uint64_t address) const;
  [[nodiscard]] const Hook* hook_at(std::uint64_t address) const;
};

class CodeMap {
 public:
  /// `loader` is an address in the dynamic loader, or 0.
  CodeMap(CodeFiles& files, std::string executable, std::uint64_t loader)
      : files_(&files), executable_(std::move(executable)), loader_(loader) {}

  /// The index of the mapping that holds an address; nothing if that is not executable in the process.
  [[nodiscard]] std::optional<std::uint32_t> find(pid_t process, std::uint64_t address);
  /// Forgets the mappings that overlap a range, and returns their indexes, which stay valid.
  std::vector<std::uint32_t> forget(std::uint64_t start, std::uint64_t end, bool even_if_may_change);

  [[nodiscard]] const Mapping& operator[](std::uint32_t index) const { return mappings_[index]; }
  [[nodiscard]] const std::vector<Mapping>& all() const { return mappings_; }
  [[nodiscard]] const std::string& executable() const { return executable_; }

 private:
  void identify(Mapping& mapping, const std::string& path, std::uint64_t offset);

  CodeFiles* files_;
  std::string executable_;
  std::uint64_t loader_;
  std::vector<Mapping> mappings_;
  std::map<std::uint64_t, std::uint32_t> current_;  ///< By their ends. They never overlap.
};

}  // namespace profgate::counter
