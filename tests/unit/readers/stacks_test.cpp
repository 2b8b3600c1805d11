#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <protozero/pbf_writer.hpp>

#include <array>

#include "profgate/util/error.hpp"
#include "readers/format.hpp"
#include "readers/stacks/perf_lines.hpp"

namespace profgate::readers::stacks {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

Profile read_stack_texts(const Format& format, std::initializer_list<std::string> texts) {
  std::vector<Input> files;
  for (const std::string& text : texts) {
    EXPECT_TRUE(format.sniff(text));
    files.emplace_back("stacks", text);
  }
  return format.read({.files = files, .options = {}});
}

TEST(Stacks, CountRecursionOncePerStack) {
  const Profile profile = read_stack_texts(folded_format, {"a;b;a;b 5\nc 1\na;c_[k] 2\na;b 3\n"});
  EXPECT_THAT(profile.summed_self(0), ElementsAre(0, 8, 3));
  EXPECT_THAT(profile.inclusive[0], ElementsAre(10, 8, 3));
  EXPECT_THAT(profile.edge_costs[0], ElementsAre(8, 5, 2));  // a > b, b > a, a > c
  EXPECT_THAT(profile.edges, testing::Each(Field(&Edge::calls, unknown_calls)));
}

TEST(Stacks, MayBeVeryDeep) {
  std::string line;
  for (int i = 0; i < 100'000; ++i) {
    line += fmt::format("f{};", i);
  }
  EXPECT_EQ(sum(read_stack_texts(folded_format, {line + "leaf 2\n"}).inclusive[0]), 200'002);
}

TEST(Folded, GuessesTheWeightOfASample) {
  const std::vector<std::pair<std::string, double>> cases = {
      {"m;a 500\nm;b 301\n", 1},
      {"m;a 4000\nm;b 1000\n", 1},
      {"m;a 400001\nm;b 123456\n", 1},
      {"m;a 2500000\nm;b 750000\n", 250000},
      {"m;a 1\nm;b 1\nm;c 1030507\nm;d 2100433\nm;e 95112331\n", 1030507},
      {"m;a 0.25\nm;b 7.5\n", 0.25},
      {"m;a 0\n", 1},
  };
  for (const auto& [text, weight] : cases) {
    EXPECT_EQ(read_stack_texts(folded_format, {text}).metrics[0].sample_cost, weight) << text;
  }
}

TEST(Folded, RefusesWhatWouldMislead) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"m;a 1\nm;b", "stacks:2: expected a stack and its weight, found 'm;b'"},
      {"m;a 1\nm;b 1\nm;c 1\nm;d -3\n", "stacks:4: expected"},
      {"m;a 31 56\nm;b 4 2\n", "difference of two profiles"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT([&] { read_stack_texts(folded_format, {c.first}); },
                ThrowsMessage<Error>(HasSubstr(c.second)));
  }
}

TEST(Stacks, LeaveOtherTextAlone) {
  for (const auto* text : {"", "apples 3\npears 4\n", "int a; // 3\n", "x;y\n1;2\n", "make: 12 error: 3\n",
                           "boot 12.5: started\nboot 13.5: 1 done\n", "\n\n\n"}) {
    for (const Format* format : {&folded_format, &perf_script_format, &pprof_format}) {
      EXPECT_FALSE(format->sniff(text)) << format->name << ": " << text;
    }
  }
}

TEST(PerfScript, FindsTheColumnsOfASample) {
  struct Case {
    std::string_view line, event;
    std::optional<std::uint64_t> period;
  };
  const std::vector<Case> cases = {
      {"app 12 3.5: 100 cycles:uppp: ", "cycles:uppp", 100},
      {"  Web Content 7 12/13 [001] 3.500000001: cpu-clock: ", "cpu-clock", {}},
      {"pool 1 x: 12 3.5: 9 cycles: ", "cycles", 9},
      {"app 12 [000] 3.5: sched:sched_switch: prev_comm=app", "sched:sched_switch", {}},
      {"java 12 cycles: ", "cycles", {}},
      {"app 12 250 cycles: ", "cycles", 250},
      {"app 12 3.5: 401126 main (/app)", "", {}},
      {"app 12 3.5: 250 401126 main (/app)", "", 250},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.line);
    const auto header = parse_perf_header(c.line);
    ASSERT_TRUE(header);
    EXPECT_EQ(header->event, c.event);
    EXPECT_EQ(header->period, c.period);
  }
}

