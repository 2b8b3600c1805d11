// What the loader needs from a file format, and the formats that exist.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::readers {

/// The files of one format on one side, sorted by name.
struct ReadRequest {
  std::span<const Input> files;
  const ReadOptions& options;
  std::size_t report = 0;  ///< N from "FILE#N"; 0 if none was given.
};

struct Format {
  std::string_view name;  ///< Becomes Profile::format.
  std::string_view tool;  ///< Becomes Profile::tool.
  /// Whether the content is this format. Never throws, and is quick on a large file of another kind.
  bool (*sniff)(std::string_view content);
  Profile (*read)(const ReadRequest& request);
};

/// Makes the profiles of one or more files repeated runs or, with ReadOptions::one_run, adds them up. What a
/// run that was cut short lacks is never counted as zero: the run, or else the function, is left out.
[[nodiscard]] Profile combine_files(std::vector<Profile> profiles, const ReadOptions& options);

/// What `parse` makes of each file. They are parsed at once, and the memory behind each is then released.
template <class Parse>
[[nodiscard]] auto parse_each(std::span<const Input> files, const Parse& parse) {
  std::vector<decltype(parse(files.front()))> results(files.size());
  parallel_for(files.size(), [&](std::size_t i) {
    results[i] = parse(files[i]);
    files[i].release(files[i].content());
  });
  return results;
}

/// For formats with a file for each process: parses each file, then see combine_processes().
[[nodiscard]] Profile read_each(const ReadRequest& request,
                                const std::function<Profile(const Input&)>& parse);

/// The warning that goes with Profile::cut_short.
[[nodiscard]] std::string cut_short_warning(std::string_view file);

extern const Format gprof_text_format;
extern const Format gmon_format;
extern const Format gcov_format;
extern const Format gcov_json_format;
extern const Format gcov_text_format;
extern const Format gcov_intermediate_format;
extern const Format lcov_format;
extern const Format monout_format;
extern const Format vprof_format;
extern const Format callgrind_format;
extern const Format perf_script_format;
extern const Format folded_format;
extern const Format pprof_format;

}  // namespace profgate::readers
