#include "policy/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "profgate/policy/values.hpp"
#include "profgate/util/text.hpp"

namespace profgate::language {
namespace {

bool unit_fits(Limit::Unit unit, const Quantity& quantity) {
  switch (unit) {
    case Limit::Unit::fraction:
      return quantity.share;
    case Limit::Unit::count:
      return quantity.count;
    case Limit::Unit::seconds:
      return quantity.seconds;
    case Limit::Unit::bytes:
      break;
  }
  return quantity.bytes;
}

std::string amounts_cure(const Quantity& quantity, std::string_view sign) {
  std::vector<std::string> examples;
  for (const std::string_view example : {"5%", "1000", "50ms", "64MiB"}) {
    if (unit_fits(parse_amount(example)->unit, quantity)) {
      examples.push_back(fmt::format("{}{}", sign, example));
    }
  }
  return "write an amount such as " + join(examples, " or ");
}

Limit read_amount(const Field& field, const std::string& text, const Quantity& quantity,
                  std::string_view sign) {
  const auto amount = parse_amount(text);
  if (!amount) {
    throw field.error(fmt::format("{} cannot be {}", excerpt(field.key().text), excerpt(text)),
                      amounts_cure(quantity, sign) + (contains(text, ",") ? "; decimals take a point" : ""));
  }
  if (!unit_fits(amount->unit, quantity)) {
    throw field.error(fmt::format("the unit of {} does not fit {}", excerpt(text), quantity.name),
                      amounts_cure(quantity, sign));
  }
  if (amount->unit == Limit::Unit::count && quantity.whole && amount->value != std::floor(amount->value)) {
    throw field.error(excerpt(text) + " has no unit, and is not a whole count", amounts_cure(quantity, sign));
  }
  return *amount;
}

// "+5%", or "+50% and +4MiB" where the figure can have only one unit
Limit read_growth(const Field& field, Quantity quantity) {
  constexpr std::string_view conjunction = " and ";
  const std::string text = field.word();
  const bool has_one_unit =
      std::ranges::count(std::array{quantity.count, quantity.seconds, quantity.bytes}, true) == 1;
  const std::size_t at = has_one_unit ? text.find(conjunction) : std::string::npos;
  quantity.share = true;
  Limit limit = read_amount(field, text.substr(0, at), quantity, "+");
  if (at != std::string::npos) {
    quantity.share = false;
    limit.least_growth = read_amount(field, text.substr(at + conjunction.size()), quantity, "+").value;
    limit.text = text;
  }
  return limit;
}

}  // namespace

Quantity quantity_of(Measure measure, std::string_view event) {
  if (measure == Measure::calls) {
    return {.name = "calls", .count = true};
  }
  if (measure == Measure::share) {
    return {.name = "a share", .share = true};
  }
  const bool timed = event == "time" || event == "cpu_time" || event == "elapsed_time";
  const bool sized = event == "peak_memory" || event == "allocated_bytes";
  const bool counted = event == "work" || event == "blocks" || event == "lines" || event == "Ir" ||
                       event == "instructions" || event == "allocations" || event == "system_calls";
  const bool per_call = measure == Measure::per_call;
  return {.name = fmt::format("{}{}", event.empty() ? "a cost" : excerpt(event), per_call ? " per call" : ""),
          .share = !per_call,
          .count = !timed && !sized,
          .seconds = !counted && !sized,
          .bytes = !counted && !timed,
          .whole = !per_call};
}

Limit read_figure(const Field& field, const Quantity& quantity) {
  Limit figure = read_amount(field, field.word(), quantity, "");
  if (figure.unit == Limit::Unit::fraction && figure.value > 1) {
    throw field.error(excerpt(figure.text) + " is more than the whole program", "give at most 100%");
  }
  return figure;
}

void read_limits(const Section& section, const Quantity& quantity, Limits& limits) {
  for (const auto& [key, limit] : {std::pair{"warn", &limits.warn}, std::pair{"fail", &limits.fail}}) {
    if (const auto field = section.find(key)) {
      *limit = field->is_none() ? std::nullopt : std::optional(read_growth(*field, quantity));
    }
  }
  if (const auto field = section.find("max")) {
    if (field->word().starts_with('+')) {
      throw field->error("'max' bounds the figure itself, not its growth", "use 'fail', or drop the '+'");
    }
    limits.max = field->is_none() ? std::nullopt : std::optional(read_figure(*field, quantity));
  }
}

double read_share(const Field& field) {
  return read_figure(field, {.name = excerpt(field.key().text), .share = true}).value;
}

}  // namespace profgate::language
