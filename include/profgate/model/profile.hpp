// The one profile model. Every reader fills it, and everything else reads only it.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/string_pool.hpp"

namespace profgate {

/// An index into Profile::functions, and into every per-function column.
using FunctionId = std::uint32_t;
inline constexpr FunctionId no_function = std::numeric_limits<FunctionId>::max();
/// A call count that the profiler did not record. Absent is never zero.
inline constexpr std::int64_t unknown_calls = std::numeric_limits<std::int64_t>::min();

/// One metric's value for each function, edge or stack node.
using Column = std::vector<double>;

enum class MetricKind { exact, sampled };

struct Metric {
  /// "time"; gcov's "work" and "blocks"; "lines" where there are only line counts; else the event's own name.
  std::string name;
  /// "seconds", "bytes", "count", or the file's own unit.
  std::string unit;
  MetricKind kind = MetricKind::exact;
  /// For a sampled metric, the cost that one sample stands for, which sets its noise. Where samples differ
  /// in weight it is sum(w * w) / sum(w). 0 for an exact metric, and for a timer's readings.
  double sample_cost = 0;
  /// False if the format has only inclusive figures; the self columns then hold zeros.
  bool has_self = true;
};

struct Function {
  StringId symbol{};           ///< As recorded: mangled or not, with any clone suffix.
  StringId file{};             ///< Its source file.
  StringId object{};           ///< The executable or library that holds it.
  std::uint32_t line = 0;      ///< Its first line; 0 if unknown.
  std::uint32_t end_line = 0;  ///< Its last line; 0 if unknown.
};

/// Another symbol at a function's address, or the symbol of a clone folded into it.
struct Alias {
  FunctionId function;
  StringId symbol;
};

/// What one execution of the workload measured.
struct Run {
  std::vector<Column> self;         ///< [metric][function]
  std::vector<std::int64_t> calls;  ///< [function], recursive calls included; may be unknown_calls.
};

/// At most one for each caller and callee.
struct Edge {
  FunctionId caller;
  FunctionId callee;
  std::int64_t calls;  ///< unknown_calls in a sampled stack.
  /// Above 0 if the callee ran inlined in the caller, which is no call. In a counted profile, about how
  /// often.
  std::int64_t inlined = 0;
};

/// A frame in the tree of all sampled stacks. A parent comes before its children.
struct StackNode {
  static constexpr std::uint32_t root = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t parent;
  FunctionId function;
};

/// What one source line cost within one function. The line may be inlined from another file.
struct LineCost {
  FunctionId function;
  StringId file;
  std::uint32_t line;
  double cost;  ///< In the main metric, so a function's lines add up to about its self cost.
};

/// The calls that one source line made to one function.
struct CallSite {
  FunctionId caller;
  FunctionId callee;
  StringId file;
  std::uint32_t line;
  std::int64_t calls;
  double cost;  ///< In the main metric, callees included.
};

struct Block {
  std::int64_t count;
  std::uint32_t weight;  ///< The source lines in it, at least 1. "work" is the sum of count times weight.
};

/// A function's solved flow graph, as ranges of Profile::blocks and Profile::branches.
struct FlowGraph {
  /// A hash of the graph's arcs alone: the same whatever the names, lines and counts. 0 if there is no graph.
  std::uint64_t shape = 0;
  std::uint32_t first_block = 0;
  std::uint32_t block_count = 0;
  std::uint32_t first_branch = 0;
  std::uint32_t branch_count = 0;
  std::int64_t iterations = unknown_calls;  ///< How often its loops went round.
};

/// How one source file was compiled.
struct BuildUnit {
  std::string source;
  std::string compiler;
  std::string flags;  ///< Those that shape the code, the optimisation level first. Empty if not recorded.

