// One profile's figures in one metric, for a single run, or a single iteration of a benchmark.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "profgate/model/call_graph.hpp"
#include "profgate/model/profile.hpp"

namespace profgate {

using FunctionTest = std::function<bool(const Profile&, FunctionId)>;

/// Figures are means over the runs. no_function is a function that cost nothing and was never called.
/// Indexes are built on first use, so a Side is not thread-safe. The profile must outlive it.
class Side {
 public:
  /// Where the profile measured what each call cost, library cost is charged to the user code that asked.
  Side(const Profile& profile, std::size_t metric, const FunctionTest& is_library);

  [[nodiscard]] const Profile& profile() const { return *profile_; }
  [[nodiscard]] const Metric& metric() const { return profile_->metrics[metric_]; }
  [[nodiscard]] std::size_t runs() const { return profile_->runs.size(); }
  /// Turns a sum over the runs, such as a count on an edge, into a mean.
  template <class Number>
  [[nodiscard]] double per_run(Number sum) const {
    return per_iteration(static_cast<double>(sum) / static_cast<double>(runs()));
  }
  /// The same for a figure of one run.
  [[nodiscard]] double per_iteration(double figure) const {
    return figure / static_cast<double>(profile_->iterations);
  }

  /// Self cost, with library cost charged.
  [[nodiscard]] double cost(FunctionId id) const { return id == no_function ? 0 : costs_[id]; }
  [[nodiscard]] double cost_in_run(std::size_t run, FunctionId id) const;
  [[nodiscard]] double recorded_cost_in_run(std::size_t run, FunctionId id) const;
  /// With the estimate for its inlined copies, so that inlining changes little.
  [[nodiscard]] std::optional<double> calls(FunctionId id) const {
    if (id == no_function) {
      return 0;
    }
    return calls_[id] == unknown_calls ? std::nullopt : std::optional(per_run(calls_[id]));
  }
  [[nodiscard]] bool ran_inlined(FunctionId id) const { return id != no_function && inlined_[id]; }
  [[nodiscard]] bool ran(FunctionId id) const {
    return id != no_function && (calls_[id] != 0 || costs_[id] > 0);
  }

  /// [function]: whether it is a library's. Empty unless library cost was charged.
  [[nodiscard]] const std::vector<bool>& library() const { return library_; }

  [[nodiscard]] bool has_call_graph() const { return !profile_->edges.empty(); }
  [[nodiscard]] const CallGraph& graph() const;
  [[nodiscard]] const InclusiveCosts& inclusive() const;
  /// In order of file name and line, with costs for a single run. Empty unless this is the main metric.
  [[nodiscard]] std::vector<LineCost> lines(FunctionId id) const;
  /// The same for the calls that the function makes.
  [[nodiscard]] std::vector<CallSite> call_sites(FunctionId id) const;

 private:
  template <class Row>
  std::vector<Row> rows_of(FunctionId id, const std::vector<Row>& table, FunctionId Row::* function,
                           std::optional<RowsByFunction>& index) const;

  const Profile* profile_;
  std::size_t metric_;
  std::vector<Column> charged_;  ///< [run][function]; empty when the recorded costs stand.
  Column costs_;
  std::vector<std::int64_t> calls_;
  std::vector<bool> inlined_;
  std::vector<bool> library_;
  mutable std::optional<CallGraph> graph_;
  mutable std::optional<InclusiveCosts> inclusive_;
  mutable std::optional<RowsByFunction> lines_;
  mutable std::optional<RowsByFunction> call_sites_;
};

}  // namespace profgate
