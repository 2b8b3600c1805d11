// gprof's text report: one file, or several as runs and parts of a workload.
#include <algorithm>
#include <bit>
#include <vector>

#include "profgate/model/combine.hpp"
#include "profgate/util/hash.hpp"
#include "readers/format.hpp"
#include "readers/gprof_text/report.hpp"

namespace profgate::readers {
namespace gprof_text {
namespace {

struct Printout {
  Profile profile;
  bool has_flat = false;
  bool has_graph = false;
};

Printout read_printout(const Input& file, std::size_t wanted) {
  Report report = parse_report(file, wanted);
  file.release(file.content());
  const auto node_of_row = tie_rows_to_nodes(report);
  Profile profile = build_profile(report, node_of_row);
  assess(report, node_of_row, file.name(), profile);
  return {.profile = std::move(profile), .has_flat = report.has_flat, .has_graph = report.has_graph};
}

/// The same for any two printouts of one run, whatever the order of their rows.
std::uint64_t hash_of_times(const Profile& profile) {
  std::uint64_t hash = 0;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    const double self = profile.runs.front().self.front()[id];
    hash += self > 0 ? stable_hash(profile.symbol(id), std::bit_cast<std::uint64_t>(self)) : 0;
  }
  return hash;
}

/// `gprof -p` and `gprof -q` print one run twice. The printout with the most tables is kept.
std::vector<Profile> distinct_runs(std::vector<Printout> printouts) {
  const auto richness = [](const Printout& p) { return (p.has_graph ? 2 : 0) + (p.has_flat ? 1 : 0); };
  const auto [poorest, richest] = std::ranges::minmax_element(printouts, {}, richness);
  const bool mixed = richness(*poorest) != richness(*richest);
  std::vector<std::uint64_t> hashes;
  hashes.reserve(printouts.size());
  for (const Printout& printout : printouts) {
    hashes.push_back(mixed ? hash_of_times(printout.profile) : 0);
  }
  std::vector<Profile> runs;
  for (std::size_t i = 0; i < printouts.size(); ++i) {
    bool is_repeat = false;
    for (std::size_t other = 0; mixed && other < printouts.size(); ++other) {
      is_repeat =
          is_repeat || (hashes[other] == hashes[i] && richness(printouts[other]) > richness(printouts[i]));
    }
    if (!is_repeat || !printouts[i].profile.defects.empty()) {
      runs.push_back(std::move(printouts[i].profile));
    }
  }
  return runs;
}

/// A report does not name its executable, but runs of one workload call much the same functions.
bool is_same_program(const Profile& a, const Profile& b) {
  const auto is_called = [](std::int64_t calls) { return calls > 0; };
  std::ptrdiff_t shared = 0;
  for (FunctionId id = 0; id < b.functions.size(); ++id) {
    shared += is_called(b.runs.front().calls[id]) && a.strings.find(b.symbol(id)) ? 1 : 0;
  }
  return shared * 2 >= std::min(std::ranges::count_if(a.runs.front().calls, is_called),
                                std::ranges::count_if(b.runs.front().calls, is_called));
}

Profile read_reports(const ReadRequest& request) {
  auto printouts =
      parse_each(request.files, [&](const Input& file) { return read_printout(file, request.report); });
  std::vector<std::vector<Profile>> programs;
  for (Profile& run : distinct_runs(std::move(printouts))) {
    const auto program =
        std::ranges::find_if(programs, [&](const auto& runs) { return is_same_program(runs.front(), run); });
    (program == programs.end() ? programs.emplace_back() : *program).push_back(std::move(run));
  }
  Profile whole = combine_files(std::move(programs.front()), request.options);
  for (auto& runs : std::span(programs).subspan(1)) {
    add_part(whole, combine_files(std::move(runs), request.options));
  }
  return whole;
}

}  // namespace
}  // namespace gprof_text

const Format gprof_text_format{.name = "gprof-text",
                               .tool = "gprof",
                               .sniff = gprof_text::holds_report,
                               .read = gprof_text::read_reports};

}  // namespace profgate::readers
