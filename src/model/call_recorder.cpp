#include "profgate/model/call_recorder.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <tuple>

namespace profgate {

struct CallRecorder::Rows {
  boost::unordered_flat_map<std::pair<FunctionId, FunctionId>, std::size_t> edges;
  /// By edge, file and line.
  boost::unordered_flat_map<std::tuple<std::size_t, StringId, std::uint32_t>, std::size_t> sites;
};

CallRecorder::CallRecorder(Profile& profile) : profile_(profile), rows_(std::make_unique<Rows>()) {}
CallRecorder::~CallRecorder() = default;

Edge& CallRecorder::add(const CallSite& site, std::span<const double> costs) {
  const auto [entry, is_new] = rows_->edges.try_emplace({site.caller, site.callee}, profile_.edges.size());
  const std::size_t edge = entry->second;
  if (is_new) {
    profile_.edges.push_back({site.caller, site.callee, 0});
    for (Column& column : profile_.edge_costs) {
      column.push_back(0);
    }
  }
  for (std::size_t metric = 0; metric < costs.size(); ++metric) {
    profile_.edge_costs[metric][edge] += costs[metric];
  }
  if (site.line != 0 && !costs.empty()) {
    const auto [place, is_first] =
        rows_->sites.try_emplace({edge, site.file, site.line}, profile_.call_sites.size());
    if (is_first) {
      profile_.call_sites.push_back({site.caller, site.callee, site.file, site.line, 0, 0});
    }
    CallSite& own = profile_.call_sites[place->second];
    own.calls = add_calls(own.calls, site.calls);
    own.cost += costs.front();
  }
  return profile_.edges[edge];
}

}  // namespace profgate
