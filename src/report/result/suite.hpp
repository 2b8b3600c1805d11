// A result with many workloads, as one row for each.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/report/result.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {

/// The worst first.
enum class Standing { fail, inconclusive, removed, warn, accepted, changed, improved, added, unchanged };

/// It refers to the result.
struct SuiteRow {
  std::string_view name;
  Standing standing = Standing::unchanged;
  const WorkloadResult* workload = nullptr;  ///< Null if it is new or removed, and `lone` is not.
  const LoneWorkload* lone = nullptr;
  const Total* total = nullptr;  ///< The workload's total that a headline about it would name.
  std::vector<const Finding*> findings{};
};

class Suite {
 public:
  /// `result` must outlive this.
  explicit Suite(const Result& result);

  /// Worst first.
  [[nodiscard]] std::span<const SuiteRow> rows() const { return rows_; }
  /// The rows to show, and the rest, which are folded away. A few unchanged rows are shown if there is no
  /// other.
  [[nodiscard]] std::span<const SuiteRow> shown() const { return rows().first(shown_); }
  [[nodiscard]] std::span<const SuiteRow> folded() const { return rows().subspan(shown_); }
  /// The first `most` rows whose other totals are worth showing.
  [[nodiscard]] std::vector<SuiteRow> detailed(std::size_t most) const;

  /// "100 benchmarks; figures are for one iteration". Trusted text, as is the next.
  [[nodiscard]] std::string title() const;
  /// "97 unchanged (within 1% or their noise)".
  [[nodiscard]] std::string folded_title() const;
  [[nodiscard]] Table table(std::span<const SuiteRow> rows) const;

 private:
  const Result* result_;
  std::vector<SuiteRow> rows_;
  std::size_t shown_ = 0;
};

/// "fail", "new".
[[nodiscard]] Phrase standing_word(Standing standing);

}  // namespace profgate::report
