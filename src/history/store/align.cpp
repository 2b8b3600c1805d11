#include "history/store/align.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

#include "profgate/model/combine.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {

void align_functions(Profile& profile, const SummaryTable& base) {
  const std::size_t count = profile.functions.size();
  boost::unordered_flat_map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  for (std::size_t row = 0; row < std::min(count, base.symbols.size()); ++row) {
    places.try_emplace({base.symbols[row], base.files[row]}, row);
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
  profile = std::move(aligned);
}

}  // namespace profgate::history
