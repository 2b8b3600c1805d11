// gmon.out: sorts a side's files by executable, into repeated runs and parts of a run.
#include <fmt/core.h>

#include <algorithm>

#include "profgate/model/combine.hpp"
#include "profgate/util/text.hpp"
#include "readers/format.hpp"
#include "readers/gmon/call_sites.hpp"
#include "readers/gmon/executable_finder.hpp"
#include "readers/gmon/fit.hpp"
#include "readers/gmon/forks.hpp"
#include "readers/gmon/tally.hpp"

namespace profgate::readers {
namespace gmon {
namespace {

/// gprof passes over local symbols with a dot or a dollar sign, and charges their neighbours.
bool has_symbols_that_gprof_drops(const Executable& executable) {
  return std::ranges::any_of(executable.functions.all(), [](const CodeSymbol& f) {
    return f.name.find_first_of(".$") != std::string_view::npos;
  });
}

/// The files of one executable.
class Program {
 public:
  Program(const Executable& executable, bool one_run) : executable_(&executable), one_run_(one_run) {}

  [[nodiscard]] const Executable& executable() const { return *executable_; }

  /// Tallies the file at once, unless its meaning depends on the others.
  void add(Records records) {
    if (is_summed(records, *executable_)) {
      sums_.push_back(std::move(records));
    } else if (executable_->forks) {
      maybe_forked_.push_back(std::move(records));
    } else {
      count(records);
    }
  }

  Profile finish(std::string_view object) {
    const auto families = find_families(maybe_forked_);
    const bool has_children = families.size() < maybe_forked_.size();
    for (const auto& family : families) {
      count(maybe_forked_[family.front()]);
      for (const std::size_t child : std::span(family).subspan(1)) {
        drop_inherited_records(maybe_forked_[child], maybe_forked_[family.front()]);
        add_process(tally_, maybe_forked_[child], *executable_);
      }
    }
    const bool only_sums = tally_.runs.empty();
    if (only_sums) {
      std::ranges::for_each(sums_, [&](const Records& records) { count(records); });
    }

    Profile profile = make_profile(tally_, *executable_, object);
    const std::string name = as_code(base_name(executable_->path));
    if (has_children) {
      profile.warn(fmt::format(
          "{} forks, and gprof takes no samples in a forked child, so the children's time is unseen.", name));
    }
    if (!only_sums && !sums_.empty()) {
      profile.warn(fmt::format(
          "{} is a sum made by `gprof -s`, and is left out because single runs of {} are here too.",
          as_code(base_name(sums_.front().file)), name));
    }
    if (only_sums && has_symbols_that_gprof_drops(*executable_)) {
      profile.names_exact = false;
      profile.warn(
          fmt::format("`gprof -s` gave the calls of compiler clones in {} to their neighbours. Give the "
                      "original gmon files instead of their sum.",
                      name));
    }
    return profile;
  }

 private:
  void count(const Records& records) {
    if (one_run_ && !tally_.runs.empty()) {
      add_process(tally_, records, *executable_);
    } else {
      add_run(tally_, records, *executable_);
    }
  }

  const Executable* executable_;
  bool one_run_;
  Tally tally_;
  std::vector<Records> maybe_forked_;
  std::vector<Records> sums_;
};

Profile read_gmon(const ReadRequest& request) {
  ExecutableFinder finder(request.options.executables);
  std::vector<Program> programs;
  for (const Input& file : request.files) {
    Records records;
    read_records(file, records);
    file.release(file.content());
    const Executable& executable = finder.find(records);
    adapt_to_executable(records, executable);
    const auto known = std::ranges::find_if(
        programs, [&](const Program& p) { return is_same_program(p.executable(), executable); });
    (known != programs.end() ? *known : programs.emplace_back(executable, request.options.one_run))
        .add(std::move(records));
  }
  if (programs.size() == 1) {
    return programs.front().finish("");
  }
  const auto name_of = [](const Program& program) { return base_name(program.executable().path); };
  std::ranges::sort(programs, {}, [&](const Program& p) {
    return std::pair(name_of(p), std::string_view(p.executable().path));
  });
  Profile whole = programs.front().finish(name_of(programs.front()));
  for (Program& program : std::span(programs).subspan(1)) {
    add_part(whole, program.finish(name_of(program)));
  }
  return whole;
}

}  // namespace
}  // namespace gmon

const Format gmon_format = {
    .name = "gmon",
    .tool = "gprof",
    .sniff = [](std::string_view content) { return gmon::detect_layout(content).has_value(); },
    .read = gmon::read_gmon};

}  // namespace profgate::readers
