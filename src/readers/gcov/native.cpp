// The .gcno and .gcda files of a build with --coverage.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <thread>

#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"
#include "readers/format.hpp"
#include "readers/gcov/merge.hpp"
#include "readers/gcov/pairing.hpp"
#include "readers/processes.hpp"

namespace profgate::readers {
namespace gcov {
namespace {

/// The compiler that built the most functions.
std::string main_compiler(std::span<const ObjectSummary> objects) {
  std::map<std::string, std::size_t> functions{{"", 0}};
  for (const ObjectSummary& object : objects) {
    functions[object.from_clang ? "clang" : "gcc " + object.version.text()] += object.function_count;
  }
  return std::ranges::max_element(functions, {}, [](const auto& entry) { return entry.second; })->first;
}

void check_counts(Profile& profile, std::span<const ObjectSummary> objects) {
  for (const ObjectSummary& object : objects) {
    if (object.version.release > newest_known_gcc) {
      profile.warn(
          fmt::format("These files are from GCC {}, and were read as those of GCC {}, the newest known.",
                      object.version.text(), newest_known_gcc));
    }
    if (!object.negative_function.empty() && profile.defects.empty()) {
      profile.defects.push_back(
          {fmt::format("{} has a negative count, so threads raced on the counters{}",
                       as_code(short_name(object.negative_function, 80)),
                       object.from_clang ? ", or clang lost track of an exception or a longjmp" : ""),
           fmt::format("compile with -fprofile-update=atomic{}",
                       object.from_clang ? "; if the program has no threads, measure it with GCC" : "")});
    }
  }
}

void check_data_files(Profile& profile, std::span<const ObjectFiles> files,
                      std::span<const ObjectSummary> objects) {
  std::map<std::string_view, std::uint64_t> processes;
  std::vector<std::string_view> without_data;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (files[i].data) {
      profile.merged_processes =
          std::max(profile.merged_processes, processes[files[i].notes.name()] += objects[i].runs);
    } else if (objects[i].function_count != 0) {
      without_data.push_back(files[i].notes.name());
    }
  }
  if (processes.empty()) {
    profile.defects.push_back(
        {"there are .gcno files but no .gcda file, so the program did not run, or did not exit normally",
         "run it, and let it return from main or call exit(): a crash, a signal or _exit() writes no "
         "counts"});
  } else if (!without_data.empty()) {
    profile.warn(
        fmt::format("No .gcda file was found for {}, such as {}: that code never ran, or its process did not "
                    "exit normally.",
                    count_of(static_cast<double>(without_data.size()), "object"),
                    as_code(base_name(without_data.front()))));
  }
}

ObjectCounts read_files(const ObjectFiles& files) {
  ObjectCounts object = read_object(files.notes, files.data ? &*files.data : nullptr);
  if (files.data) {
    files.data->release(files.data->content());
  }
  return object;
}

Profile read_run(std::span<const ObjectFiles> files) {
  std::size_t notes_bytes = 0;
  for (const ObjectFiles& object : files) {
    notes_bytes += object.notes.content().size();
  }
  ObjectMerger merger(notes_bytes);
  std::vector<ObjectSummary> objects;
  // A batch at a time, which bounds memory and keeps the order the same at any thread count.
  const std::size_t batch_size = std::size_t{2} * std::max(std::thread::hardware_concurrency(), 1U);
  for (std::size_t first = 0; first < files.size(); first += batch_size) {
    std::vector<ObjectCounts> batch(std::min(batch_size, files.size() - first));
    parallel_for(batch.size(), [&](std::size_t i) { batch[i] = read_files(files[first + i]); });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Input& notes = files[first + i].notes;
      merger.add(batch[i], base_name(notes.name()));
      notes.release(notes.content());
      objects.push_back(batch[i].summary);
    }
  }
  Profile profile = std::move(merger).finish();
  profile.compiler = main_compiler(objects);
  check_counts(profile, objects);
  check_data_files(profile, files, objects);
  return profile;
}

Profile read_native(const ReadRequest& request) {
  auto files = pair_files(request);
  if (request.options.one_run) {
    return read_run(files);
  }
  std::vector<Profile> processes;
  for (const auto& run : split_into_runs(std::move(files))) {
    processes.push_back(read_run(run));
  }
  Profile profile = combine_processes(std::move(processes), request.options);
  // Objects without data were read with the first run only, and were not called in the others either.
  for (Run& run : profile.runs) {
    std::ranges::replace(run.calls, unknown_calls, 0);
  }
  return profile;
}

}  // namespace
}  // namespace gcov

const Format gcov_format{
    .name = "gcov", .tool = "gcov", .sniff = gcov::is_gcov_file, .read = gcov::read_native};

}  // namespace profgate::readers
