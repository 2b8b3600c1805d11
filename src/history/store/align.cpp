#include "history/store/align.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <numeric>

#include "profgate/model/combine.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

void sort_edges(Profile& profile) {
  std::vector<std::size_t> order(profile.edges.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](std::size_t i) { return std::pair(profile.edges[i].caller, profile.edges[i].callee); });
  const auto arrange = [&](auto& rows) {
    const auto old = rows;
    std::ranges::transform(order, rows.begin(), [&](std::size_t i) { return old[i]; });
  };
  arrange(profile.edges);
  std::ranges::for_each(profile.edge_costs, arrange);
}

}  // namespace

void align_functions(Profile& profile, const Profile& base) {
  const std::size_t count = profile.functions.size();
  boost::unordered_flat_map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  for (FunctionId id = 0; id < std::min(count, base.functions.size()); ++id) {
    places.try_emplace({base.symbol(id), base_name(base.file(id))}, id);
  }
  std::vector<FunctionId> order(count, no_function);
  std::vector<FunctionId> unplaced;
  for (FunctionId id = 0; id < count; ++id) {
    const auto place = places.find({profile.symbol(id), base_name(profile.file(id))});
    if (place != places.end() && order[place->second] == no_function) {
      order[place->second] = id;
    } else {
      unplaced.push_back(id);
    }
  }
  Profile aligned{.tool = profile.tool,
                  .format = profile.format,
                  .metrics = profile.metrics,
                  .iterations = profile.iterations,
                  .compiler = profile.compiler};
  std::size_t next = 0;
  for (const FunctionId id : order) {
    aligned.add_function(profile, id == no_function ? unplaced[next++] : id);
  }
  add_runs(aligned, std::move(profile));
  sort_edges(aligned);
  profile = std::move(aligned);
}

}  // namespace profgate::history
