// Reads and dumps vbcc's mon.out.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <limits>

#include "profgate/model/working_set.hpp"
#include "profgate/util/text.hpp"
#include "readers/dumpers.hpp"
#include "readers/format.hpp"
#include "readers/vbcc/monout_file.hpp"
#include "readers/vbcc/timings.hpp"

namespace profgate::readers {
namespace vbcc {
namespace {

bool is_monout(std::string_view content) {
  const MonoutFile file = parse_monout(content, std::endian::big);
  return file.end == content.size() &&
         std::ranges::any_of(file.records, [](const Record& record) { return record.calls != 0; });
}

Profile read_monout(const Input& input, const ReadOptions& options) {
  constexpr double microseconds = 1e6;
  constexpr std::uint64_t most_calls = std::numeric_limits<std::int64_t>::max();
  const MonoutFile file = parse_monout(input.content(), options.byte_order);
  require_whole(file, input);
  Profile profile = empty_timings(file.has_self);
  for (const Record& record : file.records) {
    add_timing(profile, record.name, static_cast<std::int64_t>(std::min(record.calls, most_calls)),
               static_cast<double>(record.total) / microseconds,
               static_cast<double>(record.self) / microseconds);
  }
  return profile;
}

Profile read_monouts(const ReadRequest& request) {
  return read_each(request, [&](const Input& file) { return read_monout(file, request.options); });
}

void dump_working_sets(const MonoutFile& file, std::string_view name, std::string& out) {
  Column costs;
  for (const Record& record : file.records) {
    costs.push_back(static_cast<double>(file.has_self ? record.self : record.calls));
  }
  for (const double percent : {50.0, 90.0, 99.0, 99.9}) {
    out += fmt::format("{}: working set: {} of {} functions make up {}% of the {}\n", name,
                       working_set(costs, percent / 100).size(), costs.size(), percent,
                       file.has_self ? "self time" : "calls");
  }
}

}  // namespace
}  // namespace vbcc

const Format monout_format{
    .name = "monout", .tool = "vprof", .sniff = vbcc::is_monout, .read = vbcc::read_monouts};

void dump_monout(const Input& file, const DumpOptions& options, std::string& out) {
  const vbcc::MonoutFile parsed = vbcc::parse_monout(file.content(), options.read.byte_order);
  const std::string name = printable(file.name());
  if (!parsed.records.empty()) {
    out += fmt::format("{}: mon.out: {} words of {} bits, {}-endian\n", name, parsed.has_self ? 3 : 2,
                       parsed.word_size * 8, parsed.order == std::endian::big ? "big" : "little");
  }
  for (const vbcc::Record& record : parsed.records) {
    out += fmt::format("{}:{} FUNCTION {} calls={} total={}us{}\n", name,
                       options.positions ? fmt::format("{}:", record.offset) : "", record.name, record.calls,
                       record.total, parsed.has_self ? fmt::format(" self={}us", record.self) : "");
  }
  vbcc::require_whole(parsed, file);
  if (options.working_sets) {
    vbcc::dump_working_sets(parsed, name, out);
  }
}

}  // namespace profgate::readers
