#include "policy/document.hpp"

#include <algorithm>

#include "policy/entries.hpp"
#include "policy/limits.hpp"
#include "profgate/policy/values.hpp"
#include "profgate/util/text.hpp"

namespace profgate::language {
namespace {

constexpr std::string_view top_example = "total: {warn: +1%, fail: +2%}";

/// Returns the section, if there is one, for its other keys.
std::optional<Section> merge_limits(const std::optional<Field>& field, const Words& keys,
                                    const Quantity& quantity, Limits& limits) {
  if (!field) {
    return std::nullopt;
  }
  if (field->is_none()) {
    limits = {};
    return std::nullopt;
  }
  Section section(*field, keys, field->key().text + ": {warn: +2%, fail: +5%}");
  read_limits(section, quantity, limits);
  return section;
}

void merge_gates(const Section& top, Policy& policy) {
  if (const auto hot = top.find("hot")) {
    policy.hot = read_share(*hot);
    if (policy.hot == 0) {
      throw hot->error("with 'hot' at 0%, no function is gated", "if you mean that, write 'functions: none'");
    }
  }
  const Words keys{"warn", "fail", "max"};
  merge_limits(
      top.find("total"), keys,
      {.name = "'total', which is for exact costs ('total_time' is for time)", .count = true, .bytes = true},
      policy.total);
  merge_limits(top.find("total_time"), keys, {.name = "'total_time'", .seconds = true}, policy.total_time);
  merge_limits(top.find("peak_memory"), keys, {.name = "'peak_memory'", .bytes = true}, policy.peak_memory);
  merge_limits(top.find("elapsed_time"), keys, {.name = "'elapsed_time'", .seconds = true},
               policy.elapsed_time);
  for (std::size_t i = 0; i < side_event_names.size(); ++i) {
    Quantity quantity = quantity_of(Measure::total, side_event_names.at(i));
    quantity.share = false;
    merge_limits(top.find(side_event_names.at(i)), keys, quantity, policy.side_events.at(i));
  }
  const auto functions = merge_limits(top.find("functions"), {"warn", "fail", "max", "min_impact"},
                                      quantity_of(Measure::self, ""), policy.functions);
  if (const auto impact = functions ? functions->find("min_impact") : std::nullopt) {
    policy.min_impact = impact->is_none() ? 0 : read_share(*impact);
  }
}

WorkloadLimits read_workload_limits(const Field& field) {
  constexpr std::string_view example = R"(- {match: "BM_io*", total_time: {fail: +20%}})";
  Policy written;
  const auto sections = limit_sections(written);
  Words keys{"match"};
  std::ranges::transform(sections, std::back_inserter(keys), [](const auto& one) { return one.first; });
  const Section top(field, keys, example);
  WorkloadLimits entry{.match =
                           read_workload_pattern(top.require("match", "name a workload, or give a glob"))};
  merge_gates(top, written);
  for (std::size_t section = 0; section < sections.size(); ++section) {
    const auto limits = top.find(sections[section].first);
    const auto has = [&](std::string_view key) {
      return limits && !limits->is_none() &&
             std::ranges::any_of(limits->entries(example),
                                 [&](const Field& one) { return one.key().text == key; });
    };
    for (std::size_t key = 0; limits && key < limit_keys.size(); ++key) {
      if (const auto& [name, member] = limit_keys.at(key); limits->is_none() || has(name)) {
        entry.edits.push_back({section, key, sections[section].second->*member});
      }
    }
    entry.min_impact = has("min_impact") ? written.min_impact : entry.min_impact;
  }
  if (entry.edits.empty() && !entry.min_impact) {
    throw field.error("this entry under 'workloads' changes no limit",
                      "write it like " + std::string(example));
  }
  return entry;
}

template <class Entry>
void append_entries(const std::optional<Field>& field, Entry (*read)(const Field&),
                    std::vector<Entry>& entries) {
  if (field && field->is_none()) {
    entries.clear();
  } else if (field) {
    for (const Field& item : field->items()) {
      entries.push_back(read(item));
    }
  }
}

void append_patterns(const std::optional<Field>& field, NamePattern::Anchor anchor, NamePattern& pattern) {
  if (field && field->is_none()) {
    pattern = {};
  } else if (field) {
    std::vector<std::string> all = pattern.alternatives();
    std::ranges::move(read_patterns(*field), std::back_inserter(all));
    pattern = NamePattern(std::move(all), anchor);
  }
}

void merge_renames(const Field& field, std::vector<Rename>& renames) {
  if (field.is_none()) {
    renames.clear();
    return;
  }
  std::vector<Rename> merged;
  for (const Field& entry : field.entries("renames: {old_name: new_name}")) {
    merged.push_back(
        {.from = read_function_name({entry.key(), entry.key()}), .to = read_function_name(entry)});
    std::erase_if(renames, [&](const Rename& inherited) { return inherited.from == merged.back().from; });
  }
  std::ranges::move(merged, std::back_inserter(renames));
}

void merge_trend(const Field& field, TrendPolicy& trend) {
  const Section section(field, {"step", "creep", "recent_runs", "since"}, "trend: {step: {fail: +2%}}");
  const Quantity any_series{.name = "a trend, whose series differ in unit"};
  merge_limits(section.find("step"), {"warn", "fail"}, any_series, trend.step);
  merge_limits(section.find("creep"), {"warn", "fail"}, any_series, trend.creep);
  if (const auto runs = section.find("recent_runs")) {
    trend.recent_runs = parse_u64(runs->word()).value_or(0);
    if (trend.recent_runs == 0) {
      throw runs->error("'recent_runs' cannot be " + excerpt(runs->word()), "give a whole number from 1");
    }
  }
  if (const auto since = section.find("since")) {
    trend.since = since->is_none() ? "" : since->word();
  }
}

void merge_reactions(const Field& field, Policy& policy) {
  const Section section(field, {"inconclusive", "unmatched_rule", "different_run_counts", "confidence"},
                        "policy: {inconclusive: fail}");
  for (const auto& [key, reaction] :
       {std::pair{"inconclusive", &policy.inconclusive}, std::pair{"unmatched_rule", &policy.unmatched_rule},
        std::pair{"different_run_counts", &policy.different_run_counts}}) {
    if (const auto chosen = section.find(key)) {
      *reaction = static_cast<Reaction>(chosen->choice({reaction_names.begin(), reaction_names.end()}));
    }
  }
  if (const auto confidence = section.find("confidence")) {
    const std::string text = confidence->word();
    try {
      policy.confidence = parse_confidence(text);
    } catch (const Error& problem) {
      throw confidence->error(problem.what(), problem.cure());
    }
  }
}

}  // namespace

/// The version comes first: a later one's keys are not misspellings.
Section top_section(const Node& root) {
  const Field whole(root, root);
  for (const Field& entry : whole.entries(top_example)) {
    if (entry.key().text == "version" && parse_double(entry.word()) != 1) {
      throw entry.error("unknown version " + excerpt(entry.word()),
                        "this profgate reads 'version: 1'; a later version needs a later profgate");
    }
  }
  return {whole,
          {"version", "extends", "hot", "total", "total_time", "elapsed_time", "peak_memory", "allocations",
           "allocated_bytes", "system_calls", "functions", "rules", "workloads", "charge_to_caller", "ignore",
           "renames", "accept", "trend", "policy"},
          top_example};
}

void merge_document(const Section& top, Policy& policy) {
  merge_gates(top, policy);
  append_entries(top.find("rules"), read_rule, policy.rules);
  append_entries(top.find("workloads"), read_workload_limits, policy.workloads);
  append_patterns(top.find("charge_to_caller"), NamePattern::Anchor::start, policy.charge_to_caller);
  append_patterns(top.find("ignore"), NamePattern::Anchor::any_scope, policy.ignore);
  if (const auto renames = top.find("renames")) {
    merge_renames(*renames, policy.renames);
  }
  for (const Field& entry : top.field().entries(top_example)) {
    if (entry.key().text == "accept") {
      append_entries(entry, read_waiver, policy.waivers);
    }
  }
  if (const auto trend = top.find("trend")) {
    merge_trend(*trend, policy.trend);
  }
  if (const auto reactions = top.find("policy")) {
    merge_reactions(*reactions, policy);
  }
}

}  // namespace profgate::language
