#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "profgate/model/profile.hpp"

namespace profgate {

/// Finds the rows of a profile's table that belong to one function. Building it takes linear time.
class RowsByFunction {
 public:
  template <class Row>
  RowsByFunction(const Profile& profile, const std::vector<Row>& table, FunctionId Row::* function)
      : starts_(profile.functions.size() + 1), rows_(table.size()) {
    for (const Row& row : table) {
      ++starts_[row.*function];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (auto index = static_cast<std::uint32_t>(rows_.size()); index-- > 0;) {
      rows_[--starts_[table[index].*function]] = index;
    }
  }

  /// Indexes into the table, in its order.
  [[nodiscard]] std::span<const std::uint32_t> of(FunctionId id) const {
    return std::span(rows_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace profgate
