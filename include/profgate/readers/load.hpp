// Turns what the user names (a file, a folder or "-") into evidence, recognising formats by content.
#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/evidence.hpp"

namespace profgate {

struct ReadOptions {
  /// Executables, or their debug files, for gmon files. When empty, they are looked for beside each file.
  std::vector<std::string> executables;
  /// Further folders to search for .gcno files, when the .gcda files were collected elsewhere.
  std::vector<std::string> notes_folders;
  /// Overrides the guess for a mon.out, which does not record its byte order.
  std::optional<std::endian> byte_order;
  /// The files of one tool are processes of one run, to be added up, and not repeated runs.
  bool one_run = false;
  /// The programs that perf names have not been rebuilt since, so source lines may be taken from them.
  bool programs_are_current = false;
};

/// "FILE#2" chooses among several reports in a file. The result has at least one profile or one usage entry.
[[nodiscard]] Evidence load_evidence(const std::string& path, const ReadOptions& options = {});
/// Whether a file with this content names its own workloads: a snapshot, or Google Benchmark's JSON.
[[nodiscard]] bool holds_workloads(std::string_view content);
/// As load_evidence, for a path that may hold a suite: at least one, and their Provenance::workload all
/// differ.
[[nodiscard]] std::vector<Evidence> load_workloads(const std::string& path, const ReadOptions& options = {});

}  // namespace profgate
