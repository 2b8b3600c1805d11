// Reads a saved result. It may come from a fork, so nothing in it is trusted.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "profgate/policy/policy.hpp"
#include "profgate/report/result_formats.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
#include "report/result/exact_json.hpp"
#include "report/result/fields.hpp"

namespace profgate {
namespace report {
namespace {

constexpr std::string_view saved_result_cure =
    "save a result with 'profgate compare --format json', and do not edit it";

// NOLINTBEGIN(misc-no-recursion): a finding lists findings, no deeper than the JSON parser allows
/// Reads one JSON value, and knows the way to it for messages. Members that it does not know are passed over.
class FieldReader {
 public:
  FieldReader(const boost::json::value& value, std::string_view file) : value_(value), name_(file) {}

  void operator()(std::string_view name, auto& field) const { member(name).read(field); }
  template <class Field>
  void operator()(std::string_view name, Field& field, const std::type_identity_t<Field>& null) const {
    if (const FieldReader reader = member(name); reader.value_.is_null()) {
      field = null;
    } else {
      reader.read(field);
    }
  }
  void added(std::string_view name, std::string& text) const { if_any(name, text); }
  void if_any(std::string_view name, auto& field) const {
    if (expect(value_.if_object(), "an object")->contains(name) && !member(name).value_.is_null()) {
      (*this)(name, field);
    }
  }

  void absent(std::string_view /*name*/) const {}

  template <class Field>
  void read(Field& field) const {
    if constexpr (Is<Field, std::string>) {
      field = *expect(value_.if_string(), "text");
    } else if constexpr (Is<Field, bool>) {
      field = *expect(value_.if_bool(), "true or false");
    } else if constexpr (Is<Field, double>) {
      field = number();
    } else if constexpr (std::integral<Field>) {
      field = static_cast<Field>(whole_number(std::numeric_limits<Field>::max()));
    } else if constexpr (std::is_enum_v<Field>) {
      read_choice(field);
    } else if constexpr (Optional<Field>) {
      if (!value_.is_null()) {
        read(field.emplace());
      }
    } else if constexpr (std::ranges::range<Field>) {
      for (const boost::json::value& item : *expect(value_.if_array(), "an array")) {
        const std::size_t index = field.size();
        FieldReader(item, *this, {}, index).read(field.emplace_back());
      }
    } else {
      visit_fields(*this, field);
    }
  }

 private:
  FieldReader(const boost::json::value& value, const FieldReader& parent, std::string_view name,
              std::size_t index = 0)
      : value_(value), parent_(&parent), name_(name), index_(index) {}

  [[noreturn]] void reject(std::string_view expected) const {
    std::string path;
    const FieldReader* step = this;
    for (; step->parent_; step = step->parent_) {
      path.insert(0,
                  step->name_.empty() ? fmt::format("[{}]", step->index_) : fmt::format(".{}", step->name_));
    }
    throw Error(
        {.file = step->name_},
        fmt::format("not a saved result: expected {} at {}", expected, path.empty() ? "the top" : path),
        saved_result_cure);
  }

  template <class Value>
  const Value* expect(const Value* value, std::string_view expected) const {
    if (!value) {
      reject(expected);
    }
    return value;
  }

  [[nodiscard]] FieldReader member(std::string_view name) const {
    const boost::json::value* found = expect(value_.if_object(), "an object")->if_contains(name);
    if (!found) {
      reject(fmt::format("the member '{}'", name));
    }
    return {*found, *this, name};
  }

  [[nodiscard]] double number() const {
    if (!value_.is_number() || !std::isfinite(value_.to_number<double>())) {
      reject("a finite number");
    }
    return value_.to_number<double>();
  }

  [[nodiscard]] std::uint64_t whole_number(std::uint64_t most) const {
    if (!value_.is_int64() || value_.get_int64() < 0 || std::cmp_greater(value_.get_int64(), most)) {
      reject(fmt::format("a whole number from 0 to {}", most));
    }
    return static_cast<std::uint64_t>(value_.get_int64());
  }

