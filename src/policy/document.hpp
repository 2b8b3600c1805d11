// One rules file, laid over the rules that it extends.
#pragma once

#include "policy/field.hpp"
#include "profgate/policy/policy.hpp"

namespace profgate::language {

/// Checks the version and the top-level keys. `root` must outlive the result.
[[nodiscard]] Section top_section(const Node& root);

/// Maps merge key by key and lists append; `none` removes what was inherited.
void merge_document(const Section& top, Policy& policy);

}  // namespace profgate::language
