// One profile as JSON; docs/json.md lists the fields.
#include <fmt/core.h>

#include <algorithm>

#include "profgate/symbols/name.hpp"
#include "report/common/json_writer.hpp"
#include "report/profile/renderers.hpp"

namespace profgate::report {
namespace {

/// Functions are referred to by their place in the "functions" array.
class ProfileJson {
 public:
  ProfileJson(JsonWriter& json, const ProfileView& view, std::size_t top)
      : json_(json),
        view_(view),
        profile_(*view.profile),
        top_(top),
        place_(places_in(first_of(view.ranked, top), view.ranked.size())) {}

  void write() {
    json_.member("tool", profile_.tool);
    json_.member("format", profile_.format);
    json_.known("compiler", profile_.compiler);
    json_.member("runs", profile_.runs.size());
    json_.key("metrics").array([&] { metrics(); });
    json_.key("functions").array([&] { functions(); });
    json_.key("edges").array([&] { edges(); });
    json_.key("cycles").array([&] { cycles(); });
    json_.key("working_set").array([&] { working_set_sizes(); });
    json_.key("lines").array([&] { lines(); });
  }

 private:
  void metrics() {
    for (std::size_t i = 0; i < profile_.metrics.size(); ++i) {
      json_.flat_object([&] {
        const Metric& metric = profile_.metrics[i];
        json_.member("name", metric.name);
        json_.member("unit", metric.unit);
        json_.member("kind", name_of(metric.kind));
        json_.member("sum", view_.whole[i]);
        json_.member("total_estimated", view_.all[i].estimated);
      });
    }
  }

  void calls(std::int64_t summed) {
    if (summed != unknown_calls && view_.divisor == 1) {
      json_.member("calls", summed);  // A double would round a count above 2^53.
    } else {
      json_.member("calls", view_.shown_calls(summed));
    }
  }

  void costs(std::string_view name, std::size_t index, const auto& column_of) {
    json_.key(name).object([&] {
      for (std::size_t i = 0; i < profile_.metrics.size(); ++i) {
        json_.member(profile_.metrics[i].name, value_at(column_of(i), index));
      }
    });
  }

  void functions() {
    std::vector<Alias> aliases = profile_.aliases;
    std::ranges::stable_sort(aliases, {}, &Alias::function);
    for (const FunctionId id : first_of(view_.ranked, top_)) {
      json_.flat_object([&] {
        json_.member("name", demangle(profile_.symbol(id)));
        json_.member("symbol", profile_.symbol(id));
        json_.key("aliases").array([&] {
          for (const Alias& alias : std::ranges::equal_range(aliases, id, {}, &Alias::function)) {
            json_.value(demangle(profile_.strings.text(alias.symbol)));
          }
        });
        json_.known("file", profile_.file(id));
        json_.known("line", profile_.functions[id].line);
        json_.known("object", profile_.object(id));
        calls(view_.calls[id]);
        costs("self", id, [&](std::size_t i) -> const Column& { return view_.self[i]; });
        costs("total", id, [&](std::size_t i) -> const Column& { return view_.all[i].functions; });
      });
    }
  }

  void edges() {
    for (const FunctionId caller : first_of(view_.ranked, top_)) {
      for (const std::uint32_t index : view_.graph.edges_from(caller)) {
        if (const Edge& edge = profile_.edges[index]; place_[edge.callee]) {
          json_.flat_object([&] {
            json_.member("caller", place_[caller]);
            json_.member("callee", place_[edge.callee]);
            calls(edge.calls);
            costs("total", index, [&](std::size_t i) -> const Column& { return view_.all[i].edges; });
          });
        }
      }
    }
  }

  void cycles() {
    for (const auto& cycle : view_.cycles) {
      if (place_[cycle.front()]) {
        json_.flat_array(
            [&] { std::ranges::for_each(cycle, [&](FunctionId id) { json_.value(place_[id]); }); });
      }
    }
  }

  void working_set_sizes() {
    for (const WorkingSetSize& size : view_.working_set) {
      json_.flat_object([&] {
        json_.member("share", size.share);
        json_.member("functions", size.functions);
        json_.member("blocks", size.blocks);
      });
    }
  }

  void lines() {
    for (const std::uint32_t index : first_of(view_.hot_lines, top_)) {
      json_.flat_object([&] {
        const LineCost& line = profile_.lines[index];
        json_.member("function", place_[line.function]);
        json_.known("file", profile_.strings.text(line.file));
        json_.known("line", line.line);
        json_.member("cost", line.cost / view_.divisor);
      });
    }
  }

  JsonWriter& json_;
  const ProfileView& view_;
  const Profile& profile_;
  std::size_t top_;
  std::vector<std::optional<std::size_t>> place_;  ///< [function]; absent if it is not listed.
};

void write_provenance(JsonWriter& json, const Provenance& provenance) {
  json.known("workload", provenance.workload);
  json.known("harness", provenance.harness);
  json.known("iterations", provenance.iterations);
  json.known("commit", provenance.commit);
  json.known("compiler", provenance.compiler);
  json.known("cpu", provenance.cpu);
  json.key("command").values(provenance.command);
  json.known("source_root", provenance.source_root);
  json.known("recorded_at", provenance.recorded_at);
}

void write_evidence(JsonWriter& json, const EvidenceView& view) {
  json.object([&] {
    json.member("schema", 1);
    json.member("source", view.evidence->source);
    json.member("raw", view.options.raw);
    json.key("warnings").values(view.warnings);
    json.key("provenance").object([&] { write_provenance(json, view.evidence->provenance); });
    json.key("usage").array([&] {
      for (const ProcessUsage& usage : view.evidence->usage) {
        json.flat_object([&] {
          json.member("cpu_time", usage.cpu_seconds);
          json.member("peak_memory", usage.peak_bytes);
          if (usage.output_digest != 0) {
            json.member("elapsed_time", usage.elapsed_seconds);
            json.member("output_digest", fmt::format("{:016x}", usage.output_digest));
          }
        });
      }
    });
    if (view.profiles.empty()) {
      json.key("metrics").array([] {});
      json.key("functions").array([] {});
    } else {
      ProfileJson(json, view.profiles.front(), view.options.top).write();
    }
    json.key("other_profiles").array([&] {
      for (std::size_t i = 1; i < view.profiles.size(); ++i) {
        json.object([&] { ProfileJson(json, view.profiles[i], view.options.top).write(); });
      }
    });
  });
}

}  // namespace

std::string profile_json(const EvidenceView& view, const RenderOptions& /*options*/) {
  JsonWriter json;
  write_evidence(json, view);
  return std::move(json).finish();
}

std::string workloads_json(std::span<const EvidenceView> views, const RenderOptions& /*options*/) {
  JsonWriter json;
  json.object([&] {
    json.member("schema", 1);
    json.key("workloads").array([&] {
      for (const EvidenceView& view : views) {
        write_evidence(json, view);
      }
    });
  });
  return std::move(json).finish();
}

}  // namespace profgate::report
