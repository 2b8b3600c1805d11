// Finds the source lines of perf's samples in the debug information of the programs that it names.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "readers/stacks/stack_builder.hpp"

namespace profgate::readers::stacks {

/// The names that it is given must outlive it.
class PerfSources {
 public:
  /// Notes a function, which is in `object`.
  void add_function(FunctionId function, std::string_view object, std::string_view symbol);
  /// Notes a sample whose innermost frame is at `offset` in a function.
  void add_sample(FunctionId function, std::uint64_t offset, std::size_t counter, double weight);

  /// Passes over the system's libraries, and programs that are gone or have no debug information.
  void add_lines_to(StackBuilder& builder) const;

 private:
  using Functions = std::map<std::string_view, FunctionId>;
  void add_lines_of(const std::string& object, const Functions& functions, StackBuilder& builder) const;

  std::map<std::string_view, Functions> objects_;
  std::map<FunctionId, std::map<std::pair<std::uint64_t, std::size_t>, double>>
      weights_;  ///< By offset and counter.
};

}  // namespace profgate::readers::stacks
