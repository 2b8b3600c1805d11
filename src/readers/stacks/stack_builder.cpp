#include "readers/stacks/stack_builder.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "readers/line_costs.hpp"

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

std::string name_after_object(std::string_view object) {
  return object.starts_with('[') ? std::string(object)
                                 : fmt::format("[{}]", object.empty() ? "unknown" : base_name(object));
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
  std::vector<FunctionId> by_symbol;  ///< [string]: the first function with that symbol.
  boost::unordered_flat_map<std::tuple<StringId, StringId, StringId>, FunctionId> namesakes;  ///< The others.
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> nodes;
  std::set<std::pair<FunctionId, FunctionId>> inlined;
  /// Weights by counter, caller, callee, file and line.
  std::map<std::tuple<std::size_t, FunctionId, FunctionId, StringId, std::uint32_t>, double> sites;
};

StackBuilder::StackBuilder(std::string_view file) : file_(file), indexes_(std::make_unique<Indexes>()) {}
StackBuilder::StackBuilder(StackBuilder&& other) noexcept = default;
StackBuilder& StackBuilder::operator=(StackBuilder&& other) noexcept = default;
StackBuilder::~StackBuilder() = default;

void StackBuilder::reserve(std::size_t functions) {
  profile_.strings.reserve(functions);
  profile_.functions.reserve(functions);
  profile_.stacks.reserve(functions);
  latest_links_.reserve(functions);
}

FunctionId StackBuilder::function(std::string_view symbol, std::string_view object, std::string_view file,
                                  std::uint32_t line) {
  StringPool& strings = profile_.strings;
  const StringId name = strings.intern(symbol);
  auto& by_symbol = indexes_->by_symbol;
  by_symbol.resize(strings.size(), no_function);
  FunctionId* id = &by_symbol[static_cast<std::size_t>(name)];
  if (*id != no_function && (profile_.object(*id) != object || profile_.file(*id) != file)) {
    const auto key = std::tuple(name, strings.intern(object), strings.intern(file));
    id = &indexes_->namesakes.try_emplace(key, no_function).first->second;
  }
  if (*id == no_function) {
    *id = profile_.add_function({.symbol = symbol.empty() ? strings.intern(name_after_object(object)) : name,
                                 .file = strings.intern(file),
                                 .object = strings.intern(object),
                                 .line = line});
    latest_links_.emplace_back();
  }
  return *id;
}

std::uint32_t StackBuilder::push_anew(std::uint32_t parent, FunctionId function) {
  const auto key = [&](std::uint32_t above) { return std::uint64_t{above} << 32U | function; };
  const auto next = static_cast<std::uint32_t>(profile_.stacks.size());
  StackLink& latest = latest_links_[function];
  if (latest.node == StackNode::root) {
    latest = {parent, next};
  } else {
    indexes_->nodes.try_emplace(key(latest.parent), latest.node);
    latest = {parent, indexes_->nodes.try_emplace(key(parent), next).first->second};
  }
  if (latest.node == next) {
    profile_.stacks.push_back({parent, function});
    check_size();
  }
  return latest.node;
}

std::size_t StackBuilder::add_counter(std::string name, std::string unit, double weights_per_unit) {
  counters_.push_back(
      {.metric = {.name = std::move(name), .unit = std::move(unit), .kind = MetricKind::sampled},
       .weights_per_unit = weights_per_unit});
  check_size();
  return counters_.size() - 1;
}

std::size_t StackBuilder::add_sum(std::string name, std::size_t first, std::size_t second) {
  const std::size_t index =
      add_counter(std::move(name), counters_[first].metric.unit, counters_[first].weights_per_unit);
  Counter& whole = counters_[index];
  whole.node_weights.resize(profile_.stacks.size());
  for (const std::size_t part : {first, second}) {
    const Counter& counter = counters_[part];
    std::ranges::transform(counter.node_weights, whole.node_weights, whole.node_weights.begin(),
                           std::plus<>());
    whole.samples += counter.samples;
    whole.weight_sum += counter.weight_sum;
    whole.square_sum += counter.square_sum;
  }
  for (std::size_t i = 0, count = lines_.size(); i < count; ++i) {
    if (lines_[i].first == first || lines_[i].first == second) {
      lines_.emplace_back(index, lines_[i].second);
    }
  }
  return index;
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
  sums.samples += weight > 0 ? std::max(samples, 1.0) : 0;
  sums.weight_sum += weight;
  sums.square_sum += weight * weight / std::max(samples, 1.0);
  if (leaf.line != 0 && weight > 0 && !leaf.file.empty()) {
    lines_.emplace_back(counter, LineCost{profile_.stacks[stack].function, profile_.strings.intern(leaf.file),
                                          leaf.line, weight});
  }
}

void StackBuilder::add_call(const Edge& call, std::size_t counter, double weight, const LeafLine& site) {
  if (call.inlined > 0) {
    indexes_->inlined.emplace(call.caller, call.callee);
  }
  if (site.line != 0) {
    indexes_->sites[{counter, call.caller, call.callee, profile_.strings.intern(site.file), site.line}] +=
        weight;
  }
}

void StackBuilder::finish_calls(std::size_t counter) {
  for (Edge& edge : std::span(profile_.edges).first(indexes_->inlined.empty() ? 0 : profile_.edges.size())) {
    edge.inlined = indexes_->inlined.contains({edge.caller, edge.callee}) ? 1 : 0;
  }
  for (const auto& [place, weight] : indexes_->sites) {
    if (const auto [own_counter, caller, callee, file, line] = place; own_counter == counter) {
      profile_.call_sites.push_back(
          {caller, callee, file, line, 0, weight / counters_[counter].weights_per_unit});
    }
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
  for (const auto& [counter, line] : lines_) {
    if (counter == order.front()) {
      profile_.lines.push_back(line);
    }
  }
  merge_equal_lines(profile_.lines);
  for (LineCost& line : profile_.lines) {
    line.cost /= counters_[order.front()].weights_per_unit;
  }
  indexes_->nodes = {};
  // Whole weights add up exactly, so they are scaled last.
  derive_from_stacks(profile_);
  finish_calls(order.front());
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
  std::vector<StackBuilder> builders = parse_each(request.files, parse);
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
