#include "profgate/diff/patch.hpp"

#include <gtest/gtest.h>

#include "profgate/util/error.hpp"

namespace profgate {

TEST(Patch, KeepsEditedCodeAndDropsLayout) {
  const auto files = parse_patch(R"(diff --git "a/caf\303\251.c" "b/caf\303\251.c"
--- "a/caf\303\251.c"
+++ "b/caf\303\251.c"
@@ -10,5 +10,6 @@ int hash(int key) {
+  // Mix the bits.
-  key ^= 1;
+    key  ^= 1;
 }
 int next(int key) {
-  return key;
+++ key;
 }
)",
                                 "x.diff");
  ASSERT_EQ(files.size(), 1U);
  EXPECT_EQ(files[0].path, "caf\xc3\xa9.c");
  ASSERT_EQ(files[0].lines.size(), 2U);
  EXPECT_EQ(files[0].lines[1].line, 14U);
  EXPECT_EQ(files[0].lines[1].within, "int next(int key) {");
}

TEST(Patch, TellsCodeFromWhatOnlyLooksLikeACommentOrLayout) {
  const auto edited_lines = [](const std::string& before, const std::string& after) {
    return parse_patch("+++ b/a.c\n@@ -1 +1 @@\n-" + before + "\n+" + after + "\n", "x.diff")
        .at(0)
        .lines.size();
  };
  EXPECT_EQ(edited_lines(R"(get("\"//a", 1);)", R"(get("\"//a", 9);)"), 2U);
  EXPECT_EQ(edited_lines(R"(split(" ");)", R"(split("");)"), 2U);
  EXPECT_EQ(edited_lines("/* rounds */ n = 1;", "/* rounds */ n = 9;"), 2U);
  EXPECT_EQ(edited_lines("put('\"'); // one", "put( '\"' ); // two"), 0U);
}

TEST(Patch, AnEmptyOneChangesNothingAndOtherTextIsRefused) {
  EXPECT_TRUE(parse_patch("\n", "x.diff").empty());
  EXPECT_THROW((void)parse_patch("hello\n", "x.diff"), Error);
  EXPECT_THROW((void)parse_patch("+++ b/a.c\n@@ nonsense\n", "x.diff"), Error);
}

}  // namespace profgate
