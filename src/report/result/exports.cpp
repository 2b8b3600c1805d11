// The candidate's totals, for services that chart one number for each benchmark.
#include <fmt/core.h>

#include <map>

#include "report/common/json_writer.hpp"
#include "report/result/renderers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

/// These services key a series by its name, so a name that is repeated gets a number.
class SeriesNames {
 public:
  std::string next(std::string_view wanted, std::size_t bytes) {
    const std::string name = wanted.empty() ? "total" : plain_text(clip(wanted, bytes - 12));
    const std::size_t uses = ++uses_[name];
    return uses == 1 ? name : fmt::format("{} ({})", name, uses);
  }

 private:
  std::map<std::string, std::size_t> uses_;
};

}  // namespace

std::string result_bencher(const Result& result, const RenderOptions& /*options*/) {
  JsonWriter json;
  SeriesNames benchmarks;
  json.object([&] {
    for (const WorkloadResult& workload : result.workloads) {
      SeriesNames measures;
      json.key(benchmarks.next(workload.name, 1024)).object([&] {
        for (const Total& total : workload.totals) {
          json.key(measures.next(total.event, 64)).flat_object([&] {
            json.member("value", total.candidate);
          });
        }
      });
    }
  });
  return std::move(json).finish();
}

std::string result_benchmark_action(const Result& result, const RenderOptions& /*options*/) {
  JsonWriter json;
  SeriesNames names;
  json.array([&] {
    for (const WorkloadResult& workload : result.workloads) {
      for (const Total& total : workload.totals) {
        json.flat_object([&] {
          json.member("name",
                      names.next(workload.name + (workload.name.empty() ? "" : ": ") + total.event, 1024));
          json.member("unit", total.unit);
          json.member("value", total.candidate);
          json.member("extra", plain_text(total_summary(total)));
        });
      }
    }
  });
  return std::move(json).finish();
}

}  // namespace profgate::report
