#include "profgate/report/explanation.hpp"

#include <fmt/core.h>

#include "profgate/util/text.hpp"
#include "report/common/terminal.hpp"

namespace profgate {

std::string render_explanations(std::span<const Explanation> explanations, bool colour) {
  using report::Tone;
  report::Terminal out(colour);
  for (const Explanation& explanation : explanations) {
    const auto& [file, line] = explanation.location;
    const std::string place = line == 0 ? file : fmt::format("{}:{}", file, line);
    out.gap();
    out.line(0, {{as_code(explanation.function), Tone::strong},
                 {fmt::format("  {}({})", place.empty() ? "" : as_code(place) + " ", explanation.context),
                  Tone::dim}});
    for (const auto& [label, sentences] : explanation.topics) {
      out.line(2, {{label, Tone::dim}});
      for (const std::string& sentence : sentences) {
        out.paragraph(4, {sentence});
      }
    }
  }
  return std::move(out).finish();
}

}  // namespace profgate
