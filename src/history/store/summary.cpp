#include "history/store/summary.hpp"

#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <cmath>

#include "history/store/run_file.hpp"
#include "profgate/stats/change_points.hpp"
#include "profgate/util/protobuf.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

constexpr std::uint32_t summary_table = 1;
/// Stored files depend on these numbers.
enum TableField : std::uint32_t {
  table_tool = 1,
  table_event = 2,
  table_unit = 3,
  table_exact = 4,
  table_cut_short = 5,
  table_scale = 6,  ///< What 1 stands for in the costs, which follow it.
  table_symbol = 7,
  table_file = 8,
  table_costs = 9,
  // 10 is taken: some files have gcov's block counts there.
};

/// The largest step that the costs are whole multiples of: 1 or a sample. Failing that, a fine one.
double cost_step(const Column& costs, double sample_cost) {
  double size = 0;
  for (const double cost : costs) {
    size += std::abs(cost);
  }
  for (const double step : {sample_cost, 1.0}) {
    const auto is_whole = [&](double cost) {
      return std::abs(std::remainder(cost, step)) <= 1e-9 * std::min(step, size);
    };
    if (step > 0 && size / step < 0x1p62 && std::ranges::all_of(costs, is_whole)) {
      return step;
    }
  }
  return std::max(size * 1e-8, 1e-300);
}

void add_costs(protozero::pbf_writer& out, const Column& costs, double step) {
  protozero::packed_field_sint64 packed(out, table_costs);
  for (const double cost : costs) {
    packed.add_element(std::llround(cost / step));
  }
}

void add_profile(protozero::pbf_writer out, const Profile& profile) {
  const Metric& metric = profile.metrics.front();
  const Column costs = profile.summed_self(0);
  const double step = cost_step(costs, metric.sample_cost);
  const auto runs = static_cast<double>(profile.runs.size()) * static_cast<double>(profile.iterations);
  out.add_string(table_tool, profile.tool);
  out.add_string(table_event, metric.name);
  out.add_string(table_unit, metric.unit);
  out.add_bool(table_exact, metric.kind == MetricKind::exact);
  out.add_bool(table_cut_short, profile.cut_short);
  out.add_double(table_scale, step / runs);
  for (FunctionId id = 0; id < costs.size(); ++id) {
    out.add_string(table_symbol, std::string(profile.symbol(id)));
    out.add_string(table_file, std::string(base_name(profile.file(id))));
  }
  add_costs(out, costs, step);
}

void add_usage(protozero::pbf_writer& summary, const Evidence& evidence, double ProcessUsage::* figure,
               const char* event, const char* unit) {
  std::vector<double> figures;
  figures.reserve(evidence.usage.size());
  for (const ProcessUsage& usage : evidence.usage) {
    figures.push_back(usage.*figure);
  }
  if (const double middle = median_level(figures); middle > 0) {
    protozero::pbf_writer out(summary, summary_table);
    out.add_string(table_event, event);
    out.add_string(table_unit, unit);
    out.add_double(table_scale, middle);
    out.add_string(table_symbol, "");
    out.add_string(table_file, "");
    add_costs(out, {middle}, middle);
  }
}

double read_amount(protozero::pbf_reader& in) {
  const double amount = in.get_double();
  if (std::isnan(amount) || amount < 0 || amount > 1e100) {
    throw protozero::exception();
  }
  return amount;
}

std::vector<double> read_costs(protozero::pbf_reader& in, double scale) {
  std::vector<double> costs;
  for (const std::int64_t steps : in.get_packed_sint64()) {
    costs.push_back(static_cast<double>(steps) * scale);
  }
  return costs;
}

SummaryTable read_table(protozero::pbf_reader in) {
  SummaryTable table;
  double scale = 0;
  while (in.next()) {
    switch (in.tag_and_type()) {
      case bytes_field(table_tool):
        table.tool = in.get_string();
        break;
      case bytes_field(table_event):
        table.event = in.get_string();
        break;
      case bytes_field(table_unit):
        table.unit = in.get_string();
        break;
      case varint_field(table_exact):
        table.exact = in.get_uint64() != 0;
        break;
      case varint_field(table_cut_short):
        table.cut_short = in.get_uint64() != 0;
        break;
      case double_field(table_scale):
        scale = read_amount(in);
        break;
      case bytes_field(table_symbol):
        table.symbols.push_back(view_of(in));
        break;
      case bytes_field(table_file):
        table.files.push_back(view_of(in));
        break;
      case bytes_field(table_costs):
        table.costs = read_costs(in, scale);
        break;
      default:
        in.skip();
    }
  }
  const std::size_t rows = table.costs.size();
  if (rows == 0 || table.symbols.size() != rows || table.files.size() != rows) {
    throw protozero::exception();
  }
  return table;
}

}  // namespace

std::string encode_summary(const Evidence& evidence) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  for (const Profile& profile : evidence.profiles) {
    if (profile.metrics.front().has_self && !profile.functions.empty()) {
      add_profile({out, summary_table}, profile);
    }
  }
  add_usage(out, evidence, &ProcessUsage::cpu_seconds, "cpu_time", "seconds");
  add_usage(out, evidence, &ProcessUsage::peak_bytes, "peak_memory", "bytes");
  return bytes;
}

std::vector<SummaryTable> decode_summary(std::string_view bytes, std::string_view path) {
  try {
    std::vector<SummaryTable> tables;
    for (protozero::pbf_reader in(bytes.begin(), bytes.size());
         in.next(summary_table, protozero::pbf_wire_type::length_delimited);) {
      tables.push_back(read_table(in.get_message()));
    }
    return tables;
  } catch (const protozero::exception&) {
    throw damaged_file(path, "its summary is malformed");
  }
}

}  // namespace profgate::history
