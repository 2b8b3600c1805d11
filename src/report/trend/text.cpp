#include <utility>

#include "profgate/util/lists.hpp"
#include "report/common/terminal.hpp"
#include "report/result/wording.hpp"
#include "report/trend/names.hpp"
#include "report/trend/remedies.hpp"
#include "report/trend/renderers.hpp"
#include "report/trend/summary.hpp"
#include "report/trend/tables.hpp"
#include "report/trend/wording.hpp"

namespace profgate::report::trend {

std::string as_text(const TrendResult& result, const TrendRenderOptions& options) {
  constexpr std::size_t most = 20;
  const auto notices = notices_of(result);
  const auto fresh = new_notices(notices);
  const auto shown = first_items(fresh, most);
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
  if (fresh.size() > most) {
    out.line(2, {{left_out(fresh.size() - most, "finding"), Tone::dim}});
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
