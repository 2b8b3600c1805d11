#include "readers/stacks/perf_sources.hpp"

#include <algorithm>
#include <vector>

#include "profgate/symbols/executable.hpp"
#include "profgate/symbols/source_lines.hpp"

namespace profgate::readers::stacks {
namespace {

/// A function's entry, or the samples at one address.
struct SampledSpot {
  LineQuery query;
  FunctionId function;
  std::size_t counter = 0;
  double weight = 0;
};

/// Null for a name that several static functions share, as perf does not say which it means.
std::map<std::string_view, const CodeSymbol*> symbols_by_name(const Executable& executable) {
  std::map<std::string_view, const CodeSymbol*> symbols;
  for (const CodeSymbol& symbol : executable.functions.all()) {
    const auto [entry, is_first] = symbols.try_emplace(symbol.name);
    entry->second = is_first ? &symbol : nullptr;
  }
  for (const auto& [function, name] : executable.functions.aliases()) {
    symbols.try_emplace(name, &executable.functions[function]);
  }
  return symbols;
}

}  // namespace

void PerfSources::add_function(FunctionId function, std::string_view object, std::string_view symbol) {
  objects_[object].emplace(symbol, function);
}

void PerfSources::add_sample(FunctionId function, std::uint64_t offset, std::size_t counter, double weight) {
  weights_[function][{offset, counter}] += weight;
}

void PerfSources::add_lines_to(StackBuilder& builder) const {
  for (const auto& [object, functions] : objects_) {
    const bool is_system = object.starts_with("/usr/lib") || object.starts_with("/lib");
    if (const std::string path(object); !is_system && looks_executable(path)) {
      add_lines_of(path, functions, builder);
    }
  }
}

void PerfSources::add_lines_of(const std::string& object, const Functions& functions,
                               StackBuilder& builder) const {
  const Executable executable = read_executable(object);
  auto symbols = symbols_by_name(executable);
  std::vector<SampledSpot> spots;
  for (const auto& [name, function] : functions) {
    const CodeSymbol* code = symbols[name];
    if (code == nullptr) {
      continue;
    }
    spots.push_back({{.address = code->address, .is_entry = true}, function});
    if (const auto sampled = weights_.find(function); sampled != weights_.end()) {
      for (const auto& [place, weight] : sampled->second) {
        spots.push_back({{.address = code->address + place.first}, function, place.second, weight});
      }
    }
  }
  std::ranges::stable_sort(spots, {}, [](const SampledSpot& spot) { return spot.query.address; });
  std::vector<LineQuery> queries(spots.size());
  std::ranges::transform(spots, queries.begin(), &SampledSpot::query);
  find_source_lines(executable, queries, [&](std::size_t index, std::string_view file, std::uint32_t line) {
    const SampledSpot& spot = spots[index];
    if (spot.query.is_entry) {
      builder.set_first_line(spot.function, {file, line});
    } else {
      builder.add_line(spot.function, spot.counter, spot.weight, {file, line});
    }
  });
}

}  // namespace profgate::readers::stacks
