// Finds the executable that wrote a gmon file.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "profgate/symbols/executable.hpp"
#include "readers/gmon/records.hpp"

namespace profgate::readers::gmon {

/// Whether two files are one program: copies, a program and its debug file, or two builds of one source.
[[nodiscard]] bool is_same_program(const Executable& a, const Executable& b);

/// Reads each executable and lists each folder once, however many gmon files it is asked about.
class ExecutableFinder {
 public:
  /// With no `given` executables, it looks beside each gmon file, or else in the folders around it.
  explicit ExecutableFinder(std::span<const std::string> given);

  /// The result lives as long as the finder. Throws if none fits, or if different programs do.
  const Executable& find(const Records& records);

 private:
  using Candidates = std::vector<const Executable*>;

  const Candidates& candidates_near(const std::filesystem::path& folder);
  const Executable* open_if_profiled(const std::filesystem::path& path);

  std::map<std::string, std::unique_ptr<Executable>> opened_;  ///< By path; null for what is no candidate.
  Candidates given_;
  std::map<std::filesystem::path, Candidates> near_;
  std::string unreadable_;  ///< Why the last executable that could not be read was passed over.
};

}  // namespace profgate::readers::gmon
