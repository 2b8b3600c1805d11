#include "report/result/html_breakdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "profgate/match/match.hpp"
#include "profgate/util/figures.hpp"
#include "report/common/html.hpp"
#include "report/common/source_link.hpp"
#include "report/common/widgets.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

void write_change(JsonWriter& json, const BeforeAfter& cost) {
  if (cost.base != 0) {
    json.value(cost.growth() / std::abs(cost.base));
  } else {
    cost.candidate > 0 ? json.value("new") : json.value(nullptr);
  }
  json.value(cost.growth());
}

void write_own_cost(JsonWriter& json, const FunctionRow& row) {
  write_change(json, {row.base.value_or(0), row.candidate.value_or(0)});
  if (row.interval && is_telling(row.interval, row.base.value_or(0))) {
    json.values(std::array{row.interval->low, row.interval->high});
  } else {
    row.interval ? json.value("too noisy") : json.value(nullptr);
  }
  json.value(row.base);
  json.value(row.candidate);
}

void write_charged_cost(JsonWriter& json, const FunctionRow& row) {
  const BeforeAfter cost = row.charged_to_callers.value_or(BeforeAfter());
  write_change(json, cost);
  json.value(nullptr);
  json.value(cost.base);
  json.value(cost.candidate);
}

std::string plain_place(const Location& location) { return plain_text(place_phrase(location).text); }

class BreakdownPage {
 public:
  BreakdownPage(std::span<const Finding* const> findings, const std::string& source_url)
      : source_url_(source_url) {
    for (const Finding* finding : findings) {
      if (finding->function.empty()) {
        continue;
      }
      auto& lines = blamed_lines_[finding->function];
      lines.push_back(plain_place(finding->location));
      std::ranges::transform(finding->lines, std::back_inserter(lines), plain_place, &LineChange::location);
      if (finding->status == Status::fail) {
        culprits_.push_back(finding->function);
      }
    }
  }

  [[nodiscard]] std::string flame(const WorkloadResult& workload, const Breakdown& breakdown) const {
    FlameGraph graph{.nodes = breakdown.flame,
                     .unit = breakdown.unit,
                     .differential = true,
                     .estimated = breakdown.flame_estimated,
                     .culprits = culprits_};
    if (const auto total = std::ranges::find(workload.totals, breakdown.event, &Total::event);
        total != workload.totals.end()) {
      graph.total = {total->base, total->candidate};
      graph.noise = total->interval ? (total->interval->high - total->interval->low) / 2 : 0;
    }
    for (const FlameNode& node : breakdown.flame) {
      graph.places.try_emplace(node.function, lines_of(node.function));
    }
    for (const FunctionRow& row : breakdown.rows) {
      if (const auto found = graph.places.find(row.function);
          found != graph.places.end() && !row.location.file.empty()) {
        found->second.push_back(plain_place(row.location));
      }
    }
    std::erase_if(graph.places, [](const auto& entry) { return entry.second.empty(); });
    return flame_widget(graph);
  }

  /// The program's own functions, and folded below them the library's.
  [[nodiscard]] std::string tables(const Breakdown& breakdown) const {
    std::vector<const FunctionRow*> own;
    std::vector<const FunctionRow*> library;
    for (const FunctionRow& row : breakdown.rows) {
      if (row.charged_to_callers) {
        library.push_back(&row);
      }
      if (!row.charged_to_callers || row.base.value_or(0) + row.candidate.value_or(0) > 0) {
        own.push_back(&row);
      }
    }
    if (library.empty()) {
      return table(own, breakdown.unit, write_own_cost);
    }
    std::ranges::stable_sort(library, {}, [](const FunctionRow* row) {
      const BeforeAfter cost = row->charged_to_callers.value_or(BeforeAfter());
      return std::pair(-std::abs(cost.growth()), -cost.candidate);
    });
    return R"(<p class="caption">Each figure includes the library functions that the function calls.</p>)" +
           table(own, breakdown.unit, write_own_cost) +
           html_details({count_of(static_cast<double>(library.size()), "library function") +
                         ", counted above in the callers"},
                        table(library, breakdown.unit, write_charged_cost));
  }

 private:
  [[nodiscard]] std::vector<std::string> lines_of(const std::string& function) const {
    const auto found = blamed_lines_.find(function);
    return found == blamed_lines_.end() ? std::vector<std::string>() : found->second;
  }

  [[nodiscard]] std::string table(const std::vector<const FunctionRow*>& rows, const std::string& unit,
                                  void (*write_cost)(JsonWriter&, const FunctionRow&)) const {
    const auto subject = [&](std::size_t index) {
      const FunctionRow& row = *rows[index];
      const bool is_usual = row.match == describe(MatchReason::symbol);
      return RowSubject{row.function, row.location, is_usual ? std::string_view() : row.match,
                        lines_of(row.function)};
    };
    const auto write_figures = [&](JsonWriter& json, std::size_t index) {
      write_cost(json, *rows[index]);
      json.value(rows[index]->base_calls);
      json.value(rows[index]->candidate_calls);
    };
    return table_widget({.headings = {{"change", "change"},
                                      {"growth", "growth", unit},
                                      {"likely range", "interval", unit},
                                      {"baseline", "amount", unit},
                                      {"candidate", "amount", unit},
                                      {"calls before", "amount"},
                                      {"calls after", "amount"}},
                         .row_count = rows.size(),
                         .subject = subject,
                         .write_figures = write_figures,
                         .source_url = source_url_});
  }

  const std::string& source_url_;
  std::vector<std::string> culprits_;
  std::map<std::string, std::vector<std::string>> blamed_lines_;
};

}  // namespace

std::string html_breakdowns(const WorkloadResult& workload, std::span<const Finding* const> findings,
                            const std::string& source_url) {
  const BreakdownPage page(findings, source_url);
  std::string html;
  for (const Breakdown& breakdown : workload.breakdowns) {
    const std::string event = event_words(breakdown.event);
    html += html_section({fmt::format("Where the {} went", event)}, page.flame(workload, breakdown));
    html += html_section({fmt::format("Self {} by function", event)}, page.tables(breakdown));
  }
  return html;
}

}  // namespace profgate::report
