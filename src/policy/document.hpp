// One rules file, laid over the rules that it extends.
#pragma once

#include <optional>

#include "policy/field.hpp"
#include "profgate/policy/policy.hpp"

namespace profgate::language {

class Document {
 public:
  /// Checks the version and the top-level keys. `root` must outlive this.
  explicit Document(const Node& root);

  [[nodiscard]] std::optional<Field> extends() const { return top_.find("extends"); }
  /// Maps merge key by key and lists append; `none` removes what was inherited.
  void apply_to(Policy& policy) const;

 private:
  Section top_;
};

}  // namespace profgate::language
