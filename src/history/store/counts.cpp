// Each count is stored as the zigzag of its distance from what was expected. The lowest bytes of all of them
// come first, and then the rest of each as a varint, since gzip does better with the two kinds apart.
// Stored files depend on the order of the counts and on what is expected of each.
#include "history/store/counts.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <protozero/buffer_string.hpp>
#include <protozero/exception.hpp>
#include <protozero/varint.hpp>

#include <algorithm>
#include <cmath>

namespace profgate::history {
namespace {

/// Unsigned, so that sums and differences wrap around.
using Count = std::uint64_t;

bool is_whole_count(double cost) {
  return std::abs(cost) < 0x1p53 && cost == static_cast<double>(static_cast<std::int64_t>(cost));
}
Count as_count(std::int64_t count) { return static_cast<Count>(count); }
Count as_count(double cost) { return is_whole_count(cost) ? as_count(static_cast<std::int64_t>(cost)) : 0; }

/// 0 for a row that the base lacks.
Count count_at(const auto& rows, std::size_t row) { return row < rows.size() ? as_count(rows[row]) : 0; }
Count count_at(const std::vector<Column>& columns, std::size_t metric, std::size_t row) {
  return metric < columns.size() ? count_at(columns[metric], row) : 0;
}

/// Calls `visit(count, expected)` for each count. What is expected depends only on those that came before.
template <class Visit>
class CountWalk {
 public:
  CountWalk(Profile& profile, const Profile& base, Visit& visit)
      : profile_(profile),
        base_(base),
        visit_(visit),
        more_calls_(profile.functions.size()),
        more_cost_(profile.metrics.size(), more_calls_) {}

  void run() {
    edges();
    for (std::size_t run = 0; run < profile_.runs.size(); ++run) {
      functions(run);
    }
    for (std::size_t metric = 0; metric < profile_.inclusive.size(); ++metric) {
      for (std::size_t id = 0; is_exact(metric) && id < profile_.functions.size(); ++id) {
        visit_(profile_.inclusive[metric][id],
               count_at(base_.inclusive, metric, id) + more_cost_[metric][id]);
      }
    }
    for (FunctionId id = 0; id < profile_.flow_graphs.size(); ++id) {
      flow_graph(id);
    }
  }

 private:
  [[nodiscard]] bool is_exact(std::size_t metric) const {
    return profile_.metrics[metric].kind == MetricKind::exact;
  }

  /// How far the count is above the old one.
  Count visit_change(auto& count, Count old) {
    visit_(count, old);
    return as_count(count) - old;
  }

  void edges() {
    boost::unordered_flat_map<std::pair<FunctionId, FunctionId>, std::size_t> old_rows(base_.edges.size());
    for (std::size_t row = 0; row < base_.edges.size(); ++row) {
      old_rows.emplace(std::pair(base_.edges[row].caller, base_.edges[row].callee), row);
    }
    std::vector<std::size_t> old;
    old.reserve(profile_.edges.size());
    for (Edge& edge : profile_.edges) {
      const auto found = old_rows.find({edge.caller, edge.callee});
      const bool is_old = found != old_rows.end();
      old.push_back(is_old ? found->second : base_.edges.size());
      more_calls_[edge.callee] +=
          visit_change(edge.calls, is_old ? as_count(base_.edges[old.back()].calls) : 0);
    }
    for (std::size_t row = 0; row < old.size(); ++row) {
      visit_(profile_.edges[row].inlined,
             old[row] < base_.edges.size() ? as_count(base_.edges[old[row]].inlined) : 0);
    }
    for (std::size_t metric = 0; metric < profile_.edge_costs.size(); ++metric) {
      for (std::size_t row = 0; is_exact(metric) && row < old.size(); ++row) {
        more_cost_[metric][profile_.edges[row].caller] +=
            visit_change(profile_.edge_costs[metric][row], count_at(base_.edge_costs, metric, old[row]));
      }
    }
  }

