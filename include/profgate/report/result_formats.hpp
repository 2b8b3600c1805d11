// Renders a comparison. Renderers are pure: the same result and options always give the same bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/rules/result.hpp"

namespace profgate {

struct RenderOptions {
  bool colour = false;
  /// Put before "path#L12" to link to a source line; empty for no links.
  std::string source_url;
};

/// The default first.
[[nodiscard]] std::vector<std::string_view> result_format_names();

[[nodiscard]] std::string render_result(const Result& result, std::string_view format,
                                        const RenderOptions& options);

}  // namespace profgate
