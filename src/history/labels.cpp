#include "profgate/history/labels.hpp"

#include <map>

#include "profgate/history/commits.hpp"
#include "profgate/model/combine.hpp"

namespace profgate {

std::vector<RunLabel> complete_labels(std::span<const Evidence> workloads, const RunLabel& given) {
  const auto either = [](const std::string& first, std::string_view second) {
    return first.empty() ? std::string(second) : first;
  };
  std::map<std::string, std::optional<Commit>> commits{{"", std::nullopt}};
  std::vector<RunLabel> labels;
  for (const Evidence& evidence : workloads) {
    const Provenance& provenance = evidence.provenance;
    RunLabel& label = labels.emplace_back(given);
    label.workload = is_suite(workloads) && !given.workload.empty()
                         ? given.workload + "/" + provenance.workload
                         : either(given.workload, either(provenance.workload, default_workload));
    label.cpu = either(given.cpu, provenance.cpu);
    label.machine = either(given.machine, label.cpu);
    label.compiler = either(given.compiler, compiler_of(evidence));
    label.commit = either(given.commit, provenance.commit);
    if (!label.date && provenance.recorded_at != 0) {
      label.date = provenance.recorded_at;
    }
    const auto [commit, is_new] = commits.try_emplace(label.commit);
    if (is_new) {
      commit->second = find_commit(label.commit);
    }
    if (commit->second) {
      label.commit = commit->second->hash;
      label.date = label.date.value_or(commit->second->date);
    }
  }
  place_in_commit_graph(labels);
  return labels;
}

}  // namespace profgate
