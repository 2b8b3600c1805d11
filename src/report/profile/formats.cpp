#include <array>

#include "report/common/format_table.hpp"
#include "report/profile/renderers.hpp"

namespace profgate {
namespace {

struct ProfileFormat {
  std::string_view name;
  report::ProfileRenderer* render;
  report::WorkloadsRenderer* render_many;
};

constexpr std::array profile_formats{
    ProfileFormat{"text", report::profile_text, report::workloads_text},
    ProfileFormat{"markdown", report::profile_markdown, report::workloads_markdown},
    ProfileFormat{"json", report::profile_json, report::workloads_json},
    ProfileFormat{"folded", report::profile_folded, report::workloads_folded},
    ProfileFormat{"html", report::profile_html, report::workloads_html},
};

}  // namespace

std::vector<std::string_view> profile_format_names() { return report::format_names(profile_formats); }

std::string render_profile(std::span<const EvidenceView> views, std::string_view format,
                           const RenderOptions& options) {
  const ProfileFormat& found = report::find_format(profile_formats, format);
  return views.size() == 1 ? found.render(views.front(), options) : found.render_many(views, options);
}

}  // namespace profgate
