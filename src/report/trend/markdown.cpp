#include "report/common/markdown.hpp"

#include <fmt/core.h>

#include "profgate/util/lists.hpp"
#include "report/result/wording.hpp"
#include "report/trend/names.hpp"
#include "report/trend/remedies.hpp"
#include "report/trend/renderers.hpp"
#include "report/trend/summary.hpp"
#include "report/trend/tables.hpp"
#include "report/trend/wording.hpp"

namespace profgate::report::trend {

std::string as_markdown(const TrendResult& result, const TrendRenderOptions& options) {
  constexpr std::size_t most = 20;
  constexpr std::size_t part_budget = 9000;  // Seven parts stay within the 65,536 characters of a comment.
  const auto notices = notices_of(result);
  const auto fresh = new_notices(notices);
  const auto shown = first_items(fresh, most);
  std::string text = fmt::format("## {}: {}\n\n", verdict_badge(result.verdict).text,
                                 markdown_text({summary(result, notices)}));
  text += markdown_items(fresh.size(), part_budget, "finding", [&](std::size_t i) {
    const Notice& notice = fresh[i];
    return fmt::format("**{}** {} {} between {}\n\n{}", status_word(notice.change->status),
                       markdown_text({subject(result, *notice.workload, *notice.series)}),
                       markdown_text({figures(notice)}),
                       markdown_text(commit_range(notice, options.commit_url)),
                       markdown_list(details(notice), part_budget / 4, "line"));
  });
  auto commands = bisect_lines(shown);
  std::erase_if(commands, [](const std::string& line) { return line.size() > part_budget / most; });
  if (!commands.empty()) {
    text += fmt::format("{}\n\n{}\n", bisect_words, markdown_code_block("sh", commands));
  }
  const auto add_table = [&](std::string_view title, const Table& table) {
    text += table.rows.empty() ? "" : fmt::format("### {}\n\n{}", title, markdown_table(table, part_budget));
  };
  add_table("Totals", totals(result, most));
  add_table("Biggest movers", movers(result, 10));
  add_table("Other changes", earlier_changes(result, notices, most, options.commit_url));
  auto lines = accept_lines(shown);
  std::erase_if(lines, [](const std::string& line) { return line.size() > part_budget / most; });
  if (lines.size() > 1) {
    text += markdown_details("Accept this",
                             fmt::format("{}\n\n{}", accept_words, markdown_code_block("yaml", lines)));
  }
  return text + markdown_list(trend_warnings(result), part_budget, "warning") +
         markdown_text({scope(result)}) + "\n";
}

}  // namespace profgate::report::trend