  template <class Choice>
  void read_choice(Choice& field) const {
    std::vector<std::string> names;
    for (const Choice choice : all_values(field)) {
      if (value_.is_string() && value_.get_string() == name_of(choice)) {
        field = choice;
        return;
      }
      names.emplace_back(name_of(choice));
    }
    reject("one of " + join(names, ", "));
  }

  const boost::json::value& value_;
  const FieldReader* parent_ = nullptr;
  std::string_view name_;  ///< The file's at the top; empty in an array.
  std::size_t index_ = 0;
};
// NOLINTEND(misc-no-recursion)

std::string_view workload_contradiction(const WorkloadResult& workload, Verdict overall) {
  if (workload.totals.empty()) {
    return "a workload has no totals";
  }
  if (workload.verdict > overall) {
    return "a workload's verdict is worse than the overall one";
  }
  if (overall != Verdict::fail && std::ranges::count(workload.totals, Verdict::fail, &Total::verdict) > 0) {
    return "a total fails, but the verdict does not";
  }
  for (const Breakdown& breakdown : workload.breakdowns) {
    for (std::size_t i = 0; i < breakdown.flame.size(); ++i) {
      if (const std::uint32_t parent = breakdown.flame[i].parent; parent != StackNode::root && parent >= i) {
        return "a frame of the flame graph comes before its parent";
      }
    }
  }
  return {};
}

bool has_known_metric(const Finding& finding) {
  return finding.metric.empty() || std::ranges::find(measure_names, finding.metric) != measure_names.end();
}

bool lists_only_its_like(const Finding& finding) {
  return std::ranges::all_of(finding.also, [&](const Finding& other) {
    return other.status == finding.status && other.also.empty() && has_known_metric(other);
  });
}

/// Empty if there is none.
std::string_view result_contradiction(const Result& result) {
  const auto has = [&](Status status) {
    return std::ranges::count(result.findings, status, &Finding::status) > 0;
  };
  if (result.workloads.empty() && result.new_workloads.empty() && result.shards.empty()) {
    return "it has no workload";
  }
  if (std::ranges::any_of(result.shards,
                          [](const Shard& one) { return one.index == 0 || one.index > one.count; })) {
    return "a shard is out of range";
  }
  if (!std::ranges::all_of(result.findings, lists_only_its_like)) {
    return "a finding lists one that is not like it";
  }
  if (has(Status::fail) != (result.verdict == Verdict::fail) ||
      (has(Status::inconclusive) && result.verdict == Verdict::pass)) {
    return "its verdict does not follow from its findings";
  }
  if (result.verdict != Verdict::inconclusive && result.fails_build != (result.verdict == Verdict::fail)) {
    return "'fails_build' does not follow from its verdict";
  }
  if (!std::ranges::all_of(result.findings, has_known_metric) ||
      !std::ranges::all_of(result.idle_rules, has_known_metric)) {
    return "a finding's metric is not self, total, calls, per_call or share";
  }
  for (const WorkloadResult& workload : result.workloads) {
    if (const std::string_view found = workload_contradiction(workload, result.verdict); !found.empty()) {
      return found;
    }
  }
  return {};
}

}  // namespace
}  // namespace report

Result read_result(const Input& input) {
  const boost::json::value document = report::parse_exact_json(input, report::saved_result_cure);
  const report::FieldReader reader(document, input.name());
  std::uint32_t schema = 0;
  reader("schema", schema);
  if (schema != report::result_schema) {
    throw Error(
        {.file = input.name()},
        fmt::format("the result has schema {}, and this profgate reads {}", schema, report::result_schema),
        "use the version of profgate that wrote it");
  }
  Result result;
  reader.read(result);
  if (const std::string_view found = report::result_contradiction(result); !found.empty()) {
    throw Error({.file = input.name()}, fmt::format("the result cannot be trusted: {}", found),
                report::saved_result_cure);
  }
  return result;
}

}  // namespace profgate
