#include <array>

#include "report/common/format_table.hpp"
#include "report/profile/renderers.hpp"

namespace profgate {
namespace {

struct ProfileFormat {
  std::string_view name;
  std::string (*render)(const EvidenceView&, const RenderOptions&);
};

constexpr std::array profile_formats{
    ProfileFormat{"text", report::profile_text}, ProfileFormat{"markdown", report::profile_markdown},
    ProfileFormat{"json", report::profile_json}, ProfileFormat{"folded", report::profile_folded},
    ProfileFormat{"html", report::profile_html},
};

}  // namespace

std::vector<std::string_view> profile_format_names() { return report::format_names(profile_formats); }

std::string render_profile(const EvidenceView& view, std::string_view format, const RenderOptions& options) {
  return report::find_format(profile_formats, format).render(view, options);
}

}  // namespace profgate
