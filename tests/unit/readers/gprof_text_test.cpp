#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>
#include <string>

#include "profgate/util/error.hpp"
#include "readers/format.hpp"

namespace profgate::readers {
namespace {

std::string gprof_report(const std::string& name) {
  return std::string(Input::open("data/gprof-text/" + name + ".txt").content());
}

Profile read_gprof_text(const std::string& text) {
  const std::array files{Input("report.txt", text)};
  return gprof_text_format.read({.files = files, .options = {}});
}

TEST(GprofText, KnowsWhatOneSampleCosts) {
  struct Case {
    std::string report;
    double sample_cost;
  };
  // The BSD style does not print the period, and 5e-10 is far below what the seconds column can show.
  for (const Case& c : {Case{"brief", 0.01}, Case{"traditional", 0.01}, Case{"graph-only", 0.01},
                        Case{"wide-numbers", 1}, Case{"unit-ps", 0.0025}}) {
    SCOPED_TRACE(c.report);
    const Profile profile = read_gprof_text(gprof_report(c.report));
    EXPECT_EQ(profile.metrics.at(0).kind, MetricKind::sampled);
    EXPECT_DOUBLE_EQ(profile.metrics.at(0).sample_cost, c.sample_cost);
  }
}

TEST(GprofText, SaysHowFarItCanBeTrusted) {
  const Profile whole = read_gprof_text(gprof_report("brief"));
  EXPECT_TRUE(whole.calls_exact);
  EXPECT_FALSE(whole.names_exact);
  EXPECT_FALSE(whole.cut_short);
  EXPECT_FALSE(read_gprof_text(gprof_report("mingw64-garbage-counts")).calls_exact);
}

TEST(GprofText, NoCutLosesTimeUnnoticed) {
  const std::string text = gprof_report("brief");
  const double total = sum(read_gprof_text(text).summed_self(0));
  for (std::size_t size = text.find("name") + 4; size < text.size(); size += 3) {
    const Profile cut = read_gprof_text(text.substr(0, size));
    EXPECT_TRUE(cut.cut_short || !cut.defects.empty() || std::abs(sum(cut.summed_self(0)) - total) < 1e-9)
        << size;
  }
}

TEST(GprofText, DamageGivesAnErrorOrASoundProfile) {
  constexpr std::string_view noise = "0123456789 \n[]()<>+/-.,@:\xa0\xc2";
  std::mt19937 random(1);
  for (const char* name : {"brief", "line-level-statics", "traditional"}) {
    const std::string original = gprof_report(name);
    for (int trial = 0; trial < 200; ++trial) {
      std::string text = original;
      for (int edit = 0; edit < 20; ++edit) {
        const std::size_t at = random() % text.size();
        const std::size_t removed = random() % 12;
        text.replace(at, removed, 1, noise[random() % noise.size()]);
      }
      try {
        const Profile profile = read_gprof_text(text);
        EXPECT_TRUE(std::isfinite(sum(profile.summed_self(0))));
        for (const Edge& edge : profile.edges) {
          EXPECT_LT(std::max(edge.caller, edge.callee), profile.functions.size());
        }
      } catch (const Error& error) {
        EXPECT_TRUE(std::string_view(error.what()).starts_with("report.txt"));
      }
    }
  }
}

}  // namespace
}  // namespace profgate::readers
