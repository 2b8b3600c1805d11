#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "readers/format.hpp"
#include "readers/gcov/flow.hpp"
#include "readers/gcov/merge.hpp"
#include "readers/gcov/source_path.hpp"

namespace profgate::readers::gcov {
namespace {

using testing::ElementsAre;

Input fixture(const std::string& path) { return Input::open("data/gcov/" + path); }

Profile read_files(const std::vector<Input>& files, const ReadOptions& options = {}) {
  return gcov_format.read({.files = files, .options = options});
}

Profile read_checksum(const std::string& folder) {
  return read_files({fixture(folder + "/checksum.gcda"), fixture(folder + "/checksum.gcno")});
}

FunctionId id_of(const Profile& profile, std::string_view symbol) {
  const auto found = std::ranges::find(profile.functions, profile.strings.find(symbol), &Function::symbol);
  return static_cast<FunctionId>(found - profile.functions.begin());
}

/// One function, whose only block has this count and weight.
ObjectCounts object_with(std::uint64_t shape, std::int64_t count, std::uint32_t weight) {
  return {.functions = {{.symbol = "f"}},
          .counts = {{.ran = count != 0, .calls = count, .shape = shape, .blocks = {0, 1}}},
          .files = {"a.h"},
          .blocks = {{count, weight}}};
}

Profile merged(std::span<const ObjectCounts> objects) {
  ObjectMerger merger(0);
  for (const ObjectCounts& object : objects) {
    merger.add(object, "");
  }
  return std::move(merger).finish();
}

TEST(GcovNative, TablesHoldEachFunctionOnceWhateverItsCopies) {
  std::vector<Input> files;
  for (const auto& entry : std::filesystem::directory_iterator("data/gcov/gcc-12/native")) {
    files.push_back(Input::open(entry.path()));
  }
  const Profile profile = read_files(files);
  Column line_sums(profile.functions.size());
  std::set<FunctionId> finished;
  for (std::size_t i = 0; i < profile.lines.size(); ++i) {
    const FunctionId id = profile.lines[i].function;
    line_sums[id] += profile.lines[i].cost;
    EXPECT_TRUE(finished.insert(id).second || profile.lines[i - 1].function == id);
  }
  std::size_t blocks = 0;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    blocks += profile.blocks_of(id).size();
    EXPECT_LE(line_sums[id], profile.runs[0].self[0][id]) << profile.symbol(id);
  }
  EXPECT_EQ(blocks, profile.blocks.size());
  const FunctionId clamp = id_of(profile, "_Z8clamp_toiii");
  EXPECT_THAT(profile.branches_of(clamp), ElementsAre(19, 248, 67, 181));
  EXPECT_THAT(profile.blocks_of(id_of(profile, "_ZL5twicei")), testing::Each(testing::FieldsAre(250, 1)));
}

TEST(GcovNative, GivesBranchesLinesAndExtent) {
  const Profile profile = read_checksum("gcc-12/native");
  const FunctionId collatz = id_of(profile, "collatz_steps");
  EXPECT_THAT(profile.branches_of(collatz), ElementsAre(10, 113, 30, 83));
  EXPECT_EQ(profile.functions[collatz].line, 14);
  EXPECT_EQ(profile.functions[collatz].end_line, 22);
  double lines = 0;
  for (const LineCost& line : profile.lines) {
    lines += line.function == collatz ? line.cost : 0;
  }
  EXPECT_EQ(lines, profile.runs[0].self[0][collatz]);
}

TEST(GcovNative, ShapeIgnoresNamesLinesAndCounts) {
  const Profile profile = read_checksum("versions/gcc-16");
  const auto shape = [&](std::string_view symbol) {
    return profile.flow_graphs[id_of(profile, symbol)].shape;
  };
  EXPECT_EQ(shape("mix"), shape("unused_c_function"));
  EXPECT_NE(shape("mix"), shape("checksum"));
}

TEST(GcovNative, CountsTheProcessesThatWereMerged) {
  for (const auto& entry : std::filesystem::directory_iterator("data/gcov/versions")) {
    const std::string name = entry.path().filename();
    if (entry.is_directory()) {
      EXPECT_EQ(read_checksum("versions/" + name).merged_processes, name.ends_with("three-runs") ? 3 : 1)
          << name;
    }
  }
}

TEST(GcovNative, AddsUpProcessesWhoseNotesAreElsewhere) {
  const std::string data(fixture("versions/gcc-9/checksum.gcda").content());
  const Profile profile = read_files({{"101/build/checksum.gcda", data}, {"102/build/checksum.gcda", data}},
                                     {.notes_folders = {"data/gcov"}, .one_run = true});
  ASSERT_EQ(profile.runs.size(), 1);
  EXPECT_EQ(profile.functions.size(), 4);
  EXPECT_EQ(profile.runs[0].calls[id_of(profile, "mix")], 2 * 6276);
  EXPECT_EQ(profile.merged_processes, 2);
}

TEST(GcovNative, AnyChangedByteIsReadOrRefused) {
  for (const std::string folder : {"versions/gcc-7/", "versions/gcc-16/"}) {
    const std::vector files{fixture(folder + "checksum.gcda"), fixture(folder + "checksum.gcno")};
    std::size_t refused = 0;
    for (std::size_t which = 0; which < files.size(); ++which) {
      for (std::size_t at = 0; at < files[which].content().size(); ++at) {
        std::string bytes(files[which].content());
        bytes[at] = static_cast<char>(~bytes[at]);
        try {
          std::ignore = read_files({{files[which].name(), bytes}, files[1 - which]});
        } catch (const Error&) {
          ++refused;
        }
      }
    }
    EXPECT_GT(refused, 500);
  }
}

TEST(GcovMerge, EqualCopiesAddUpAndOthersStandSideBySideInAnyOrder) {
  std::vector objects{object_with(7, 10, 1), object_with(5, 0, 1), object_with(7, 3, 2),
                      object_with(7, 20, 1)};
  const Profile forwards = merged(objects);
  std::ranges::reverse(objects);
  const Profile backwards = merged(objects);
  for (const Profile* profile : {&forwards, &backwards}) {
    EXPECT_THAT(profile->blocks_of(0), ElementsAre(testing::FieldsAre(30, 1), testing::FieldsAre(3, 2)));
    EXPECT_THAT(profile->runs[0].self, ElementsAre(ElementsAre(36), ElementsAre(33)));
  }
  EXPECT_EQ(forwards.flow_graphs[0].shape, backwards.flow_graphs[0].shape);
}

TEST(GcovFlow, SolvesAChainOfAnyLengthAndRefusesALoopOfUnknowns) {
  constexpr std::uint32_t length = 100'000;
  std::vector<Arc> arcs;
  arcs.reserve(length);
  for (std::uint32_t block = 0; block < length; ++block) {
    arcs.push_back({.from = block, .to = (block + 1) % length, .flags = arc_on_tree});
  }
  FlowSolver solver;
  EXPECT_FALSE(solver.solve(arcs, length));
  arcs[length / 2].flags = 0;
  arcs[length / 2].count = 9;
  ASSERT_TRUE(solver.solve(arcs, length));
  EXPECT_EQ(std::ranges::count(arcs, 9, &Arc::count), length);
}

TEST(GcovSourcePath, HasOneSpelling) {
  struct Case {
    std::string_view directory, file, path;
  };
  for (const Case& c : std::initializer_list<Case>{{"/b", "core/../grid.h", "/b/grid.h"},
                                                   {"/b/obj", "../a.c", "/b/a.c"},
                                                   {"/b", "/usr/./x.h", "/usr/x.h"},
                                                   {"", "./a.c", "a.c"},
                                                   {"C:\\b", "src\\a.c", "C:/b/src/a.c"},
                                                   {"C:\\b", "D:/a.c", "D:/a.c"},
                                                   {"/b", "<built-in>", "<built-in>"}}) {
    EXPECT_EQ(source_path(c.directory, c.file), c.path);
  }
}

}  // namespace
}  // namespace profgate::readers::gcov
