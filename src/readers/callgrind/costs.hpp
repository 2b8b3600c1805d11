// Adds up what the lines of a callgrind file say about one process.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <span>
#include <string_view>

#include "profgate/model/call_recorder.hpp"
#include "profgate/model/profile.hpp"
#include "readers/callgrind/names.hpp"

namespace profgate::readers::callgrind {

/// A function at some depth of recursion.
struct Activation {
  FunctionId function = no_function;
  bool reentered = false;
};

/// Each span of costs has a value for the first few events; the rest are zero.
class CostTables {
 public:
  [[nodiscard]] StringPool& strings() { return profile_.strings; }
  [[nodiscard]] std::span<const Metric> events() const { return profile_.metrics; }
  /// Once, before any function.
  void set_events(std::span<const std::string_view> names);

  Activation find_function(Name name, StringId object);
  /// Offers a place where the function's code starts. Cachegrind lists it under every file inlined into it.
  void offer_home(FunctionId function, StringId file, std::uint32_t line);
  /// Where debug information says that it is declared; nothing changes if it does not say.
  void set_home(FunctionId function, StringId file, std::uint32_t line);
  [[nodiscard]] bool is_system_file(StringId file) const;
  void add_self(Activation owner, StringId file, std::uint32_t line, std::span<const std::uint64_t> costs);
  void add_calls(Activation caller, Activation callee, StringId file, std::uint32_t line, std::int64_t calls,
                 std::span<const std::uint64_t> costs);
  void add_inlined_calls(Activation caller, Activation callee, StringId file, std::uint32_t line,
                         std::int64_t entries, std::span<const std::uint64_t> costs);
  void add_units(std::span<const BuildUnit> units) { profgate::add_units(profile_.units, units); }

  [[nodiscard]] Profile finish() &&;

 private:
  Edge& add_edge(Activation caller, Activation callee, StringId file, std::uint32_t line, std::int64_t calls,
                 std::span<const std::uint64_t> costs);

  Profile profile_;
  boost::unordered_flat_map<std::pair<StringId, StringId>, FunctionId> function_ids_;
  CallRecorder calls_{profile_};
  Column call_costs_;  ///< Of the latest calls; kept for its memory.
  std::size_t first_unmerged_line_ = 0;
};

}  // namespace profgate::readers::callgrind