  /// A repetition is expected to equal the one before it.
  void functions(std::size_t index) {
    Run& run = profile_.runs[index];
    const Run none;
    const Run& first = base_.runs.empty() ? none : base_.runs.front();
    const Run& old = index == 0 ? first : profile_.runs[index - 1];
    const auto runs = static_cast<std::int64_t>(profile_.runs.size());
    for (std::size_t id = 0; id < run.calls.size(); ++id) {
      const Count more = index == 0 ? as_count(static_cast<std::int64_t>(more_calls_[id]) / runs) : 0;
      visit_(run.calls[id], count_at(old.calls, id) + more);
    }
    for (std::size_t metric = 0; metric < run.self.size(); ++metric) {
      for (std::size_t id = 0; is_exact(metric) && id < run.calls.size(); ++id) {
        visit_(run.self[metric][id], count_at(old.self, metric, id));
        more_cost_[metric][id] += as_count(run.self[metric][id]) - count_at(first.self, metric, id);
      }
    }
  }

  void flow_graph(FunctionId id) {
    const FlowGraph& graph = profile_.flow_graphs[id];
    const bool is_old = id < base_.flow_graphs.size();
    const auto blocks = is_old ? base_.blocks_of(id) : std::span<const Block>();
    const auto branches = is_old ? base_.branches_of(id) : std::span<const std::int64_t>();
    for (std::size_t i = 0; i < graph.block_count; ++i) {
      visit_(profile_.blocks[graph.first_block + i].count, i < blocks.size() ? as_count(blocks[i].count) : 0);
    }
    for (std::size_t i = 0; i < graph.branch_count; ++i) {
      visit_(profile_.branches[graph.first_branch + i], count_at(branches, i));
    }
  }

  Profile& profile_;
  const Profile& base_;
  Visit& visit_;
  std::vector<Count> more_calls_;              ///< [function], by its callers' edges.
  std::vector<std::vector<Count>> more_cost_;  ///< [metric][function], its own and by its callees' edges.
};

void walk_counts(Evidence& evidence, const Evidence& base, auto visit) {
  const Profile none;
  for (Profile& profile : evidence.profiles) {
    const auto old = std::ranges::find(base.profiles, profile.tool, &Profile::tool);
    CountWalk(profile, old == base.profiles.end() ? none : *old, visit).run();
  }
}

/// A cost that is not whole stays in the snapshot, where it is the only kind that is not 0.
bool is_taken(double cost) { return is_whole_count(cost); }
bool is_taken(std::int64_t /*count*/) { return true; }

}  // namespace

std::string take_counts(Evidence& evidence, const Evidence& base) {
  std::string low;
  std::string high;
  walk_counts(evidence, base, [&](auto& count, Count expected) {
    if (is_taken(count)) {
      const Count distance =
          protozero::encode_zigzag64(static_cast<std::int64_t>(as_count(count) - expected));
      low += static_cast<char>(distance);
      protozero::add_varint_to_buffer(&high, distance >> 8U);
    }
  });
  walk_counts(evidence, base, [](auto& count, Count /*expected*/) { count = is_taken(count) ? 0 : count; });
  std::string counts;
  protozero::add_varint_to_buffer(&counts, low.size());
  return counts + low + high;
}

void restore_counts(Evidence& evidence, const Evidence& base, std::string_view counts) {
  const char* low = counts.begin();
  const auto size = protozero::decode_varint(&low, counts.end());
  if (size > static_cast<std::size_t>(counts.end() - low)) {
    throw protozero::end_of_buffer_exception();
  }
  // `low` never overtakes `high`, whose reads are checked.
  const char* high = low + size;
  walk_counts(evidence, base, [&]<class Number>(Number& count, Count expected) {
    if (is_taken(count)) {
      const Count rest = protozero::decode_varint(&high, counts.end()) << 8U;
      const auto distance = protozero::decode_zigzag64(rest | static_cast<unsigned char>(*low++));
      count = static_cast<Number>(static_cast<std::int64_t>(expected + as_count(distance)));
    }
  });
}

}  // namespace profgate::history
