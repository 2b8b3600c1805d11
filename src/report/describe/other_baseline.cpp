#include "profgate/report/other_baseline.hpp"

#include <fmt/core.h>

#include "profgate/util/text.hpp"

namespace profgate {

std::string other_baseline_warning(const Result& result, std::string_view commit) {
  constexpr std::size_t shortest_hash = 7;
  for (const WorkloadResult& workload : result.workloads) {
    const std::string& named = workload.base.commit;  // Free text, such as "5c0ffee-dirty".
    const std::string hash = named.substr(0, named.find_first_not_of("0123456789abcdef"));
    if (!commit.empty() && hash.size() >= shortest_hash && !commit.starts_with(hash)) {
      return fmt::format(
          "The baseline profile is of commit {}, not of {}, so this verdict includes other changes.",
          as_code(hash.substr(0, 12)), as_code(commit.substr(0, 12)));
    }
  }
  return {};
}

}  // namespace profgate
