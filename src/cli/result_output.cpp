#include "cli/result_output.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "profgate/report/result_formats.hpp"

namespace profgate::cli {

ResultOutput::ResultOutput(Options& options) : destinations_(options, result_format_names()) {
  options.value("source-url", "PREFIX", "link source lines to PREFIX/path#L12", source_url_);
}

void ResultOutput::check() { destinations_.check(); }

bool ResultOutput::needs_full_detail() const {
  return std::ranges::any_of(result_format_names(), [&](std::string_view format) {
    return destinations_.wants(format) && shows_full_detail(format);
  });
}

int ResultOutput::publish(Result result) const {
  drop_invalid_text(result);
  print_warnings(result.warnings);
  destinations_.write([&](std::string_view format, bool colour) {
    return render_result(result, format, {.colour = colour, .source_url = source_url_});
  });
  return result.fails_build ? exit_fail : exit_pass;
}

}  // namespace profgate::cli