TEST(PerfScript, SplitsFrames) {
  const std::vector<std::array<std::string_view, 3>> cases = {
      {"\t 11f2 A::operator+(int) const+0x2c (/my app (deleted))", "A::operator+(int) const", "/my app"},
      {"\t 11f2 [unknown] ([JIT app cache])", "", "[JIT app cache]"},
      {"\t 11f2 f(int)", "f(int)", ""},
      {"\t 11f2 f+0x1 (inlined)", "f", ""},
  };
  for (const auto& [line, symbol, object] : cases) {
    EXPECT_EQ(parse_perf_frame(line).value().symbol, symbol);
    EXPECT_EQ(parse_perf_frame(line).value().object, object);
  }
}

TEST(PerfScript, NamesUnknownFramesAfterTheirObject) {
  const Profile profile =
      read_stack_texts(perf_script_format,
                       {"a 1 1.0: 1 cycles:\n\t1 [unknown] (/lib/libc.so.6)\n\t2 g (inlined)\n\t2 f (/a)\n\n"
                        "a 1 1.1: 3 cycles:\n\n"});
  EXPECT_EQ(profile.object(1), "/a");
  EXPECT_EQ(profile.symbol(2), "[libc.so.6]");
  EXPECT_EQ(profile.symbol(3), "[unknown]");
  EXPECT_EQ(profile.metrics[0].sample_cost, 2.5);
}

TEST(PerfScript, GivesRepeatedRunsTheSameMetrics) {
  const std::string user = "a 1 1.0: 5 cycles:u: 1 f (/a)\n";
  const std::string kernel = "a 1 1.0: 7 cycles:k: 1 f (/a)\n";
  const Profile profile =
      read_stack_texts(perf_script_format, {user + kernel, "a 1 1.0: 1 faults: 1 f (/a)\n" + kernel + user});
  EXPECT_THAT(profile.metrics, ElementsAre(Field(&Metric::name, "cycles"), Field(&Metric::name, "cycles:u"),
                                           Field(&Metric::name, "cycles:k")));
  EXPECT_THAT(profile.runs[1].self, ElementsAre(Column{12}, Column{5}, Column{7}));
  EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("left out")));
}

/// One sample of main > malloc, with a single type whose values are not packed.
std::string small_pprof(std::int64_t value, std::uint64_t leaf, bool drop_malloc) {
  std::string bytes;
  protozero::pbf_writer profile(bytes);
  const auto add = [&](protozero::pbf_tag_type field,
                       std::initializer_list<std::pair<unsigned, std::uint64_t>> numbers) {
    protozero::pbf_writer message(profile, field);
    for (const auto& [tag, number] : numbers) {
      message.add_uint64(tag, number);
    }
  };
  add(1, {{1, 1}, {2, 2}});
  add(2, {{1, leaf}, {1, 3}, {2, static_cast<std::uint64_t>(value)}});
  for (const std::uint64_t id : {3U, 4U}) {
    add(5, {{1, id}, {2, id}});
    protozero::pbf_writer location(profile, 4);
    location.add_uint64(1, id);
    protozero::pbf_writer(location, 4).add_uint64(1, id);
  }
  for (const auto* text : {"", "wall", "microseconds", "main", "malloc"}) {
    profile.add_string(6, text);
  }
  profile.add_uint64(7, drop_malloc ? 4 : 0);
  return bytes;
}

TEST(Pprof, ConvertsTimeAndDropsFrames) {
  const Profile profile = read_stack_texts(pprof_format, {small_pprof(500'000, 4, false)});
  EXPECT_EQ(profile.metrics[0].name, "time");
  EXPECT_EQ(profile.metrics[0].sample_cost, 0.5);
  EXPECT_THAT(profile.summed_self(0), ElementsAre(0, 0.5));
  EXPECT_THAT(read_stack_texts(pprof_format, {small_pprof(500'000, 4, true)}).summed_self(0),
              ElementsAre(0.5, 0));
}

TEST(Pprof, RefusesWhatWouldMislead) {
  const std::string whole = small_pprof(1, 4, false);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {small_pprof(-1, 4, false), "difference of two profiles"},
      {small_pprof(1, 9, false), "location 9 is missing"},
      {whole.substr(0, whole.size() - 5), "cut short"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT([&] { read_stack_texts(pprof_format, {c.first}); },
                ThrowsMessage<Error>(HasSubstr(c.second)));
  }
}

TEST(Pprof, KnowsWhatOneSampleWeighs) {
  const auto metrics_of = [](const std::string& path) {
    return read_stack_texts(pprof_format, {std::string(Input::open(path).content())}).metrics;
  };
  EXPECT_THAT(
      metrics_of("data/stacks/cpu.pb.gz"),
      ElementsAre(Field(&Metric::sample_cost, testing::DoubleEq(0.01)), Field(&Metric::sample_cost, 1)));
  EXPECT_NEAR(metrics_of("data/stacks/heap.pb.gz").front().sample_cost, 512 * 1024, 1);
}

}  // namespace
}  // namespace profgate::readers::stacks
