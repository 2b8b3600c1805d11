#include "profgate/snapshot/snapshot.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <sstream>

#include "profgate/util/error.hpp"
#include "profgate/util/gzip.hpp"

namespace profgate {
namespace {

/// What data/snapshot/version-1.snapshot holds. Never change a value here.
Evidence evidence_of_version_1() {
  Profile p{.tool = "gcov", .format = "gcda"};
  const auto name = [&](std::string_view text) { return p.strings.intern(text); };
  p.metrics = {{"work", "count"}, {"time", "seconds", MetricKind::sampled, 0.01, false}};
  p.functions = {{name("main"), name("src/main.cpp"), name("app"), 40, 52},
                 {name("_Z4hashPKc"), name("src/h\xc3\xa4sh.cpp"), StringId::empty, 4000000000, 4000000009},
                 {name("idle")}};
  p.aliases = {{1, name("_Z4hashPKc.constprop.0")}};
  p.runs = {{{{12, 0x1p62, 0}, {0.01, 0.07, 0}}, {1, 578863, unknown_calls}},
            {{{13, 1e30, 0}, {-0.0, 1.0 / 3, 5e-324}}, {1, std::numeric_limits<std::int64_t>::max(), 0}}};
  p.inclusive = {{99, 74, 0}, {0.5, 0.25, 0}};
  p.edges = {{1, 1, unknown_calls}, {0, 1, 578863}};
  p.edge_costs = {{0, 74}, {0, 0.25}};
  p.stacks = {{StackNode::root, 0}, {0, 1}, {StackNode::root, 2}};
  p.stack_costs = {{25, 74, 0}, {0.25, 0.125, 0}};
  p.lines = {{1, name("include/mix.hpp"), 7, 70.5}, {0, name("src/main.cpp"), 41, 25}};
  p.flow_graphs = {{0xfedcba9876543210, 2, 1, 2, 0}, {7, 0, 2, 0, 2}, {}};
  p.blocks = {{578863, 3}, {-2, 1}, {2, 12}};
  p.branches = {578000, 863};
  p.compiler = "gcc 12.2";
  p.merged_processes = 3;
  p.calls_exact = false;
  p.cut_short = true;
  p.names_exact = false;
  p.defects = {{"a count is negative", "use atomic counters"}};
  p.warnings = {"first", "", "third"};

  Profile other{
      .tool = "perf", .format = "perf-script", .metrics = {{"time", "seconds", MetricKind::sampled}}};
  other.add_run();

  Evidence evidence{.usage = {{0.512345, 3145728}, {0.498765, 3149824}},
                    .provenance = {"ingest",
                                   "0123456789abcdef0123456789abcdef01234567",
                                   "gcc 12.2",
                                   "Example CPU",
                                   {"./app", "", "two words"},
                                   "/src/app",
                                   1798761600,
                                   true},
                    .warnings = {"about the whole"}};
  evidence.profiles.push_back(std::move(p));
  evidence.profiles.push_back(std::move(other));
  return evidence;
}

/// Also with the fields that were added to the version since that file was written.
Evidence evidence_with_every_field() {
  Evidence evidence = evidence_of_version_1();
  evidence.usage[0].elapsed_seconds = 0.61;
  evidence.usage[0].output_digest = 0xfedcba9876543211;
  evidence.provenance.pairing = 0xfedcba9876543210;
  evidence.provenance.iterations = 4096;
  evidence.provenance.own_function = "_Z7BM_sortRN9benchmark5StateE";
  evidence.provenance.own_file = "bench/sort.cpp";
  evidence.provenance.own_line = 12;
  evidence.provenance.harness = "Google Benchmark";
  evidence.provenance.shard = {2, 8, 100};
  Profile& p = evidence.profiles[0];
  p.iterations = 16;
  p.flow_graphs[0].iterations = 578000;
  p.call_sites = {{0, 1, p.functions[0].file, 41, 578863, 74.5}};
  return evidence;
}

/// Every value, bit for bit, by a route that shares nothing with the snapshot's own list of fields.
class EvidenceListing {
 public:
  explicit EvidenceListing(const Evidence& e) {
    const Provenance& v = e.provenance;
    put(v.harness, v.iterations, v.own_function, v.own_file, v.own_line, v.shard.index, v.shard.count,
        v.shard.suite_size);
    put(v.workload, v.commit, v.compiler, v.cpu, v.command, v.source_root, v.recorded_at, v.recorded,
        v.pairing);
    put(e.profiles, e.usage, e.warnings);
  }
  [[nodiscard]] std::string text() const { return out_.str(); }

 private:
  void put(const auto&... values) {
    (add(values), ...);
    out_ << '\n';
  }
  void add(const auto& value) { out_ << std::hexfloat << value << '|'; }
  template <class Item>
  void add(const std::vector<Item>& items) {
    put(items.size());
    std::ranges::for_each(items, [&](const Item& item) { add(item); });
  }
  void add(StringId id) { put(static_cast<int>(id), strings_->text(id)); }
  void add(const ProcessUsage& u) { put(u.cpu_seconds, u.peak_bytes, u.elapsed_seconds, u.output_digest); }
  void add(const Metric& m) { put(m.name, m.unit, static_cast<int>(m.kind), m.sample_cost, m.has_self); }
  void add(const Function& f) { put(f.symbol, f.file, f.object, f.line, f.end_line); }
  void add(const Alias& a) { put(a.function, a.symbol); }
  void add(const Run& r) { put(r.self, r.calls); }
  void add(const Edge& e) { put(e.caller, e.callee, e.calls); }
  void add(const StackNode& n) { put(n.parent, n.function); }
  void add(const LineCost& l) { put(l.function, l.file, l.line, l.cost); }
  void add(const FlowGraph& g) {
    put(g.shape, g.first_block, g.block_count, g.first_branch, g.branch_count, g.iterations);
  }
  void add(const CallSite& s) { put(s.caller, s.callee, s.file, s.line, s.calls, s.cost); }
  void add(const Block& b) { put(b.count, b.weight); }
  void add(const Defect& d) { put(d.cause, d.cure); }
  void add(const Profile& p) {
    strings_ = &p.strings;
    put(p.tool, p.format, p.metrics, p.functions, p.aliases, p.runs, p.inclusive, p.edges, p.edge_costs);
    put(p.stacks, p.stack_costs, p.lines, p.flow_graphs, p.blocks, p.branches, p.compiler, p.iterations);
    put(p.merged_processes, p.calls_exact, p.cut_short, p.names_exact, p.defects, p.warnings, p.call_sites);
  }

