#include "profgate/counter/profile_maker.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <tuple>

#include "counter/profile/inclusive.hpp"
#include "counter/profile/object_code.hpp"

namespace profgate::counter {
namespace {

enum CountedMetric : std::size_t {
  instructions_metric,
  allocations_metric,
  allocated_bytes_metric,
  system_calls_metric,
  startup_metric,
  counted_metrics
};

using MetricValues = std::array<double, counted_metrics>;

MetricValues values_of(const Cost& cost) {
  return {static_cast<double>(cost.instructions), static_cast<double>(cost.allocations),
          static_cast<double>(cost.allocated_bytes), static_cast<double>(cost.system_calls)};
}

/// Translates one object's functions and files into the profile's.
struct ObjectInProfile {
  std::shared_ptr<ObjectCode> code;
  StringId path{};
  std::vector<std::uint64_t> addresses;  ///< All that the run needs looked up.
  std::vector<FunctionId> functions;
  std::vector<StringId> strings;
};

struct ProfilePlace {
  FunctionId function;
  StringId file;
  std::uint32_t line;
  bool is_cold;
};

/// Adds up the counts of one run.
class CountTables {
 public:
  CountTables(ObjectCache& cache, std::span<const ImageCounts> images) {
    for (const char* name :
         {"instructions", "allocations", "allocated_bytes", "system_calls", "startup_instructions"}) {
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
      std::ranges::sort(object.addresses);
      object.code->look_up(object.addresses);
      object.functions.resize(object.code->functions().size(), no_function);
      object.strings.resize(object.code->strings().size());
    }
    for (const ImageCounts& image : images) {
      select_objects(cache, image);
      std::ranges::for_each(image.parts, [&](const Part& part) { add_part(image, part); });
    }
  }

  Profile finish() && {
    // Costs that were counted where they happened add up along the call graph; charged ones would count
    // twice.
    add_inclusive_costs(profile_);
    for (const auto metric : {allocations_metric, allocated_bytes_metric, system_calls_metric}) {
      for (FunctionId id = 0; id < charged_.size(); ++id) {
        self(metric, id) = charged_[id][metric];
        profile_.inclusive[metric][id] = std::max(profile_.inclusive[metric][id], self(metric, id));
      }
    }
    std::ranges::sort(profile_.lines, {},
                      [](const LineCost& l) { return std::tuple(l.function, l.file, l.line); });
    if (hottest_.code) {
      profile_.compiler = hottest_.code->compiler_at(hottest_.address);
    }
    return std::move(profile_);
  }

 private:
  void select_objects(ObjectCache& cache, const ImageCounts& image) {
    selected_.clear();
    for (const CodeObject& object : image.objects) {
      ObjectInProfile& known = objects_[{object.path, object.kind}];
      if (!known.code) {
        known = {.code = cache.find(object), .path = profile_.strings.intern(object.path)};
      }
      selected_.push_back(&known);
    }
  }

  void note_addresses(const Part& part) {
    if (part.kind == Part::Kind::startup) {
      return;
    }
    const auto note = [&](const Location& at) { selected_.at(at.object)->addresses.push_back(at.address); };
    std::ranges::for_each(part.executed, note, &Executed::at);
    std::ranges::for_each(part.calls, note, &Call::site);
    std::ranges::for_each(part.calls, note, &Call::target);
  }

  double& self(CountedMetric metric, FunctionId id) { return profile_.runs[0].self[metric][id]; }

  FunctionId find_function(const Function& function) {
    const auto [entry, is_new] = function_ids_.try_emplace({function.symbol, function.file, function.object});
    if (is_new) {
      entry->second = profile_.add_function(function);
      charged_.emplace_back();
    }
    return entry->second;
  }

  ProfilePlace place_of(const Location& at) {
    ObjectInProfile& object = *selected_[at.object];
    const auto own = [&](StringId id) {
      StringId& known = object.strings[static_cast<std::size_t>(id)];
      if (known == StringId::empty && id != StringId::empty) {
        known = profile_.strings.intern(object.code->strings().text(id));
      }
      return known;
    };
    const CodePlace& place = object.code->place(at.address);
    FunctionId& id = object.functions[place.function];
    if (id == no_function) {
      const SourceFunction& function = object.code->functions()[place.function];
      id = find_function({own(function.symbol), own(function.start.file), object.path, function.start.line});
      for (const StringId alias : function.aliases) {
        profile_.aliases.push_back({id, own(alias)});
      }
    }
    return {id, own(place.source.file), place.source.line, place.is_cold};
  }

