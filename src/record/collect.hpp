// Reads what the processes of one run left in a private folder.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "profgate/model/evidence.hpp"
#include "profgate/record/recorder.hpp"
#include "profgate/util/exec_trace.hpp"

namespace profgate::record {

/// The files at any depth, sorted.
[[nodiscard]] std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder);

/// Removes what the programs beyond `only` wrote to the folders "gmon" and "gcov" in `output`. The latter has
/// a folder for each process id, or one named "%p" where the compiler's library knows no such pattern.
void remove_other_data(const std::filesystem::path& output, std::span<const TracedProgram> trace,
                       std::span<const std::string> only);

/// `folder` was GCOV_PREFIX. Adds the paths that the data was meant for to `code_files`.
[[nodiscard]] Evidence collect_gcov(const std::filesystem::path& folder, const Subject& subject,
                                    std::set<std::string>& code_files);

/// `folder` holds a gmon.PID for each process, and `trace` is as for read_exec_trace, or missing. Adds the
/// executables to `code_files`.
[[nodiscard]] Evidence collect_gmon(const std::filesystem::path& folder, const std::filesystem::path& trace,
                                    const Subject& subject, std::set<std::string>& code_files);

}  // namespace profgate::record
