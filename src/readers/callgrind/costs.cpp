#include "readers/callgrind/costs.hpp"

#include <algorithm>
#include <tuple>

#include "profgate/model/recursion.hpp"
#include "profgate/util/text.hpp"
#include "readers/line_costs.hpp"

namespace profgate::readers::callgrind {
namespace {

/// Valgrind's own events are exact, but for "sysTime" and "sysCpuTime". Other tools write timers and samples.
Metric metric_of_event(std::string_view event) {
  const std::string name = lower_case(event);
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return contains(name, word); });
  };
  const bool is_samples = name == "hits" || mentions({"sample"});
  const bool is_timer = name == "ns" || name == "us" || name == "ms" ||
                        mentions({"time", "sec", "tick", "cycle", "wall", "cpu", "(ns)", "(us)", "(ms)"});
  return {.name = std::string(event),
          .unit = "count",
          .kind = is_samples || is_timer ? MetricKind::sampled : MetricKind::exact,
          .sample_cost = is_samples ? 1.0 : 0.0};
}

bool is_system_path(std::string_view file) {
  return file.starts_with("/usr/") || file.starts_with("/rustc/");
}

/// Lower for a file that is more likely to define a function than to be inlined into it.
auto home_rank(std::string_view file) {
  const auto name = base_name(file);
  const bool is_header = !contains(name, ".") || contains(name, ".h") || name.ends_with(".tcc");
  return std::tuple(file.empty(), is_system_path(file), is_header, file);
}

void add_row(std::vector<Column>& columns, std::size_t row, std::span<const std::uint64_t> costs) {
  for (std::size_t event = 0; event < costs.size(); ++event) {
    columns[event][row] += static_cast<double>(costs[event]);
  }
}

}  // namespace

void CostTables::set_events(std::span<const std::string_view> names) {
  std::ranges::transform(names, std::back_inserter(profile_.metrics), metric_of_event);
  profile_.add_run();
  profile_.inclusive.resize(names.size());
  profile_.edge_costs.resize(names.size());
}

Activation CostTables::find_function(Name name, StringId object) {
  const auto [entry, is_new] = function_ids_.try_emplace({name.text, object});
  if (is_new) {
    entry->second = profile_.add_function({.symbol = name.text, .object = object});
    for (Column& column : profile_.inclusive) {
      column.push_back(0);
    }
  }
  return {entry->second, name.reentered};
}

bool CostTables::is_system_file(StringId file) const { return is_system_path(profile_.strings.text(file)); }

void CostTables::offer_home(FunctionId function, StringId file, std::uint32_t line) {
  Function& known = profile_.functions[function];
  if (file == known.file) {
    known.line = known.line == 0 || line == 0 ? std::max(known.line, line) : std::min(known.line, line);
  } else if (home_rank(profile_.strings.text(file)) < home_rank(profile_.file(function))) {
    known.file = file;
    known.line = line;
  }
}

void CostTables::set_home(FunctionId function, StringId file, std::uint32_t line) {
  if (file != StringId::empty) {
    profile_.functions[function].file = file;
    profile_.functions[function].line = line;
  }
}

// A function's inclusive cost is that of its outermost activations, as they contain the deeper ones.
void CostTables::add_self(Activation owner, StringId file, std::uint32_t line,
                          std::span<const std::uint64_t> costs) {
  add_row(profile_.runs[0].self, owner.function, costs);
  if (!owner.reentered) {
    add_row(profile_.inclusive, owner.function, costs);
  }
  if (costs.empty() || costs[0] == 0 || line == 0) {
    return;
  }
  auto& lines = profile_.lines;
  if (!lines.empty() && lines.back().function != owner.function) {
    merge_equal_lines(lines, first_unmerged_line_);
    first_unmerged_line_ = lines.size();
  }
  if (lines.size() == first_unmerged_line_ || lines.back().line != line || lines.back().file != file) {
    lines.push_back({owner.function, file, line, 0});
  }
  lines.back().cost += static_cast<double>(costs[0]);
}

void CostTables::add_calls(Activation caller, Activation callee, StringId file, std::uint32_t line,
                           std::int64_t calls, std::span<const std::uint64_t> costs) {
  for (std::int64_t* count : {&add_edge(caller, callee, file, line, calls, costs).calls,
                              &profile_.runs[0].calls[callee.function]}) {
    *count = profgate::add_calls(*count, calls);
  }
}

void CostTables::add_inlined_calls(Activation caller, Activation callee, StringId file, std::uint32_t line,
                                   std::int64_t entries, std::span<const std::uint64_t> costs) {
  add_edge(caller, callee, file, line, entries, costs).inlined += entries;
}

Edge& CostTables::add_edge(Activation caller, Activation callee, StringId file, std::uint32_t line,
                           std::int64_t calls, std::span<const std::uint64_t> costs) {
  // Where depths are not marked, the cost of a call to itself is already among the function's own.
  if (!caller.reentered && (callee.reentered || callee.function != caller.function)) {
    add_row(profile_.inclusive, caller.function, costs);
  }
  const bool is_recursive = callee.reentered || callee.function == caller.function;
  call_costs_.assign(costs.begin(), is_recursive ? costs.begin() : costs.end());
  return calls_.add({caller.function, callee.function, file, line, calls, 0}, call_costs_);
}

Profile CostTables::finish() && {
  merge_equal_lines(profile_.lines);
  if (profile_.edges.empty()) {
    profile_.inclusive.clear();
    profile_.edge_costs.clear();
  } else {
    // Where depths are not marked (--separate-recs=1), each counts the same cost.
    bound_cycles(profile_, find_components(CallGraph(profile_)));
  }
  return std::move(profile_);
}

}  // namespace profgate::readers::callgrind
