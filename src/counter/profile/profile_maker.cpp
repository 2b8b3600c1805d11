#include "profgate/counter/profile_maker.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <tuple>

#include "counter/profile/inclusive.hpp"
#include "counter/profile/places.hpp"
#include "profgate/counter/counter.hpp"
#include "profgate/model/call_recorder.hpp"

namespace profgate::counter {
namespace {

enum CountedMetric : std::size_t {
  instructions_metric,
  allocations_metric,
  allocated_bytes_metric,
  system_calls_metric,
  startup_metric,
  divisions_metric,
  atomics_metric,
  counted_metrics
};

using MetricValues = std::array<double, counted_metrics>;

MetricValues values_of(const Cost& cost) {
  return {static_cast<double>(cost.instructions), static_cast<double>(cost.allocations),
          static_cast<double>(cost.allocated_bytes), static_cast<double>(cost.system_calls)};
}

struct CountedObject {
  ObjectPlaces places;
  InlinedCalls inlined{places.code().sources()};
};

/// Adds up the counts of one run.
class CountTables {
 public:
  CountTables(ObjectCache& cache, std::span<const ImageCounts> images) {
    for (const char* name : {"instructions", "allocations", "allocated_bytes", "system_calls",
                             "startup_instructions", "divisions", "atomic_operations"}) {
      profile_.add_metric({.name = name, .unit = "count"});
    }
    profile_.metrics[allocated_bytes_metric].unit = "bytes";
    profile_.add_run();
    profile_.edge_costs.resize(counted_metrics);
    // Each object's line tables are read once, however many processes ran it.
    for (const ImageCounts& image : images) {
      select_objects(cache, image);
      std::ranges::for_each(image.parts, [&](const Part& part) { note_addresses(part); });
    }
    for (auto& [key, object] : objects_) {
      object.places.look_up();
    }
    for (const ImageCounts& image : images) {
      select_objects(cache, image);
      std::ranges::for_each(image.parts, [&](const Part& part) { add_part(image, part); });
    }
  }

  Profile finish() && {
    for (auto& [key, object] : objects_) {
      add_inlined_calls(object);
      add_units(profile_.units, object.places.code().sources().units());
    }
    name_compiler();
    charged_.resize(profile_.functions.size());
    // Costs that were counted where they happened add up along the call graph; charged ones would count
    // twice.
    add_inclusive_costs(profile_);
    for (const auto metric : {allocations_metric, allocated_bytes_metric, system_calls_metric}) {
      for (FunctionId id = 0; id < charged_.size(); ++id) {
        self(metric, id) = charged_[id][metric];
        profile_.inclusive[metric][id] = std::max(profile_.inclusive[metric][id], self(metric, id));
      }
    }
    estimate_by_instructions(profile_, divisions_metric);
    estimate_by_instructions(profile_, atomics_metric);
    if (!sees_allocations_) {
      remove_metrics(allocations_metric, allocated_bytes_metric + 1);
    }
    std::ranges::sort(profile_.lines, {},
                      [](const LineCost& l) { return std::tuple(l.function, l.file, l.line); });
    return std::move(profile_);
  }

 private:
  void select_objects(ObjectCache& cache, const ImageCounts& image) {
    selected_.clear();
    for (const CodeObject& object : image.objects) {
      auto known = objects_.find({object.path, object.kind});
      if (known == objects_.end()) {
        known = objects_
                    .try_emplace(
                        {object.path, object.kind},
                        CountedObject{ObjectPlaces(cache.find(object), object.path, profile_, function_ids_)})
                    .first;
      }
      selected_.push_back(&known->second);
    }
  }

  void note_addresses(const Part& part) {
    if (part.kind == Part::Kind::startup) {
      return;
    }
    const auto note = [&](const Location& at) { selected_.at(at.object)->places.note(at.address); };
    for (const Executed& executed : part.executed) {
      for (const std::uint8_t offset : std::span(executed.offsets).first(executed.instructions)) {
        note({executed.at.object, executed.at.address + offset});
      }
    }
    std::ranges::for_each(part.calls, note, &Call::site);
    std::ranges::for_each(part.calls, note, &Call::target);
  }

  void remove_metrics(std::ptrdiff_t first, std::ptrdiff_t end) {
    profile_.metrics.erase(profile_.metrics.begin() + first, profile_.metrics.begin() + end);
    for (auto* table : {&profile_.runs[0].self, &profile_.inclusive, &profile_.edge_costs}) {
      table->erase(table->begin() + first, table->begin() + end);
    }
  }

  double& self(CountedMetric metric, FunctionId id) { return profile_.runs[0].self[metric][id]; }

  /// One that stands for code which has no function of its own.
  FunctionId stand_in(std::string_view name, std::string_view object = "") {
    const Function function{.symbol = profile_.strings.intern(name),
                            .object = profile_.strings.intern(object)};
    const auto [entry, is_new] = function_ids_.try_emplace({function.symbol, function.file, function.object});
    return is_new ? entry->second = profile_.add_function(function) : entry->second;
  }

  /// Code with debug information is the user's own, rather than a wrapper's.
  void name_compiler() {
    for (const BuildUnit& unit : profile_.units) {
      profile_.compiler = profile_.compiler.empty() ? unit.compiler : profile_.compiler;
    }
    for (const auto& [key, object] : objects_) {
      if (profile_.compiler.empty() && !is_in_system_folder(key.first)) {
        profile_.compiler = object.places.code().compiler();
      }
    }
  }