  std::ostringstream out_;
  const StringPool* strings_ = nullptr;
};

std::string unpacked_snapshot() { return encode_snapshot(evidence_with_every_field()); }

TEST(Snapshot, GivesEverythingBack) {
  const Evidence decoded = decode_snapshot({"a", unpacked_snapshot()});
  EXPECT_EQ(EvidenceListing(decoded).text(), EvidenceListing(evidence_with_every_field()).text());
  EXPECT_EQ(encode_snapshot(decoded), encode_snapshot(evidence_with_every_field()));
}

TEST(Snapshot, NeedsVersion2OnlyForSeveralWorkloads) {
  std::vector<Evidence> suite;
  suite.push_back(evidence_with_every_field());
  EXPECT_THAT(gunzip(encode_workloads(suite), "a"), testing::StartsWith("\x89profgate snapshot\n\x08\x01"));
  suite.push_back(evidence_with_every_field());
  EXPECT_THROW(std::ignore = encode_workloads(suite), Error);
  suite.back().provenance.workload = "BM_sort<int>/8";
  const Input file("a", gunzip(encode_workloads(suite), "a"));
  EXPECT_THAT(file.content(), testing::StartsWith("\x89profgate snapshot\n\x08\x02"));
  const auto decoded = decode_workloads(file);
  ASSERT_EQ(decoded.size(), 2);
  EXPECT_EQ(EvidenceListing(decoded.back()).text(), EvidenceListing(suite.back()).text());
  EXPECT_THROW(std::ignore = decode_snapshot(file), Error);
}

TEST(Snapshot, OpensVersion1) {
  const Input file = Input::open("data/snapshot/version-1.snapshot");
  EXPECT_TRUE(is_snapshot(file.content()));
  EXPECT_EQ(EvidenceListing(decode_snapshot(file)).text(), EvidenceListing(evidence_of_version_1()).text());
}

TEST(Snapshot, RefusesANewerVersionWhateverFollows) {
  const Input file("a", "\x89profgate snapshot\n\x08\x03\xff\xff");
  EXPECT_TRUE(is_snapshot(file.content()));
  EXPECT_THAT([&] { return decode_snapshot(file); },
              testing::ThrowsMessage<Error>(testing::StartsWith("a: this snapshot has format version 3")));
}

TEST(Snapshot, RefusesEveryTruncation) {
  const std::string whole = unpacked_snapshot();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(std::ignore = decode_snapshot({"a", whole.substr(0, size)}), Error) << size;
  }
}

TEST(Snapshot, AChangedByteGivesAnErrorOrASoundModel) {
  const std::string whole = unpacked_snapshot();
  std::size_t refused = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    for (const int flip : {0x01, 0x80}) {
      std::string bytes = whole;
      bytes[at] = static_cast<char>(bytes[at] ^ flip);
      try {
        EXPECT_NE(EvidenceListing(decode_snapshot({"a", bytes})).text(), "");
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, whole.size() / 2);
}

TEST(Snapshot, ChecksEveryIndexAndSize) {
  const std::vector<std::pair<std::string, std::function<void(Profile&)>>> cases = {
      {"a name does not exist", [](Profile& p) { p.functions[0].object = StringId{99}; }},
      {"a name does not exist", [](Profile& p) { p.lines[0].file = StringId{99}; }},
      {"a function does not exist", [](Profile& p) { p.aliases[0].function = 3; }},
      {"a function does not exist", [](Profile& p) { p.edges[0].callee = no_function; }},
      {"a frame comes before its parent", [](Profile& p) { p.stacks[1].parent = 1; }},
      {"a column for each metric", [](Profile& p) { p.stack_costs.clear(); }},
      {"costs has the wrong length", [](Profile& p) { p.inclusive[1].pop_back(); }},
      {"calls has the wrong length", [](Profile& p) { p.runs[1].calls.pop_back(); }},
      {"out of range", [](Profile& p) { p.runs[0].self[0][0] = std::nan(""); }},
      {"do not match the functions", [](Profile& p) { p.flow_graphs.pop_back(); }},
      {"outside its table", [](Profile& p) { p.flow_graphs[0].first_block = 0xffffffff; }},
      {"outside its table", [](Profile& p) { p.flow_graphs[2] = p.flow_graphs[1]; }},
      {"from one tool", [](Profile& p) { p.tool = "perf"; }},
  };
  for (const auto& [message, spoil] : cases) {
    Evidence evidence = evidence_of_version_1();
    spoil(evidence.profiles[0]);
    EXPECT_THAT([&] { return encode_snapshot(evidence); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace profgate
