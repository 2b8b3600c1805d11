#include "readers/stacks/stack_builder.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"

namespace profgate::readers::stacks {
namespace {

constexpr std::size_t most_stack_cells = 30'000'000;
constexpr std::size_t most_counters = 1000;

std::optional<std::size_t> find_counter(StackBuilder& builder, std::string_view name) {
  const auto counters = builder.counters();
  const auto found =
      std::ranges::find(counters, name, [](const Counter& c) { return std::string_view(c.metric.name); });
  return found == counters.end() ? std::nullopt : std::optional<std::size_t>(found - counters.begin());
}

/// The main counter first.
std::vector<std::string> counter_names(StackBuilder& builder) {
  std::vector<std::string> names;
  for (const Counter& counter : builder.counters()) {
    names.insert(names.size() == builder.main() ? names.begin() : names.end(), counter.metric.name);
  }
  return names;
}

}  // namespace

struct StackBuilder::Indexes {
  using FunctionKey = std::tuple<std::string_view, std::string_view, std::string_view>;
  struct FunctionHash {
    std::size_t operator()(const FunctionKey& key) const {
      const std::hash<std::string_view> hash;
      return hash(std::get<0>(key)) + 3 * hash(std::get<1>(key)) + 5 * hash(std::get<2>(key));
    }
  };

  boost::unordered_flat_map<FunctionKey, FunctionId, FunctionHash> functions;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> nodes;
  std::map<std::tuple<std::size_t, FunctionId, StringId, std::uint32_t>, double> lines;
};

StackBuilder::StackBuilder(std::string_view file) : file_(file), indexes_(std::make_unique<Indexes>()) {}
StackBuilder::StackBuilder(StackBuilder&& other) noexcept = default;
StackBuilder& StackBuilder::operator=(StackBuilder&& other) noexcept = default;
StackBuilder::~StackBuilder() = default;

FunctionId StackBuilder::function(std::string_view symbol, std::string_view object, std::string_view file,
                                  std::uint32_t line) {
  if (const auto known = indexes_->functions.find(std::tuple(symbol, object, file));
      known != indexes_->functions.end()) {
    return known->second;
  }
  StringPool& strings = profile_.strings;
  Function added{.symbol = strings.intern(symbol),
                 .file = strings.intern(file),
                 .object = strings.intern(object),
                 .line = line};
  const auto key =
      std::tuple(strings.text(added.symbol), strings.text(added.object), strings.text(added.file));
  if (symbol.empty()) {
    added.symbol = strings.intern(object.starts_with('[')
                                      ? std::string(object)
                                      : fmt::format("[{}]", object.empty() ? "unknown" : base_name(object)));
  }
  return indexes_->functions[key] = profile_.add_function(added);
}

std::uint32_t StackBuilder::push(std::uint32_t parent, FunctionId function) {
  const auto [entry, is_new] = indexes_->nodes.try_emplace(
      std::uint64_t{parent} << 32U | function, static_cast<std::uint32_t>(profile_.stacks.size()));
  if (is_new) {
    profile_.stacks.push_back({parent, function});
    check_size();
  }
  return entry->second;
}

std::size_t StackBuilder::add_counter(std::string name, std::string unit, double weights_per_unit) {
  counters_.push_back(
      {.metric = {.name = std::move(name), .unit = std::move(unit), .kind = MetricKind::sampled},
       .weights_per_unit = weights_per_unit});
  check_size();
  return counters_.size() - 1;
}

void StackBuilder::check_size() const {
  if (counters_.size() > most_counters ||
      (profile_.stacks.size() + profile_.functions.size()) * counters_.size() > most_stack_cells) {
    throw Error({.file = file_},
                fmt::format("too large: the limits are {} events, and {} distinct frames times events",
                            format_count(most_counters), format_count(most_stack_cells)),
                "record fewer events, or for a shorter time");
  }
}

void StackBuilder::add(std::uint32_t stack, std::size_t counter, double weight, double samples,
                       const LeafLine& leaf) {
  Counter& sums = counters_[counter];
  if (stack >= sums.node_weights.size()) {
    sums.node_weights.resize(std::size_t{stack} + 1);
  }
  sums.node_weights[stack] += weight;
  sums.weight_sum += weight;
  sums.square_sum += weight * weight / std::max(samples, 1.0);
  add_line(profile_.stacks[stack].function, counter, weight, leaf);
}

void StackBuilder::add_line(FunctionId function, std::size_t counter, double weight, const LeafLine& leaf) {
  if (leaf.line != 0 && weight > 0 && !leaf.file.empty()) {
    indexes_->lines[{counter, function, profile_.strings.intern(leaf.file), leaf.line}] += weight;
  }
}

void StackBuilder::set_first_line(FunctionId function, const LeafLine& first) {
  profile_.functions[function].file = profile_.strings.intern(first.file);
  profile_.functions[function].line = first.line;
}

Profile StackBuilder::finish(std::span<const std::size_t> order) && {
  for (const std::size_t index : order) {
    Counter& counter = counters_[index];
    if (counter.metric.sample_cost == 0) {
      counter.metric.sample_cost =
          (counter.weight_sum > 0 ? counter.square_sum / counter.weight_sum : 1) / counter.weights_per_unit;
    }
    profile_.metrics.push_back(counter.metric);
    profile_.stack_costs.emplace_back(std::move(counter.node_weights)).resize(profile_.stacks.size());
  }
  for (const auto& [place, weight] : indexes_->lines) {
    if (const auto [counter, function, file, line] = place; counter == order.front()) {
      profile_.lines.push_back({function, file, line, weight / counters_[counter].weights_per_unit});
    }
  }
  indexes_.reset();
  // Whole weights add up exactly, so they are scaled last.
  derive_from_stacks(profile_);
  for (auto* table :
       {&profile_.stack_costs, &profile_.runs.front().self, &profile_.inclusive, &profile_.edge_costs}) {
    for (std::size_t metric = 0; metric < order.size(); ++metric) {
      for (double& cost : (*table)[metric]) {
        cost /= counters_[order[metric]].weights_per_unit;
      }
    }
  }
  return std::move(profile_);
}

Profile read_stack_files(const ReadRequest& request, const std::function<StackBuilder(const Input&)>& parse) {
  std::vector<StackBuilder> builders(request.files.size());
  parallel_for(builders.size(), [&](std::size_t i) {
    builders[i] = parse(request.files[i]);
    request.files[i].release(request.files[i].content());
  });
  // Which event fires first, and whether a rare one fires at all, changes from run to run.
  auto shared = counter_names(builders.front());
  std::erase_if(shared, [&](const std::string& name) {
    return !std::ranges::all_of(
        builders, [&](StackBuilder& builder) { return find_counter(builder, name).has_value(); });
  });
  return read_each(request, [&](const Input& file) {
    StackBuilder& builder = builders[static_cast<std::size_t>(&file - request.files.data())];
    std::vector<std::size_t> order;
    for (const std::string& name : shared.empty() ? counter_names(builder) : shared) {
      order.push_back(*find_counter(builder, name));
    }
    if (order.size() < builder.counters().size()) {
      builder.warn("Events that only some of the runs recorded are left out.");
    }
    return std::move(builder).finish(order);
  });
}

}  // namespace profgate::readers::stacks
