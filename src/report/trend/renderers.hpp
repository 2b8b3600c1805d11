// The formats of a trend.
#pragma once

#include <string>

#include "profgate/report/trend_formats.hpp"
#include "report/common/json_writer.hpp"

namespace profgate::report::trend {

using Renderer = std::string(const TrendResult& result, const TrendRenderOptions& options);

Renderer as_text;
Renderer as_markdown;
Renderer as_junit;
Renderer as_json;
Renderer as_html;

/// The members of a run's JSON object.
void write_label(JsonWriter& json, const RunLabel& label);

}  // namespace profgate::report::trend
