// A policy as text, key by key, so that two can be compared and the difference read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "profgate/policy/policy.hpp"

namespace profgate::language {

struct Settings {
  std::map<std::string, std::string> values;  ///< "total.fail" is "+2%". Every policy has the same keys.
  std::map<std::string, std::vector<std::string>> lists;  ///< Each item is one line of YAML.
  std::vector<std::string> waivers;

  bool operator==(const Settings&) const = default;
};

[[nodiscard]] Settings settings_of(const Policy& policy);
[[nodiscard]] std::string rule_text(const FunctionRule& rule);

}  // namespace profgate::language
