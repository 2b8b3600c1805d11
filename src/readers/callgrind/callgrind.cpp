// The output of Valgrind's callgrind and cachegrind: which files make up a process, and a run.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"
#include "readers/callgrind/parser.hpp"
#include "readers/format.hpp"
#include "readers/processes.hpp"

namespace profgate::readers {
namespace callgrind {
namespace {

using Headers = std::map<std::string_view, std::string_view>;

/// The "key: value" lines at the top, up to "events:". A command may go on for several lines.
Headers leading_headers(std::string_view content) {
  Headers headers;
  LineCursor lines(content.substr(0, std::size_t{1} << 18U), {});
  for (std::string_view line; !headers.contains("events") && lines.next(line);) {
    if (const auto key = header_key(line); !key.empty()) {
      headers.emplace(key, trim(line.substr(key.size() + 1)));
    } else if (!trim(line).empty() && !is_remark(line) && !headers.contains("cmd")) {
      break;
    }
  }
  return headers;
}

bool sniff_callgrind(std::string_view content) {
  Headers headers = leading_headers(content);
  return content.starts_with("# callgrind format") || headers["creator"].starts_with("callgrind-") ||
         (!headers["events"].empty() &&
          (contains(content.substr(0, 1U << 19U), "\nfn=") || headers.contains("cmd")));
}

struct Process {
  std::string_view command;
  std::vector<const Input*> files;
  std::set<std::pair<std::string_view, std::string_view>> parts_and_threads;
};

/// A container gives every run the same pid, so a part that comes again starts another process.
std::vector<Process> group_by_process(std::span<const Input> files) {
  std::vector<Process> processes;
  std::map<std::array<std::string_view, 3>, std::size_t> latest;
  for (const Input& file : files) {
    Headers headers = leading_headers(file.content());
    const std::pair part(headers["part"], headers["thread"]);
    const auto [entry, is_new] = latest.try_emplace({folder_of(file.name()), headers["pid"], headers["cmd"]});
    if (is_new || processes[entry->second].parts_and_threads.contains(part)) {
      entry->second = processes.size();
      processes.push_back({.command = headers["cmd"]});
    }
    processes[entry->second].files.push_back(&file);
    processes[entry->second].parts_and_threads.insert(part);
  }
  return processes;
}

Profile read_callgrind(const ReadRequest& request) {
  const auto processes = group_by_process(request.files);
  std::vector<Profile> profiles(processes.size());
  parallel_for(profiles.size(), [&](std::size_t i) {
    profiles[i] = parse_process(processes[i].files, request.options.programs_are_current);
  });
  std::vector<std::string_view> commands(processes.size());
  std::ranges::transform(processes, commands.begin(), &Process::command);
  return combine_processes(std::move(profiles), request.options, std::move(commands));
}

}  // namespace
}  // namespace callgrind

const Format callgrind_format{.name = "callgrind",
                              .tool = "callgrind",
                              .sniff = callgrind::sniff_callgrind,
                              .read = callgrind::read_callgrind};

}  // namespace profgate::readers
