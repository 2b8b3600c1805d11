// Builds a profile from sampled call stacks, for every format that holds them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "profgate/model/profile.hpp"
#include "readers/format.hpp"

namespace profgate::readers::stacks {

/// One metric as it is being counted, in the file's own unit.
struct Counter {
  Metric metric;                ///< A sample_cost of 0 is worked out from the weights.
  double weights_per_unit = 1;  ///< 1e9 for weights in nanoseconds and a metric in seconds.
  Column node_weights;
  double samples = 0;
  double weight_sum = 0;
  double square_sum = 0;  ///< Of the weights of single samples.
};

/// Where the innermost frame of a stack was; line 0 means unknown.
struct LeafLine {
  std::string_view file;
  std::uint32_t line = 0;
};

class StackBuilder {
 public:
  /// `file` names the input in errors.
  explicit StackBuilder(std::string_view file = "");
  StackBuilder(StackBuilder&& other) noexcept;
  StackBuilder& operator=(StackBuilder&& other) noexcept;
  ~StackBuilder();

  void reserve(std::size_t functions);
  /// Equal arguments give an equal id. Without a symbol, the function is named after its object:
  /// "[libc.so.6]".
  FunctionId function(std::string_view symbol, std::string_view object = "", std::string_view file = "",
                      std::uint32_t line = 0);
  /// The stack that is `parent`, or StackNode::root, with one more frame.
  std::uint32_t push(std::uint32_t parent, FunctionId function) {
    const StackLink& latest = latest_links_[function];
    return latest.node != StackNode::root && latest.parent == parent ? latest.node
                                                                     : push_anew(parent, function);
  }

  /// The first counter is the main one, unless make_main() says otherwise.
  std::size_t add_counter(std::string name, std::string unit, double weights_per_unit = 1);
  /// A new counter that holds what two others have counted so far.
  std::size_t add_sum(std::string name, std::size_t first, std::size_t second);
  void make_main(std::size_t counter) { main_ = counter; }
  [[nodiscard]] std::size_t main() const { return main_; }
  [[nodiscard]] std::span<Counter> counters() { return counters_; }
  /// Adds `samples` samples that together weigh `weight`, which must not be negative.
  void add(std::uint32_t stack, std::size_t counter, double weight, double samples = 1,
           const LeafLine& leaf = {});
  /// Notes where a sample's stack made a call, and whether that is inlined.
  void add_call(const Edge& call, std::size_t counter, double weight, const LeafLine& site);
  void add_units(std::span<const BuildUnit> units) { profgate::add_units(profile_.units, units); }
  void set_first_line(FunctionId function, const LeafLine& first);

  void warn(std::string warning) { profile_.warn(std::move(warning)); }

  /// One run, whose metrics are the counters in `order`.
  [[nodiscard]] Profile finish(std::span<const std::size_t> order) &&;

 private:
  struct Indexes;

  struct StackLink {
    std::uint32_t parent = StackNode::root;
    std::uint32_t node = StackNode::root;
  };

  std::uint32_t push_anew(std::uint32_t parent, FunctionId function);
  void finish_calls(std::size_t counter);
  void check_size() const;

  std::string_view file_;
  Profile profile_;
  std::vector<Counter> counters_;
  std::vector<std::pair<std::size_t, LineCost>> lines_;  ///< With the counter of each.
  /// [function]: where it was last pushed. Most functions have one caller, and so need no entry in the index.
  std::vector<StackLink> latest_links_;
  std::size_t main_ = 0;
  std::unique_ptr<Indexes> indexes_;
};

/// Fills in self, inclusive and edge costs from the stacks and their costs.
void derive_from_stacks(Profile& profile);

/// As read_each. Every run gets the metrics that all of them have, in the first file's order.
[[nodiscard]] Profile read_stack_files(const ReadRequest& request,
                                       const std::function<StackBuilder(const Input&)>& parse);

}  // namespace profgate::readers::stacks
