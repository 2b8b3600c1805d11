// Reads the items of a rules file's lists: patterns, rules and waivers.
#pragma once

#include <string>
#include <vector>

#include "policy/field.hpp"
#include "profgate/policy/policy.hpp"

namespace profgate::language {

/// One pattern or a list of them, each checked.
[[nodiscard]] std::vector<std::string> read_patterns(const Field& field);
/// One function's name, without its escapes. Refuses a pattern.
[[nodiscard]] std::string read_function_name(const Field& field);
[[nodiscard]] TextPattern read_workload_pattern(const std::optional<Field>& field);
[[nodiscard]] FunctionRule read_rule(const Field& field);
[[nodiscard]] Waiver read_waiver(const Field& field);

}  // namespace profgate::language
