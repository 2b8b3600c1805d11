#include <algorithm>

#include "report/common/terminal.hpp"
#include "report/result/wording.hpp"
#include "report/trend/renderers.hpp"
#include "report/trend/tables.hpp"

namespace profgate::report::trend {

std::string as_text(const TrendResult& result, const TrendRenderOptions& options) {
  constexpr std::size_t most = 20;
  const auto notices = notices_of(result);
  const auto fresh = static_cast<std::size_t>(std::ranges::count_if(notices, &Notice::is_new));
  const auto shown = std::span(notices).first(std::min(fresh, most));
  Terminal out(options.colour);
  out.line(0, {verdict_badge(result.verdict), {"  " + summary(result, notices)}});
  for (const Notice& notice : shown) {
    out.gap();
    out.line(2, {status_phrase(notice.change->status),
                 {"  " + subject(result, *notice.workload, *notice.series), Tone::strong},
                 {"  " + figures(notice)}});
    out.line(8, {{"between " + commit_range(notice, {}).text}});
    for (const std::string& detail : details(notice)) {
      out.paragraph(8, {detail});
    }
  }
  if (fresh > most) {
    out.line(2, {{left_out(fresh - most, "finding"), Tone::dim}});
  }
  for (const Table& table :
       {totals(result, most), movers(result, 10), earlier_changes(result, notices, most, {})}) {
    if (!table.rows.empty()) {
      out.gap();
      out.table(2, table);
    }
  }
  out.gap();
  for (const auto& [words, lines] :
       {std::pair(bisect_words, bisect_lines(shown)), {accept_words, accept_lines(shown)}}) {
    if (!lines.empty()) {
      out.line(2, {{std::string(words)}});
      for (const std::string& line : lines) {
        out.line(0, {{line}});
      }
      out.gap();
    }
  }
  out.paragraph(2, {scope(result), Tone::dim});
  return std::move(out).finish();
}

}  // namespace profgate::report::trend
