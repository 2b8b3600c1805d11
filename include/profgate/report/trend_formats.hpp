// Renders a trend, and the list of a store's runs. The same input always gives the same bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/history/trend_result.hpp"

namespace profgate {

struct TrendRenderOptions {
  bool colour = false;
  /// Put before a commit's hash to link to it; empty for no links.
  std::string commit_url;
};

// The default first.
[[nodiscard]] std::vector<std::string_view> trend_format_names();
[[nodiscard]] std::vector<std::string_view> listing_format_names();

/// Sentences.
[[nodiscard]] std::vector<std::string> trend_warnings(const TrendResult& result);
[[nodiscard]] std::string render_trend(const TrendResult& result, std::string_view format,
                                       const TrendRenderOptions& options);
[[nodiscard]] std::string render_listing(const StoreListing& listing, std::string_view format, bool colour);

}  // namespace profgate
