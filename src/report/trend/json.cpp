// docs/history.md explains the fields.
#include <cmath>

#include "profgate/util/dates.hpp"
#include "report/trend/remedies.hpp"
#include "report/trend/renderers.hpp"
#include "report/trend/summary.hpp"
#include "report/trend/wording.hpp"

namespace profgate::report::trend {
namespace {

void write_level_change(JsonWriter& json, const Notice& notice) {
  const WorkloadTrend& workload = *notice.workload;
  const LevelChange& change = *notice.change;
  json.object([&] {
    json.member("index", change.index);
    json.member("previous_index", change.previous);
    json.member("status", status_word(change.status));
    json.known("metric", function_finding(change).value_or(Finding{}).metric);
    json.member("before", change.before);
    json.member("after", change.after);
    json.member("change", change.before == 0
                              ? std::nullopt
                              : std::optional((change.after - change.set_apart - change.before) /
                                              std::abs(change.before)));
    if (notice.is_creep()) {
      json.member("set_apart", change.set_apart);
    }
    json.member("confidence", change.confidence);
    json.known("commit", workload.runs[change.index].commit);
    json.known("previous_commit", workload.runs[change.previous].commit);
    json.known("limit", limit_of(change));
    json.known("note", note_of(notice));
    json.known("waiver", waiver_entry(change.waiver));
    json.known("bisect", bisect_command(notice));
    json.key("functions").array([&] {
      for (const Contributor& part : change.contributors) {
        json.flat_object([&] {
          json.member("name", part.function);
          json.member("before", part.before);
          json.member("after", part.after);
          json.member("impact", part.impact);
        });
      }
    });
  });
}

void write_trend_series(JsonWriter& json, const WorkloadTrend& workload, const TrendSeries& series) {
  json.member("name", series.name);
  json.known("workload", workload.name);
  json.member("kind", series.is_function ? "function" : "total");
  json.known("file", series.file);
  json.key("former_names").values(series.former_names);
  json.member("event", series.event);
  json.known("unit", series.unit);
  json.member("exact", series.exact);
  json.member("pinned_level", series.pinned_level);
  json.member("newest_level", series.newest_level);
  json.member("impact", series.impact);
  json.key("change_points").array([&] {
    for (const LevelChange& change : series.change_points) {
      write_level_change(json, {&workload, &series, &change});
    }
  });
  json.key("creep");
  series.creep ? write_level_change(json, {&workload, &series, &*series.creep}) : json.value(nullptr);
  json.key("values");
  if (series.values.empty()) {
    json.value(nullptr);
    return;
  }
  json.flat_array([&] {
    for (const double value : series.values) {
      json.value(value);
    }
  });
}

}  // namespace

void write_label(JsonWriter& json, const RunLabel& label) {
  json.known("commit", label.commit);
  json.known("date", label.date ? format_moment(*label.date) : "");
  json.known("machine", label.machine);
  json.known("compiler", label.compiler);
  json.key("tags").values(label.tags);
}

std::string as_json(const TrendResult& result, const TrendRenderOptions& /*options*/) {
  JsonWriter json;
  json.object([&] {
    json.member("schema", 1);
    json.member("verdict", name_of(result.verdict));
    json.member("summary", summary(result, notices_of(result)));
    json.member("rules", result.rules);
    json.key("warnings").values(trend_warnings(result));
    json.key("series").array([&] {
      for (const WorkloadTrend& workload : result.workloads) {
        for (const TrendSeries& series : workload.series) {
          json.object([&] { write_trend_series(json, workload, series); });
        }
      }
    });
    json.key("workloads").array([&] {
      for (const WorkloadTrend& workload : result.workloads) {
        json.object([&] {
          json.known("name", workload.name);
          json.member("pinned_index", workload.pinned());
          json.member("per_iteration", workload.per_iteration);
          json.key("gaps").array([&] {
            for (const Gap& gap : workload.gaps) {
              json.flat_object([&] {
                json.member("status", gap.finding ? "broken" : "missing");
                json.member("event", gap.event);
                json.member("first_index", gap.first);
                json.member("last_index", gap.last);
              });
            }
          });
          json.key("runs").array([&] {
            for (const RunLabel& run : workload.runs) {
              json.flat_object([&] { write_label(json, run); });
            }
          });
        });
      }
    });
  });
  return std::move(json).finish();
}

}  // namespace profgate::report::trend