  void add_part(const ImageCounts& image, const Part& part) {
    if (part.kind == Part::Kind::startup) {
      const auto loader = std::ranges::find(image.objects, CodeObject::Kind::loader, &CodeObject::kind);
      const FunctionId id = find_function(
          {.symbol = profile_.strings.intern("[dynamic loader]"),
           .object = profile_.strings.intern(loader == image.objects.end() ? "" : loader->path)});
      self(startup_metric, id) += static_cast<double>(part.total.instructions);
      return;
    }
    for (const Executed& executed : part.executed) {
      if (executed.kind != Executed::Kind::waiting) {
        add_executed(executed);
      }
    }
    MetricValues unclaimed = values_of(part.total);
    unclaimed[instructions_metric] = 0;
    for (const Call& call : part.calls) {
      add_call(call);
      std::ranges::transform(unclaimed, values_of(call.charged), unclaimed.begin(), std::minus());
    }
    // What libraries do on their own, as in their constructors and at a thread's start and end.
    if (unclaimed != MetricValues{}) {
      charge(find_function({.symbol = profile_.strings.intern("[system libraries]")}), unclaimed);
    }
  }

  void charge(FunctionId id, const MetricValues& values) {
    std::ranges::transform(charged_[id], values, charged_[id].begin(), std::plus());
  }

  void add_executed(const Executed& executed) {
    const ProfilePlace place = place_of(executed.at);
    const auto count = static_cast<double>(executed.count);
    self(instructions_metric, place.function) += count;
    self(system_calls_metric, place.function) += executed.kind == Executed::Kind::system_call ? count : 0;
    if (place.line != 0) {
      const auto [entry, is_new] =
          line_ids_.try_emplace({place.function, place.file, place.line}, profile_.lines.size());
      if (is_new) {
        profile_.lines.push_back({place.function, place.file, place.line, 0});
      }
      profile_.lines[entry->second].cost += count;
    }
    // Code with lines is the user's own, rather than a wrapper's.
    const ObjectCode& code = *selected_[executed.at.object]->code;
    if (const std::pair rank(place.line != 0, executed.count);
        rank > hottest_.rank && !code.is_system_library()) {
      hottest_ = {rank, &code, executed.at.address};
    }
  }

  void add_call(const Call& call) {
    const ProfilePlace site = place_of(call.site);
    const ProfilePlace target = place_of(call.target);
    charge(site.function, values_of(call.charged));
    if (target.is_cold && target.function == site.function) {
      return;
    }
    const auto [entry, is_new] =
        edge_ids_.try_emplace({site.function, target.function}, profile_.edges.size());
    const std::size_t edge = entry->second;
    if (is_new) {
      profile_.edges.push_back({site.function, target.function, 0});
      std::ranges::for_each(profile_.edge_costs, [](Column& column) { column.push_back(0); });
    }
    const auto count = static_cast<std::int64_t>(call.count);
    for (std::int64_t* calls : {&profile_.edges[edge].calls, &profile_.runs[0].calls[target.function]}) {
      *calls = add_calls(*calls, count);
    }
    if (target.function == site.function) {
      return;  // That cost is already among the function's own.
    }
    const MetricValues costs = values_of(call.inclusive);
    for (std::size_t metric = 0; metric < counted_metrics; ++metric) {
      profile_.edge_costs[metric][edge] += costs[metric];
    }
    if (site.line != 0) {
      const auto [place, is_first] =
          site_ids_.try_emplace({edge, site.file, site.line}, profile_.call_sites.size());
      if (is_first) {
        profile_.call_sites.push_back({site.function, target.function, site.file, site.line, 0, 0});
      }
      profile_.call_sites[place->second].calls += count;
      profile_.call_sites[place->second].cost += costs[instructions_metric];
    }
  }

  Profile profile_{.tool = "count", .format = "count"};
  std::vector<MetricValues> charged_;  ///< [function]
  std::map<std::pair<std::string, CodeObject::Kind>, ObjectInProfile> objects_;
  std::vector<ObjectInProfile*> selected_;  ///< By the current image's numbers.
  boost::unordered_flat_map<std::tuple<StringId, StringId, StringId>, FunctionId> function_ids_;
  boost::unordered_flat_map<std::tuple<FunctionId, StringId, std::uint32_t>, std::size_t> line_ids_;
  boost::unordered_flat_map<std::pair<FunctionId, FunctionId>, std::size_t> edge_ids_;
  boost::unordered_flat_map<std::tuple<std::size_t, StringId, std::uint32_t>, std::size_t> site_ids_;
  /// The instruction whose compiler is named as the profile's.
  struct {
    std::pair<bool, std::uint64_t> rank;
    const ObjectCode* code = nullptr;
    std::uint64_t address = 0;
  } hottest_;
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
