// The trend page. web/trend.js draws each workload's charts and table from the data written here.
#include "report/common/html.hpp"

#include <fmt/core.h>

#include "profgate/util/dates.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/result/wording.hpp"
#include "report/trend/names.hpp"
#include "report/trend/remedies.hpp"
#include "report/trend/renderers.hpp"
#include "report/trend/summary.hpp"
#include "report/trend/tables.hpp"
#include "report/trend/wording.hpp"

namespace profgate::report::trend {
namespace {

std::string notice_card(const TrendResult& result, const Notice& notice, std::string_view commit_url) {
  const Phrase status = status_phrase(notice.change->status);
  return fmt::format(
      "<article class=\"finding {0}\"><h3><span class=\"tag {0}\">{1}</span> <span>{2}</span></h3>\n"
      "<p>{3}<br>between {4}</p>\n{5}</article>\n",
      tone_class(status.tone), status.text, html_text({subject(result, *notice.workload, *notice.series)}),
      html_text({figures(notice)}), html_text(commit_range(notice, commit_url)), html_list(details(notice)));
}

void write_chart_series(JsonWriter& json, const WorkloadTrend& workload, const TrendSeries& series) {
  json.member("name", series.is_function || series.unit.empty() ? series.name : total_words(series));
  json.member("isFunction", series.is_function);
  json.key("formerNames").values(series.former_names);
  json.member("event", series.event);
  json.member("unit", series.unit);
  json.member("pinned", series.pinned_level);
  json.member("newest", series.newest_level);
  json.member("impact", series.impact);
  json.key("values").values(series.values);
  if (const auto& creep = series.creep; creep && creep->status != TrendStatus::minor) {
    json.key("creep").object([&] {
      json.member("label", change_words({&workload, &series, &*creep}));
      json.member("status", status_word(creep->status));
    });
  }
  json.key("steps").array([&] {
    if (series.values.empty()) {
      return;
    }
    for (const LevelChange& change : series.change_points) {
      json.object([&] {
        json.member("index", change.index);
        json.member("before", change.before);
        json.member("after", change.after);
        json.member("status", status_word(change.status));
      });
    }
  });
}

std::string workload_widget(const WorkloadTrend& workload, std::string_view commit_url) {
  JsonWriter json;
  json.flat_object([&] {
    json.member("pinned", workload.pinned());
    json.key("broken").array([&] {
      for (const Gap& gap : workload.gaps) {
        for (std::size_t run = gap.first; run <= gap.last && gap.finding && !gap.is_column; ++run) {
          json.value(run);
        }
      }
    });
    json.key("runs").array([&] {
      for (std::size_t i = 0; i < workload.runs.size(); ++i) {
        const RunLabel& run = workload.runs[i];
        json.object([&] {
          json.member("name", run_name(workload, i));
          json.member("isTag", !run.tags.empty());
          json.member("day", run.date ? format_day(*run.date) : "");
          json.member("link", commit_link(run, commit_url));
        });
      }
    });
    json.key("series").array([&] {
      for (const TrendSeries& series : workload.series) {
        if (!is_always_zero(series)) {
          json.object([&] { write_chart_series(json, workload, series); });
        }
      }
    });
  });
  return html_widget("trend", std::move(json).finish());
}

/// In the order of their notices, and then as they stand. The charts of a whole suite would be too much to
/// load.
std::vector<const WorkloadTrend*> workloads_to_chart(const TrendResult& result,
                                                     std::span<const Notice> notices) {
  constexpr std::size_t most = 30;
  std::vector<const WorkloadTrend*> charted;
  for (std::size_t i = 0; i < notices.size() + result.workloads.size() && charted.size() < most; ++i) {
    add_once(charted, i < notices.size() ? notices[i].workload : &result.workloads[i - notices.size()]);
  }
  return charted;
}

}  // namespace

std::string as_html(const TrendResult& result, const TrendRenderOptions& options) {
  constexpr std::size_t most_cards = 12;
  constexpr std::size_t most_totals = 2000;
  const auto notices = notices_of(result);
  const auto fresh = new_notices(notices);
  const auto shown = first_items(fresh, most_cards);
  const Phrase badge = verdict_badge(result.verdict);
  std::string body = html_banner(badge, summary(result, notices)) + html_aside(scope(result));
  body += html_section({"Warnings", Tone::doubt}, html_list(trend_warnings(result)));
  body += "<div class=\"cards\">\n";
  for (const Notice& notice : shown) {
    body += notice_card(result, notice, options.commit_url);
  }
  body += "</div>\n" +
          (fresh.size() > most_cards ? html_aside(left_out(fresh.size() - most_cards, "finding")) : "");
  if (const auto commands = bisect_lines(shown); !commands.empty()) {
    body += html_section({"Find the commit"}, fmt::format("<p>{}</p>{}", bisect_words, html_lines(commands)));
  }
  const auto charted = workloads_to_chart(result, notices);
  for (const WorkloadTrend* workload : charted) {
    const std::string name = result.workloads.size() > 1 ? as_code(workload->name) : "History";
    body += html_section({name + (workload->per_iteration ? ", for one iteration" : "")},
                         workload_widget(*workload, options.commit_url));
  }
  if (charted.size() < result.workloads.size()) {
    body += html_section({fmt::format("All {}s", workload_noun(result))},
                         html_aside("`profgate trend --name NAME` charts any one of them.") +
                             html_table(totals(result, most_totals)));
  }
  body +=
      html_section({"Other changes"}, html_table(earlier_changes(result, notices, 100, options.commit_url)));
  if (const auto waivers = accept_lines(fresh); !waivers.empty()) {
    body += html_section({"Accept this"}, fmt::format("<p>{}</p>{}", html_text({std::string(accept_words)}),
                                                      html_lines(waivers)));
  }
  return html_page({.title = fmt::format("{}: {}", badge.text, summary(result, notices)),
                    .body = std::move(body),
                    .assets = {"trend.css", "table.js", "chart.js", "trend.js"}});
}

}  // namespace profgate::report::trend