  auto operator<=>(const BuildUnit&) const = default;
};

/// Keeps `units` in order, and each of them once.
void add_units(std::vector<BuildUnit>& units, std::span<const BuildUnit> more);

/// Why data cannot be trusted. `compare` refuses it; `show` displays it with a warning.
struct Defect {
  std::string cause;
  std::string cure;
};

/// What one profiler measured in one or more runs of a workload. Only `runs` keeps the runs apart: edges,
/// stacks, lines, call sites, flow graphs and inclusive costs are sums over them. Every table but
/// `functions`, `metrics` and `runs` is empty where the format lacks it.
struct Profile {
  /// The profiler: "gprof", "gcov", "callgrind", "perf", "pprof", "folded" or "vprof". Profiles can be
  /// compared or merged only if it is equal.
  std::string tool;
  std::string format;  ///< The file format, as in the table of readers.

  StringPool strings;
  std::vector<Metric> metrics;  ///< The main one first.
  std::vector<Function> functions;
  std::vector<Alias> aliases;
  std::vector<Run> runs;
  /// The iterations of a benchmark that each run holds. Whoever shows or compares a figure divides by it.
  std::uint64_t iterations = 1;

  /// [metric][function]: cost including callees, where it was measured rather than estimated.
  std::vector<Column> inclusive;
  std::vector<Edge> edges;
  std::vector<Column> edge_costs;  ///< [metric][edge]: the measured cost of those calls, callees included.
  std::vector<StackNode> stacks;
  std::vector<Column> stack_costs;  ///< [metric][node]: the cost of the stacks that end there.
  std::vector<LineCost> lines;
  std::vector<CallSite> call_sites;

  std::vector<FlowGraph> flow_graphs;  ///< [function]
  std::vector<Block> blocks;           ///< Entry and exit blocks are left out.
  std::vector<std::int64_t> branches;  ///< The count of each real arc that leaves a block with several.

  std::string compiler;          ///< "gcc 12.2" or "clang 19"; the version, or all of it, may be missing.
  std::vector<BuildUnit> units;  ///< The user's own, where debug information names them.
  /// For an instrumented build: a hash of the source files that ran, and the size of the code. 0 if unknown.
  std::uint64_t sources_digest = 0;
  std::uint64_t code_bytes = 0;
  /// gcov's count of the processes that added to these counters; 0 if unknown.
  std::uint64_t merged_processes = 0;
  bool calls_exact = true;  ///< False when threads may have lost calls.
  bool cut_short = false;   ///< Only the first rows are here: a missing function is unknown, not zero.
  /// False when names, calls and time may belong to a neighbouring function, as in gprof's text.
  bool names_exact = true;
  std::vector<Defect> defects;
  std::vector<std::string> warnings;  ///< Sentences; see as_code().

  /// Appends a function, with zero costs and unknown calls in every run.
  FunctionId add_function(const Function& function);
  /// The same for a function of another profile, whose names are copied.
  FunctionId add_function(const Profile& other, FunctionId id);
  /// Appends a metric, with zero costs in every run, and returns its index.
  std::size_t add_metric(Metric metric);
  /// Appends a run, with zero costs and unknown calls.
  Run& add_run();
  /// Adds the warning unless it is already there.
  void warn(std::string warning);

  [[nodiscard]] std::string_view symbol(FunctionId id) const { return strings.text(functions[id].symbol); }
  [[nodiscard]] std::string_view file(FunctionId id) const { return strings.text(functions[id].file); }
  [[nodiscard]] std::string_view object(FunctionId id) const { return strings.text(functions[id].object); }
  [[nodiscard]] std::optional<std::size_t> find_metric(std::string_view name) const;
  /// Each function's self cost, summed over the runs.
  [[nodiscard]] Column summed_self(std::size_t metric) const;
  /// Each function's calls, summed over the runs; unknown_calls if no run has them.
  [[nodiscard]] std::vector<std::int64_t> summed_calls() const;
  [[nodiscard]] std::span<const Block> blocks_of(FunctionId id) const;
  [[nodiscard]] std::span<const std::int64_t> branches_of(FunctionId id) const;
};

/// Adds two call counts, either of which may be unknown. Saturates rather than overflows.
[[nodiscard]] std::int64_t add_calls(std::int64_t a, std::int64_t b);

[[nodiscard]] double sum(std::span<const double> values);

}  // namespace profgate
