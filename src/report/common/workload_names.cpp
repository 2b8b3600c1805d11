#include "report/common/workload_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/util/text.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {

std::string_view noun_for(const std::vector<std::string_view>& harnesses) {
  const auto tests = std::ranges::count(harnesses, "ctest");
  if (harnesses.empty() || std::ranges::count(harnesses, "") > 0 ||
      (tests > 0 && tests < std::ssize(harnesses))) {
    return "workload";
  }
  return tests > 0 ? "test" : "benchmark";
}

std::string workload_code(std::string_view name, std::size_t bytes) {
  const std::size_t end = name.size() > bytes ? bytes / 3 : 0;
  return name.empty() ? "" : as_code(clip(name, bytes - end) + valid_utf8(name.substr(name.size() - end)));
}

std::string workload_list(std::span<const std::string_view> names, std::size_t most) {
  return first_few(names.size(), most, [&](std::size_t i) { return workload_code(names[i]); });
}

void WorkloadSentences::add(std::string_view workload, std::string sentence) {
  const auto [entry, is_new] = workloads_.try_emplace(sentence);
  if (is_new) {
    sentences_.push_back(std::move(sentence));
  }
  if (!workload.empty() && (entry->second.empty() || entry->second.back() != workload)) {
    entry->second.push_back(workload);
  }
}

std::vector<std::string> WorkloadSentences::once_each(bool named, std::size_t all,
                                                      std::string_view noun) const {
  constexpr std::size_t most_named = 3;
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> said;
  for (const std::string& sentence : sentences_) {
    const auto& names = workloads_.at(sentence);
    const std::string subject = (all > 1 && names.size() == all) || names.size() > most_listed
                                    ? fmt::format("{} {}s", names.size(), noun)
                                    : workload_list(names, most_named);
    said.push_back(named && !names.empty() ? fmt::format("{}: {}", subject, sentence) : sentence);
  }
  return said;
}

}  // namespace profgate::report
