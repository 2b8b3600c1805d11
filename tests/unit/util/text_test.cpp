#include "profgate/util/text.hpp"

#include <gtest/gtest.h>

#include <array>

#include "profgate/util/figures.hpp"
#include "profgate/util/log_text.hpp"

namespace profgate {

TEST(Text, PrintableKeepsLettersAndDisarmsTheRest) {
  EXPECT_EQ(printable("caf\xc3\xa9"), "caf\xc3\xa9");
  EXPECT_EQ(printable("a\n\x1b[31m\xffz"), "a??[31mz");
  EXPECT_EQ(as_code("a`b"), "`a'b`");
}

TEST(Text, NumbersMustFillTheText) {
  EXPECT_EQ(parse_u64("18446744073709551615"), UINT64_MAX);
  EXPECT_FALSE(parse_u64("12x"));
  EXPECT_FALSE(parse_u64("-3"));
  EXPECT_FALSE(parse_double("nan"));
}

TEST(Text, SuggestsOnlyCloseSpellings) {
  const std::array<std::string_view, 3> choices{"total", "total_time", "functions"};
  EXPECT_EQ(nearest_spelling("totla", choices), "total");
  EXPECT_EQ(nearest_spelling("Total-Time", choices), "total_time");
  EXPECT_FALSE(nearest_spelling("banana", choices));
}

TEST(Text, CountsSharedPathComponents) {
  EXPECT_EQ(shared_path_suffix("/a/src/x.c", "/b/src/x.c"), 2U);
  EXPECT_EQ(shared_path_suffix("x.c", "xx.c"), 0U);
}

TEST(Figures, ReadAsPeopleWriteThem) {
  EXPECT_EQ(format_count(578863), "578,863");
  EXPECT_EQ(format_count(99.999), "100");
  EXPECT_EQ(format_count(-2.5), "-2.5");
  EXPECT_EQ(format_amount(0.016, "seconds"), "16 ms");
  EXPECT_EQ(format_change(100, 119.6), "+19.6%");
  EXPECT_EQ(format_change(0, 5), "new");
  EXPECT_EQ(format_change(-0.0001), "+0.0%");
}

TEST(LogLine, IsNeverAWorkflowCommand) {
  EXPECT_EQ(log_line("  ::error::x"), "  : :error::x");
  EXPECT_EQ(log_line("a ##[group]b\n::set-output"), "a ## [group]b?::set-output");
  EXPECT_EQ(log_line("ns::f"), "ns::f");
}

}  // namespace profgate
