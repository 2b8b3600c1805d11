// The formats of a comparison, a file for each.
#pragma once

#include <string>

#include "profgate/report/result_formats.hpp"

namespace profgate::report {

using ResultRenderer = std::string(const Result& result, const RenderOptions& options);

ResultRenderer result_text;
ResultRenderer result_markdown;
ResultRenderer result_junit;
ResultRenderer result_json;
ResultRenderer result_html;
ResultRenderer result_sarif;
ResultRenderer result_github;
ResultRenderer result_gitlab;
ResultRenderer result_bencher;
ResultRenderer result_benchmark_action;

}  // namespace profgate::report
