#include "record/processes.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

#include "profgate/util/exec_trace.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "record/collect.hpp"

namespace profgate::record {
namespace {

/// Where packages put code. /usr/local and /usr/src may hold the user's own.
bool is_system_code(std::string_view path) {
  static constexpr std::array<std::string_view, 9> folders{"/usr/bin/",   "/usr/sbin/",    "/usr/lib/",
                                                           "/usr/lib64/", "/usr/libexec/", "/bin/",
                                                           "/sbin/",      "/lib/",         "/lib64/"};
  return std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); });
}

/// Follows forks and execs, since a process id goes on through several programs.
class PerfProcesses {
 public:
  void read_event(std::string_view line) {
    // sh 47/47  679.065415: PERF_RECORD_FORK(49:49):(47:47)
    static const RE2 fork(R"(PERF_RECORD_FORK\((\d+):\d+\):\((\d+):)");
    // app 49/49  679.065568: PERF_RECORD_MMAP2 49/49: [0x555b2c42e000(0x5000) @ 0 fe:00 1095 0]: r-xp
    // /src/app
    static const RE2 mapping(R"(PERF_RECORD_MMAP2? (\d+)/\d+: \[.*?\]: (?:..x.|x) (/[^/].*))", RE2::Latin1);
    std::uint64_t process = 0;
    std::uint64_t parent = 0;
    std::string path;
    if (RE2::PartialMatch({line.data(), line.size()}, fork, &process, &parent)) {
      if (parent == 0) {
        current_.erase(process);
      } else {
        current_[process] = index_of(parent);
      }
    } else if (RE2::PartialMatch({line.data(), line.size()}, mapping, &process, &path)) {
      const std::size_t index = index_of(process);
      code_[index].insert(std::move(path));
    }
  }

  // my app  4721/4722  9103.264101:     250000 cpu-clock:
  std::size_t index_of_sample(std::string_view line) {
    static const RE2 header(R"( (\d+)/\d+ +(?:\[\d+\] +)?\d+\.\d+:)", RE2::Latin1);
    std::uint64_t process = 0;
    RE2::PartialMatch({line.data(), line.size()}, header, &process);
    return index_of(process);
  }

  [[nodiscard]] std::span<const ProcessCode> code() const { return code_; }

 private:
  std::size_t index_of(std::uint64_t process) {
    const auto [entry, is_new] = current_.try_emplace(process, code_.size());
    code_.resize(code_.size() + (is_new ? 1 : 0));
    return entry->second;
  }

  std::map<std::uint64_t, std::size_t> current_;
  std::vector<ProcessCode> code_;
};

}  // namespace

std::vector<bool> choose_processes(std::span<const ProcessCode> processes,
                                   std::span<const std::string> only) {
  std::vector<bool> chosen;
  for (const ProcessCode& code : processes) {
    chosen.push_back(std::ranges::any_of(code, [&](const std::string& file) {
      return only.empty() ? !is_system_code(file) : is_one_of(file, only);
    }));
  }
  if (only.empty() && std::ranges::none_of(chosen, std::identity{})) {
    chosen.flip();
  }
  return chosen;
}

void keep_chosen_dumps(const std::filesystem::path& folder, std::span<const std::string> only) {
  const auto files = files_under(folder);
  std::map<std::string, std::size_t> indexes;
  std::vector<std::size_t> process_of_file;
  std::vector<ProcessCode> processes(files.size());
  for (const auto& file : files) {
    const Input dump = Input::open_raw(file);
    std::string key;
    ProcessCode code;
    LineCursor lines(dump.content(), dump.name());
    for (std::string_view line; lines.next(line);) {
      if (line.starts_with("pid:") || line.starts_with("cmd:")) {
        key += line;
      } else if ((line.starts_with("ob=") || line.starts_with("cob=")) && contains(line, ") /")) {
        code.emplace(line.substr(line.find('/')));  // ob=(3) /src/app
      }
    }
    process_of_file.push_back(indexes.try_emplace(key, indexes.size()).first->second);
    processes[process_of_file.back()].merge(code);
  }
  const auto chosen = choose_processes(processes, only);
  for (std::size_t i = 0; i < files.size(); ++i) {
    // A process that is killed outright leaves an empty file.
    if (!chosen[process_of_file[i]] || std::filesystem::is_empty(files[i])) {
      std::filesystem::remove(files[i]);
    }
  }
}

std::string chosen_samples(std::string_view script, std::span<const std::string> only) {
  PerfProcesses processes;
  std::vector<std::pair<std::size_t, std::string_view>> sample_lines;
  LineCursor lines(script, "perf script");
  for (std::string_view line; lines.next(line);) {
    if (line.empty() || line.starts_with('\t')) {
      sample_lines.emplace_back(sample_lines.empty() ? 0 : sample_lines.back().first, line);
    } else if (contains(line, "PERF_RECORD_")) {
      processes.read_event(line);
    } else {
      sample_lines.emplace_back(processes.index_of_sample(line), line);
    }
  }
  const auto chosen = choose_processes(processes.code(), only);
  std::string samples;
  for (const auto& [process, line] : sample_lines) {
    if (process < chosen.size() && chosen[process]) {
      samples.append(line) += '\n';
    }
  }
  return samples;
}

}  // namespace profgate::record
