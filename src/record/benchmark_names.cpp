#include "record/benchmark_names.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "profgate/util/text.hpp"

namespace profgate::record {

std::vector<NamedBenchmark> name_benchmarks(std::span<const std::vector<harness::Benchmark>> sides) {
  std::set<std::string_view> repeated;
  for (const auto& side : sides) {
    std::set<std::string_view> seen;
    for (const harness::Benchmark& benchmark : side) {
      if (!seen.insert(benchmark.name).second) {
        repeated.insert(benchmark.name);
      }
    }
  }
  std::vector<NamedBenchmark> named;
  std::map<std::string, std::size_t> indexes;
  for (std::size_t side = sides.size(); side-- > 0;) {
    std::map<std::string, std::size_t> uses;
    std::set<std::string> taken;
    for (std::size_t place = 0; place < sides[side].size(); ++place) {
      const harness::Benchmark& benchmark = sides[side][place];
      const bool needs_group =
          !benchmark.group.empty() && (benchmark.name.empty() || repeated.contains(benchmark.name));
      const std::string plain =
          printable(needs_group ? benchmark.group + "/" + benchmark.name : benchmark.name);
      std::string name = plain;
      for (std::size_t& count = uses[plain]; !taken.insert(name).second;) {
        name = fmt::format("{} #{}", plain, ++count + 1);
      }
      const auto [index, is_new] = indexes.try_emplace(name, named.size());
      if (is_new) {
        named.push_back({name, std::vector<std::optional<std::size_t>>(sides.size())});
      }
      named[index->second].places[side] = place;
    }
  }
  return named;
}

}  // namespace profgate::record
