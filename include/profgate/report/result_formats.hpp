// Renders a comparison. Renderers are pure: the same result and options always give the same bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/report/result.hpp"
#include "profgate/util/input.hpp"

namespace profgate {

struct RenderOptions {
  bool colour = false;
  /// Put before "path#L12" to link to a source line; empty for no links.
  std::string source_url;
};

/// The default first.
[[nodiscard]] std::vector<std::string_view> result_format_names();

/// It lists every function, or draws the flame graph.
[[nodiscard]] bool shows_full_detail(std::string_view format);

/// Drops the bytes that JSON cannot hold, so that the result renders alike before and after it is saved.
void drop_invalid_text(Result& result);

[[nodiscard]] std::string render_result(const Result& result, std::string_view format,
                                        const RenderOptions& options);

/// Reads back the "json" format. The file is untrusted: throws unless it is a whole, consistent result.
[[nodiscard]] Result read_result(const Input& input);

}  // namespace profgate
