#include "policy/entries.hpp"

#include <fmt/core.h>

#include "policy/glob.hpp"
#include "policy/limits.hpp"
#include "policy/regex.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace language {
namespace {

/// Catches a list without its brackets, and a name that a list's commas have cut in pieces.
void check_commas(const Field& field, const std::string& glob) {
  std::ptrdiff_t depth = 0;
  for (std::size_t i = 0; i < glob.size(); ++i) {
    if (const std::size_t length = operator_length(glob, i); length != 0) {
      i += length - 1;
    } else if (glob[i] == '(' || glob[i] == '<') {
      ++depth;
    } else if (glob[i] == ')' || glob[i] == '>') {
      --depth;
    } else if (glob[i] == ',' && depth == 0 && !std::string_view(glob).substr(0, i).ends_with("operator")) {
      throw field.error(excerpt(glob) + " is read as one pattern",
                        "write several as a list: [first, second]");
    }
  }
  if (depth > 0) {
    throw field.error(excerpt(glob) + " has a bracket that is not closed",
                      "inside [] or {}, a comma ends the value; put a name that holds one in quotes");
  }
}

void check_regex(const Field& field, std::string_view pattern) {
  try {
    compile_regex(pattern)("");
  } catch (const Error& problem) {
    throw field.error(problem.what(), problem.cure());
  }
}

/// As read_patterns, where none would select nothing, or everything.
std::vector<std::string> read_selector(const std::optional<Field>& field) {
  if (!field) {
    return {};
  }
  auto patterns = read_patterns(*field);
  if (patterns.empty()) {
    throw field->error(excerpt(field->key().text) + " has no pattern", "give it a name, a glob or a /regex/");
  }
  return patterns;
}

Measure read_measure(const Section& section) {
  const auto field = section.find("metric");
  return field ? static_cast<Measure>(field->choice({measure_names.begin(), measure_names.end()}))
               : Measure::self;
}

RulePosition entry_position(const Field& field) {
  return {.file = std::string(field.value().position.file), .line = field.value().position.line};
}

void read_waiver_subject(const Section& section, Waiver& waiver) {
  const auto total = section.find("total");
  if (!total) {
    waiver.function = read_function_name(
        section.require("function", "name the function, or a whole-program figure with 'total: work'"));
    waiver.file = section.text_or_empty("file");
    waiver.measure = read_measure(section);
    waiver.event = section.word_or_empty("event");
    return;
  }
  for (const std::string_view key : {"function", "file", "metric", "event"}) {
    if (const auto extra = section.find(key)) {
      throw Error(extra->key().position, fmt::format("a waiver for a total has no '{}'", key),
                  "remove it; or, for a function's cost with its callees, write 'metric: total'");
    }
  }
  waiver.event = total->word();
}

}  // namespace

std::vector<std::string> read_patterns(const Field& field) {
  std::vector<std::string> patterns;
  for (const Field& item : field.items()) {
    const std::string& pattern = patterns.emplace_back(item.word());
    if (is_regex(pattern)) {
      check_regex(item, pattern);
    } else {
      check_commas(item, pattern);
    }
  }
  return patterns;
}

TextPattern read_workload_pattern(const std::optional<Field>& field) {
  std::vector<std::string> patterns;
  for (const Field& item : field ? field->items() : std::vector<Field>()) {
    // A test's name is free text, so commas and brackets need not balance.
    if (is_regex(patterns.emplace_back(item.text()))) {
      check_regex(item, patterns.back());
    }
  }
  return TextPattern::for_workloads(patterns.empty() ? read_selector(field) : std::move(patterns));
}

std::string read_function_name(const Field& field) {
  const std::string written = field.text();
  std::string name = compile_name_glob(written);
  if (is_regex(written) || has_wildcard(name)) {
    throw field.error(
        excerpt(written) + " is a pattern, where one function's name is needed",
        R"(write an entry for each function; a '*' or '?' that is part of the name is '\*' or '\?')");
  }
  return name;
}

FunctionRule read_rule(const Field& field) {
  const Section section(
      field,
      {"name", "match", "file", "caller", "workload", "metric", "event", "warn", "fail", "max", "min_impact"},
      "- {match: parse, fail: +5%}");
  FunctionRule rule;
  rule.workload = read_workload_pattern(section.find("workload"));
  rule.match = NamePattern(read_selector(section.require(
      "match", rule.workload.empty() ? R"(name a function, or all with match: "*")"
                                     : "name a function; limits for a whole workload go under 'workloads'")));
  rule.file = TextPattern::for_paths(read_selector(section.find("file")));
  rule.caller = NamePattern(read_selector(section.find("caller")));
  const auto name = section.find("name");
  rule.name = name ? name->text() : join(rule.match.alternatives(), ", ");
  rule.measure = read_measure(section);
  rule.event = section.word_or_empty("event");
  if (!section.find("warn") && !section.find("fail") && !section.find("max")) {
    throw field.error(fmt::format("the rule {} has no limit", excerpt(rule.name)),
                      "give it 'warn', 'fail' or 'max'; 'fail: none' lifts the limit");
  }
  read_limits(section, quantity_of(rule.measure, rule.event), rule.limits);
  if (const auto impact = section.find("min_impact")) {
    rule.min_impact = impact->is_none() ? 0 : read_share(*impact);
  }
  rule.position = entry_position(field);
  return rule;
}

Waiver read_waiver(const Field& field) {
  const Section section(field,
                        {"function", "total", "file", "workload", "metric", "event", "from", "up_to",
                         "down_to", "reason", "expires"},
                        "- {function: parse, from: 1000, up_to: 1200, reason: validates its input}");
  Waiver waiver;
  read_waiver_subject(section, waiver);
  waiver.workload = section.text_or_empty("workload");
  waiver.reason = section.require("reason", "say why the growth is accepted").text();

  Quantity quantity = quantity_of(waiver.measure, waiver.event);
  quantity.share = waiver.measure == Measure::share;
  quantity.count = true;   // A bare number is in the metric's own unit.
  quantity.whole = false;  // The mean of several runs.
  const Field from =
      section.require("from", "give the baseline's figure; 'profgate accept' writes it for you");
  const auto down_to = section.find("down_to");
  if (down_to && (section.find("up_to") || !waiver.function.empty())) {
    throw down_to->error("'down_to' is for a total, in place of 'up_to'",
                         "'profgate accept' writes it for you");
  }
  const Field bound =
      down_to ? *down_to : section.require("up_to", "give the highest figure that is accepted");
  waiver.accepts_fall = down_to.has_value();
  waiver.from = read_figure(from, quantity).value;
  waiver.up_to = read_figure(bound, quantity).value;
  if (down_to && waiver.up_to > waiver.from) {
    throw bound.error("'down_to' is above 'from'", "give the lowest figure that is accepted");
  }
  if (!down_to && waiver.up_to < waiver.from) {
    throw bound.error("'up_to' is below 'from'", "give the highest figure that is accepted, not the growth");
  }

  if (const auto expires = section.find("expires")) {
    waiver.expires = expires->word();
    if (!is_date(waiver.expires)) {
      throw expires->error(excerpt(waiver.expires) + " is not a date", "write a real day as YYYY-MM-DD");
    }
  }
  waiver.position = entry_position(field);
  return waiver;
}

}  // namespace language

std::string_view name_of(Measure measure) { return measure_names.at(static_cast<std::size_t>(measure)); }

}  // namespace profgate
