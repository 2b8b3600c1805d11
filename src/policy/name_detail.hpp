// The parts of a name that a pattern may leave out: template arguments, parameters and lambdas' numbers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profgate::language {

/// The parameter list and what follows it: "(int) const". Empty if the name has none.
[[nodiscard]] std::string_view parameters_of(std::string_view demangled, std::string_view qualified);

class NameDetail {
 public:
  NameDetail() = default;
  /// Both forms are of one name, or of one compiled glob.
  NameDetail(std::string_view demangled, std::string_view qualified);

  [[nodiscard]] bool empty() const { return groups_.empty() && parameters_.empty(); }
  /// Whether `name` agrees with all that this one spells out.
  [[nodiscard]] bool admits(const NameDetail& name) const;

 private:
  // Both without spaces.
  std::vector<std::string> groups_;  ///< Each with the word before it: "Box<int>", "{lambda()#2}".
  std::string parameters_;
};

}  // namespace profgate::language