  void add_part(const ImageCounts& image, const Part& part) {
    sees_allocations_ = sees_allocations_ || image.sees_allocations;
    if (part.kind == Part::Kind::startup) {
      const auto loader = std::ranges::find(image.objects, CodeObject::Kind::loader, &CodeObject::kind);
      const FunctionId id = stand_in("[dynamic loader]", loader == image.objects.end() ? "" : loader->path);
      self(startup_metric, id) += static_cast<double>(part.total.instructions);
      return;
    }
    std::ranges::for_each(part.executed, [&](const Executed& executed) { add_executed(executed); });
    MetricValues unclaimed = values_of(part.total);
    unclaimed[instructions_metric] = 0;
    for (const Call& call : part.calls) {
      add_call(call);
      std::ranges::transform(unclaimed, values_of(call.charged), unclaimed.begin(), std::minus());
    }
    // What libraries do on their own, as in their constructors and at a thread's start and end.
    if (unclaimed != MetricValues{}) {
      charge(stand_in("[system libraries]"), unclaimed);
    }
  }

  void charge(FunctionId id, const MetricValues& values) {
    charged_.resize(profile_.functions.size());
    std::ranges::transform(charged_[id], values, charged_[id].begin(), std::plus());
  }

  void add_executed(const Executed& executed) {
    using Kind = Executed::Kind;
    CountedObject& object = *selected_[executed.at.object];
    const std::uint64_t start = executed.at.address;
    const auto count = static_cast<double>(executed.count);
    const auto offsets = std::span(executed.offsets).first(executed.instructions);
    if (executed.kind == Kind::division || executed.kind == Kind::atomic) {
      self(executed.kind == Kind::division ? divisions_metric : atomics_metric,
           object.places.asker_at(start)) += count;
    } else if (executed.kind == Kind::system_call) {
      self(system_calls_metric, object.places.line_at(start).function) += count;
      MetricValues costs{};
      costs[system_calls_metric] = count;
      object.inlined.add_costs(object.places.frame_at(start), costs);
    } else if (ObjectCode& code = object.places.code();
               !code.has_sources() && start + offsets.back() < code.place(start).end) {
      self(instructions_metric, object.places.holder_of(start)) += count * executed.instructions;
    } else {
      for (const std::uint8_t offset : offsets) {
        add_instruction(object, start + offset, count);
        object.inlined.add_executions(start + offset, executed.kind == Kind::stub ? 0 : count);
      }
    }
  }

  void add_instruction(CountedObject& object, std::uint64_t address, double count) {
    const ProfileLine place = object.places.line_at(address);
    self(instructions_metric, place.function) += count;
    object.inlined.add_costs(object.places.frame_at(address), MetricValues{count});
    if (place.line != 0) {
      const auto [entry, is_new] =
          line_ids_.try_emplace({place.function, place.file, place.line}, profile_.lines.size());
      if (is_new) {
        profile_.lines.push_back({place.function, place.file, place.line, 0});
      }
      profile_.lines[entry->second].cost += count;
    }
  }

  void add_call(const Call& call) {
    auto& [places, inlined] = *selected_[call.site.object];
    ObjectPlaces& target_places = selected_[call.target.object]->places;
    const FunctionId target = target_places.holder_of(call.target.address);
    charge(places.asker_at(call.site.address), values_of(call.charged));
    if (target_places.code().place(call.target.address).is_cold &&
        target == places.holder_of(call.site.address)) {
      return;
    }
    const auto count = static_cast<std::int64_t>(call.count);
    const MetricValues costs = values_of(call.inclusive);
    add_edge(places.line_at(call.site.address), target, count, costs).calls += count;
    profile_.runs[0].calls[target] = add_calls(profile_.runs[0].calls[target], count);
    inlined.add_costs(places.frame_at(call.site.address), costs);
  }

  void add_inlined_calls(CountedObject& object) {
    std::move(object.inlined).visit([&](FrameId frame, std::int64_t entries, std::span<const double> costs) {
      add_edge(object.places.call_of(frame), object.places.function_of(frame), entries, costs).inlined +=
          entries;
    });
  }

  Edge& add_edge(const ProfileLine& site, FunctionId target, std::int64_t count,
                 std::span<const double> costs) {
    // The cost of a call to itself is already among the function's own.
    return calls_.add({site.function, target, site.file, site.line, count, 0},
                      target == site.function ? std::span<const double>() : costs);
  }

  Profile profile_{.tool = "count", .format = "count"};
  bool sees_allocations_ = false;
  std::vector<MetricValues> charged_;  ///< [function]
  std::map<std::pair<std::string, CodeObject::Kind>, CountedObject> objects_;
  std::vector<CountedObject*> selected_;  ///< By the current image's numbers.
  ObjectPlaces::FunctionIds function_ids_;
  boost::unordered_flat_map<std::tuple<FunctionId, StringId, std::uint32_t>, std::size_t> line_ids_;
  CallRecorder calls_{profile_};
};

}  // namespace

ProfileMaker::ProfileMaker() : objects_(std::make_unique<ObjectCache>()) {}
ProfileMaker::ProfileMaker(ProfileMaker&& other) noexcept = default;
ProfileMaker& ProfileMaker::operator=(ProfileMaker&& other) noexcept = default;
ProfileMaker::~ProfileMaker() = default;

Profile ProfileMaker::make(std::span<const ImageCounts> images) {
  return CountTables(*objects_, images).finish();
}

}  // namespace profgate::counter
