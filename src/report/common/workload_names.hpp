// How sentences name workloads, so that what holds for a hundred of them is said once.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgate::report {

/// What a report calls workloads that these harnesses named: "benchmark" or "test" if each is one, and else
/// "workload".
[[nodiscard]] std::string_view noun_for(const std::vector<std::string_view>& harnesses);

/// In backticks, and at most `bytes` long. It keeps its end, where a benchmark has its arguments.
[[nodiscard]] std::string workload_code(std::string_view name, std::size_t bytes = 80);
/// "`a`, `b` and 10 more".
[[nodiscard]] std::string workload_list(std::span<const std::string_view> names, std::size_t most);

class WorkloadSentences {
 public:
  /// `workload` must outlive this.
  void add(std::string_view workload, std::string sentence);
  /// In the order of first appearance; with `named`, each starts with its workloads, of which there are
  /// `all`.
  [[nodiscard]] std::vector<std::string> once_each(bool named, std::size_t all, std::string_view noun) const;

 private:
  std::vector<std::string> sentences_;
  std::map<std::string, std::vector<std::string_view>> workloads_;
};

}  // namespace profgate::report
