// The runs of a store, for `history list`.
#include "profgate/util/dates.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/common/terminal.hpp"
#include "report/trend/renderers.hpp"

namespace profgate {
namespace report::trend {
namespace {

std::string listing_text(const StoreListing& listing, bool colour) {
  Table table{
      .headings = {{"Workload"}, {"Date"}, {"Commit"}, {"Machine"}, {"Compiler"}, {"Size", true}, {"Tags"}}};
  for (const StoredRun& run : listing.runs) {
    const RunLabel& label = run.label;
    table.rows.push_back({{label.workload},
                          {format_moment(*label.date)},
                          {label.commit.substr(0, 12)},
                          {label.machine},
                          {label.compiler},
                          {format_amount(static_cast<double>(run.bytes), "bytes")},
                          {join(label.tags, ", ")}});
  }
  table.drop_empty_columns();
  Terminal out(colour);
  out.table(0, table);
  out.line(0, {{count_of(static_cast<double>(listing.runs.size()), "run"), Tone::dim}});
  return std::move(out).finish();
}

std::string listing_json(const StoreListing& listing) {
  JsonWriter json;
  json.object([&] {
    json.member("schema", 1);
    json.key("runs").array([&] {
      for (const StoredRun& run : listing.runs) {
        json.flat_object([&] {
          json.member("workload", run.label.workload);
          write_label(json, run.label);
          json.member("file", run.path);
          json.member("bytes", run.bytes);
        });
      }
    });
    json.key("damaged").array([&] {
      for (const DamagedRun& run : listing.damaged) {
        json.value(run.path);
      }
    });
  });
  return std::move(json).finish();
}

}  // namespace
}  // namespace report::trend

std::vector<std::string_view> listing_format_names() { return {"text", "json"}; }

std::string render_listing(const StoreListing& listing, std::string_view format, bool colour) {
  return format == "json" ? report::trend::listing_json(listing)
                          : report::trend::listing_text(listing, colour);
}

}  // namespace profgate
