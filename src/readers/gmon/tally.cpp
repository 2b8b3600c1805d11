#include "readers/gmon/tally.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
#include "readers/gmon/call_sites.hpp"

namespace profgate::readers::gmon {
namespace {

void note_metric(Tally& tally, const Records& records) {
  const Histogram& histogram = records.histograms.front();
  const std::string unit = histogram.unit.empty() ? "seconds" : printable(histogram.unit);
  if (!tally.metric.unit.empty() && unit != tally.metric.unit) {
    throw Error({.file = records.file},
                fmt::format("it counts {}, but earlier files count {}", unit, tally.metric.unit),
                "record every run in the same way");
  }
  tally.metric = {.name = unit == "seconds" ? "time" : unit,
                  .unit = unit,
                  .kind = MetricKind::sampled,
                  .sample_cost = std::max(tally.metric.sample_cost, 1.0 / histogram.rate)};
}

/// A bin that two functions share is split by their bytes in it. Padding never runs, and gets nothing.
void charge_samples(Tally& tally, const Histogram& histogram, const FunctionTable& functions,
                    std::span<Tally::Row> rows) {
  constexpr std::uint64_t longest_padding = 16;
  for (const Bin& bin : histogram.bins) {
    const std::uint64_t start = histogram.bin_start(bin.index);
    const std::uint64_t end = histogram.bin_start(bin.index + 1);
    const auto bytes_in = [&](std::uint32_t f) {
      return static_cast<double>(std::min(end, functions[f].end) - std::max(start, functions[f].address));
    };
    std::uint32_t first = functions.first_after(start);
    if (first + 1 < functions.size() && functions[first + 1].address < end && !functions[first].has_size &&
        functions[first].end - start < longest_padding) {
      ++first;
    }
    std::uint32_t last = first;
    double code_bytes = 0;
    for (; start < end && last < functions.size() && functions[last].address < end; ++last) {
      code_bytes += bytes_in(last);
    }
    tally.samples += bin.samples;
    tally.homeless_samples += first == last ? bin.samples : 0;
    for (std::uint32_t f = first; f < last; ++f) {
      const double cost = bin.samples * (bytes_in(f) / code_bytes) / histogram.rate;
      rows[f].cost += cost;
      // The last byte's line is sure to have an instruction in the bin; the first byte's is not.
      tally.spots[std::min(end, functions[f].end) - 1] += cost;
    }
  }
}

/// Sorts the edges from `first_new` on in among the others, and leaves one for each caller and callee.
void merge_edges(std::vector<Edge>& edges, std::size_t first_new) {
  const auto ends = [](const Edge& edge) { return std::uint64_t{edge.caller} << 32U | edge.callee; };
  const auto middle = edges.begin() + static_cast<std::ptrdiff_t>(first_new);
  std::ranges::sort(middle, edges.end(), {}, ends);
  if (first_new > 0) {
    std::vector<Edge> merged(edges.size());
    std::ranges::merge(edges.begin(), middle, middle, edges.end(), merged.begin(), {}, ends, ends);
    edges = std::move(merged);
  }
  std::size_t kept = 0;
  for (const Edge& edge : edges) {
    if (kept > 0 && ends(edges[kept - 1]) == ends(edge)) {
      edges[kept - 1].calls = add_calls(edges[kept - 1].calls, edge.calls);
    } else {
      edges[kept++] = edge;
    }
  }
  edges.resize(kept);
}

void charge_calls(Tally& tally, const Records& records, const Executable& executable,
                  std::span<Tally::Row> rows) {
  const CallerFinder callers(records, executable);
  const std::size_t first_new = tally.edges.size();
  tally.edges.reserve(first_new + records.arcs.size());
  for (const Arc& arc : records.arcs) {
    const auto calls = static_cast<std::int64_t>(std::min<std::uint64_t>(arc.count, INT64_MAX));
    const auto callee = executable.functions.holding(arc.self);
    if (!callee) {
      tally.library_calls = add_calls(tally.library_calls, calls);
      continue;
    }
    rows[*callee].calls = add_calls(rows[*callee].calls, calls);
    if (const auto caller = callers.caller(arc, *callee)) {
      tally.edges.push_back({*caller, *callee, calls});
    }
  }
  merge_edges(tally.edges, first_new);
}

}  // namespace

void add_run(Tally& tally, const Records& records, const Executable& executable) {
  tally.runs.emplace_back();
  add_process(tally, records, executable);
}

void add_process(Tally& tally, const Records& records, const Executable& executable) {
  note_metric(tally, records);
  std::vector<Tally::Row> rows(executable.functions.size());
  for (std::uint32_t f = 0; f < rows.size(); ++f) {
    rows[f] = {.function = f, .calls = unknown_calls, .cost = 0};
  }
  for (const Tally::Row& earlier : tally.runs.back()) {
    rows[earlier.function] = earlier;
  }
  for (const Histogram& histogram : records.histograms) {
    charge_samples(tally, histogram, executable.functions, rows);
  }
  charge_calls(tally, records, executable, rows);
  std::erase_if(rows, [](const Tally::Row& row) { return row.calls == unknown_calls && row.cost == 0; });
  rows.shrink_to_fit();
  tally.runs.back() = std::move(rows);
}

}  // namespace profgate::readers::gmon
