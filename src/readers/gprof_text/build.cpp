// Turns a report's rows, nodes and arcs into functions, lines and edges.
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "profgate/util/text.hpp"
#include "readers/gprof_text/report.hpp"

namespace profgate::readers::gprof_text {
namespace {

/// "validate (clones.c:21 @ 1461)" from -l, or "chore (left.c:2)" from --inline-file-names or an old -l.
struct Location {
  std::string_view name;
  std::string_view file;
  std::uint32_t line = 0;
  bool has_address = false;
};

std::optional<Location> parse_location(std::string_view label) {
  if (!label.ends_with(')')) {
    return std::nullopt;
  }
  label.remove_suffix(1);
  const auto last = label.find_last_not_of("0123456789abcdef");
  const bool has_address = label.substr(0, last + 1).ends_with(" @ ");
  label = has_address ? label.substr(0, last - 2) : label;
  const auto colon = label.find_last_not_of("0123456789");
  if (colon == std::string_view::npos || label[colon] != ':') {
    return std::nullopt;
  }
  const auto line = parse_u64(label.substr(colon + 1));
  std::size_t open = colon;
  for (int depth = 1; depth != 0 && open > 0;) {  // A path may hold brackets: "Program Files (x86)".
    const char c = label[--open];
    depth += static_cast<int>(c == ')') - static_cast<int>(c == '(');
  }
  if (!line || *line > nowhere || open < 2 || label[open - 1] != ' ') {
    return std::nullopt;
  }
  return Location{.name = label.substr(0, open - 1),
                  .file = label.substr(open + 1, colon - open - 1),
                  .line = static_cast<std::uint32_t>(*line),
                  .has_address = has_address};
}

Metric metric_of(const Report& report) {
  constexpr double usual_period = 0.01;
  constexpr double last_digit = 0.01;
  double period = usual_period;
  if (report.sample_period) {
    period = *report.sample_period;
  } else if (report.graph_total && report.sample_percent) {
    // Both figures are rounded, so they can only show that the period is an unusual one.
    const double estimate = *report.graph_total * *report.sample_percent / 100;
    period = std::abs(estimate / usual_period - 1) > 0.5 ? estimate : usual_period;
  }
  // However fine the samples, a printed figure is no surer than its last digit.
  return {.name = report.unit == "seconds" ? "time" : report.unit,
          .unit = report.unit,
          .kind = MetricKind::sampled,
          .sample_cost = std::max(period, last_digit / 4)};
}

class Builder {
 public:
  explicit Builder(Report& report) {
    profile_.strings = std::move(report.strings);
    profile_.names_exact = false;
    profile_.add_metric(metric_of(report));
    profile_.add_run();
  }

  /// Adds a row or a node. Stretches of one function's lines all go to that function.
  FunctionId add(StringId label, StringId static_file, double self, std::int64_t calls) {
    const auto location = parse_location(profile_.strings.text(label));
    const FunctionId id = location ? function_at(*location, calls != unknown_calls)
                                   : profile_.add_function({.symbol = label, .file = static_file});
    Run& run = profile_.runs.front();
    run.self.front()[id] += self;
    run.calls[id] = add_calls(run.calls[id], calls);
    if (location && self > 0) {
      const auto [place, is_new] = line_at_.try_emplace({id, location->line}, profile_.lines.size());
      if (is_new) {
        profile_.lines.push_back({id, profile_.functions[id].file, location->line, 0});
      }
      profile_.lines[place->second].cost += self;
    }
    return id;
  }

  /// Sorts the arcs by caller in one pass, then adds up those between the same two functions.
  void set_edges(const std::vector<Edge>& arcs, const std::vector<FunctionId>& function_of) {
    std::vector<std::uint32_t> place(profile_.functions.size() + 1);
    for (const Edge& arc : arcs) {
      ++place[function_of[arc.caller] + 1];
    }
    std::partial_sum(place.begin(), place.end(), place.begin());
    auto& edges = profile_.edges;
    edges.resize(arcs.size());
    for (const Edge& arc : arcs) {
      const FunctionId caller = function_of[arc.caller];
      edges[place[caller]++] = {.caller = caller, .callee = function_of[arc.callee], .calls = arc.calls};
    }
    std::ranges::fill(place, nowhere);  // Now the latest edge to each callee.
    std::uint32_t kept = 0;
    for (const Edge arc : edges) {
      std::uint32_t& latest = place[arc.callee];
      if (latest != nowhere && edges[latest].caller == arc.caller) {
        edges[latest].calls = add_calls(edges[latest].calls, arc.calls);
      } else {
        edges[latest = kept++] = arc;
      }
    }
    edges.resize(kept);
  }

  Profile finish() {
    if (!by_line_) {
      profile_.lines.clear();
    }
    return std::move(profile_);
  }

 private:
  FunctionId function_at(const Location& location, bool has_calls) {
    const Function function{.symbol = profile_.strings.intern(location.name),
                            .file = profile_.strings.intern(location.file),
                            .line = location.line};
    FunctionId& id = located_.try_emplace({function.symbol, function.file}, no_function).first->second;
    // Only a function's first line has calls, so without an address two such rows are two functions.
    const bool is_twin = id != no_function && !location.has_address && has_calls &&
                         profile_.runs[0].calls[id] != unknown_calls;
    if (id == no_function || is_twin) {
      id = profile_.add_function(function);
    }
    std::uint32_t& first_line = profile_.functions[id].line;
    by_line_ = by_line_ || location.has_address || first_line != location.line;
    first_line = std::min(first_line, location.line);
    return id;
  }

  Profile profile_;
  boost::unordered_flat_map<std::pair<StringId, StringId>, FunctionId> located_;
  boost::unordered_flat_map<std::pair<FunctionId, std::uint32_t>, std::size_t> line_at_;
  bool by_line_ = false;
};

std::int64_t with_recursion(std::int64_t calls, const Node& node) {
  return node.recursive_calls > 0 ? add_calls(calls, node.recursive_calls) : calls;
}

}  // namespace

Profile build_profile(Report& report, const std::vector<std::uint32_t>& node_of_row) {
  Builder builder(report);
  std::vector<FunctionId> function_of(report.nodes.size(), no_function);
  for (std::size_t i = 0; i < report.rows.size(); ++i) {
    const Row& row = report.rows[i];
    const Node node = node_of_row[i] == nowhere ? Node{} : report.nodes[node_of_row[i]];
    const FunctionId id = builder.add(row.label, node.file, row.self, with_recursion(row.calls, node));
    if (node_of_row[i] != nowhere) {
      function_of[node_of_row[i]] = id;
    }
  }
  for (std::size_t i = 0; i < report.nodes.size(); ++i) {
    if (const Node& node = report.nodes[i]; function_of[i] == no_function) {
      function_of[i] = builder.add(node.label, node.file, node.self, with_recursion(node.calls, node));
    }
  }

  if (!report.entries_run_together) {
    builder.set_edges(report.arcs, function_of);
  }
  return builder.finish();
}

}  // namespace profgate::readers::gprof_text
