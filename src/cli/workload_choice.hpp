// --workload: narrows a suite to some of its workloads.
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"

namespace profgate::cli {

class WorkloadChoice {
 public:
  explicit WorkloadChoice(Options& options);

  /// Throws if a pattern matches none of them.
  template <class Item>
  void apply(std::vector<Item>& items, const auto& name_of) const {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const Item& item : items) {
      names.push_back(name_of(item));
    }
    const std::vector<bool> kept = chosen(names);
    std::vector<Item> rest;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (kept[i]) {
        rest.push_back(std::move(items[i]));
      }
    }
    items = std::move(rest);
  }

 private:
  [[nodiscard]] std::vector<bool> chosen(const std::vector<std::string>& names) const;

  std::vector<std::string> patterns_;
};

}  // namespace profgate::cli
