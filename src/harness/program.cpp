#include "profgate/harness/program.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "harness/framework.hpp"
#include "harness/preloaded.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/symbols/image.hpp"
#include "profgate/util/command.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/text.hpp"

namespace profgate::harness {
namespace {

/// The first that has benchmarks in a program is the one to use.
std::span<const Framework> all_frameworks() {
  static const std::array table{google_benchmark_framework(), catch2_framework(), regions_framework()};
  return table;
}

bool holds_any(const std::string& executable, std::span<const std::string_view> texts) {
  if (!looks_executable(executable)) {
    return false;
  }
  const Input file = Input::open_raw(executable);
  const auto holds = [content = file.content()](std::string_view text) {
    return ::memmem(content.data(), content.size(), text.data(), text.size()) != nullptr;
  };
  // profgate itself holds every sign, in order to look for it.
  return std::ranges::any_of(texts, holds) && !holds(preload::board_variable);
}

/// The command's own program, then any that a wrapper may start with the words that follow it.
std::vector<std::string> possible_programs(const ProcessRequest& process) {
  static constexpr auto wrappers = std::to_array<std::string_view>(
      {"chrt", "env", "ionice", "nice", "numactl", "setarch", "stdbuf", "taskset", "time", "timeout"});
  const bool is_wrapped = std::ranges::count(wrappers, base_name(process.words.front())) > 0;
  std::vector<std::string> programs;
  for (const std::string& word : std::span(process.words).first(is_wrapped ? process.words.size() : 1)) {
    programs.push_back(find_program(word, process.folder));
  }
  return programs;
}

}  // namespace

std::optional<Program> Program::find(Command command, const Runner& runner) {
  command.process = without_shell(std::move(command.process));
  for (const Framework& framework : all_frameworks()) {
    auto programs = possible_programs(command.process);
    if (framework.name == regions_name) {  // They need no arguments, so a script may start their program.
      std::ranges::copy(command.process.only, std::back_inserter(programs));
    }
    const auto holder = std::ranges::find_if(
        programs, [&](const std::string& file) { return holds_any(file, framework.signs); });
    if (auto benchmarks = holder == programs.end() ? std::nullopt : framework.list(command, runner)) {
      Program program;
      program.framework_ = &framework;
      program.command_ = std::move(command);
      program.executable_ = *holder;
      program.benchmarks_ = std::move(*benchmarks);
      return program;
    }
  }
  return std::nullopt;
}

std::string_view Program::framework() const { return framework_->name; }

bool Program::only_marks_regions() const { return framework_->name == regions_name; }

std::size_t Program::batch_size(bool counted) const {
  return counted ? framework_->counted_at_once : framework_->timed_at_once;
}

std::vector<Timing> Program::run(std::span<const Order> orders, bool counted, const Runner& runner) {
  return framework_->run({command_, benchmarks_, orders, counted, runner, obstacle_});
}

std::string_view framework_in(const std::string& executable) {
  for (const Framework& framework : all_frameworks()) {
    if (holds_any(executable, framework.signs)) {
      return framework.name;
    }
  }
  return {};
}

ProcessRequest with_fast_clock(ProcessRequest request, const std::filesystem::path& scratch) {
  preload_fast_clock(request, scratch);
  return request;
}

bool uses_clock(const std::string& executable) {
  static constexpr auto functions =
      std::to_array<std::string_view>({"clock_gettime", "gettimeofday", "time", "clock", "nanosleep",
                                       "usleep", "sleep", "setitimer", "alarm"});
  return std::ranges::any_of(symbol_names(executable), [](std::string_view name) {
    return std::ranges::count(functions, name) > 0 || name.ends_with("_clock3nowEv");
  });
}

}  // namespace profgate::harness
