#include <array>

#include "report/common/format_table.hpp"
#include "report/trend/renderers.hpp"

namespace profgate {
namespace {

struct TrendFormat {
  std::string_view name;
  report::trend::Renderer* render;
};

constexpr std::array trend_formats{
    TrendFormat{"text", report::trend::as_text},   TrendFormat{"markdown", report::trend::as_markdown},
    TrendFormat{"junit", report::trend::as_junit}, TrendFormat{"json", report::trend::as_json},
    TrendFormat{"html", report::trend::as_html},
};

}  // namespace

std::vector<std::string_view> trend_format_names() { return report::format_names(trend_formats); }

std::string render_trend(const TrendResult& result, std::string_view format,
                         const TrendRenderOptions& options) {
  return report::find_format(trend_formats, format).render(result, options);
}

}  // namespace profgate
