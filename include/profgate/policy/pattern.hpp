// Chooses functions, files and workloads by glob or /regex/.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profgate {

/// A function's name in each form that a pattern may be written for. Making one demangles, so share it, but
/// not between threads.
class NameForms {
 public:
  struct Spelled {
    std::string demangled;
    std::string qualified;
    std::string signature;  ///< Qualified, with its parameters.
  };

  explicit NameForms(std::string_view recorded_symbol);

  [[nodiscard]] const std::string& symbol() const { return symbol_; }
  [[nodiscard]] const std::string& plain() const { return plain_; }
  /// The last component of the name, to look up in an index of NamePattern::keys().
  [[nodiscard]] std::string_view key() const;
  /// Made on first use, since few patterns need them.
  [[nodiscard]] const Spelled& spelled() const;

 private:
  std::string symbol_;
  std::string plain_;
  mutable std::optional<Spelled> spelled_;
};

/// Matches if any of its alternatives does; with none, it matches nothing. Cheap to copy.
/// Template arguments and parameters count only where an alternative spells them out.
class NamePattern {
 public:
  /// Where a glob may start to match. One that begins with "::" always matches from the start.
  enum class Anchor { any_scope, start };

  NamePattern() = default;
  /// Throws an Error without a position if a regex is bad.
  explicit NamePattern(std::vector<std::string> alternatives, Anchor anchor = Anchor::any_scope);
  /// Takes `name` as one function's name, whatever characters it holds.
  [[nodiscard]] static NamePattern exactly(std::string_view name);

  [[nodiscard]] bool matches(const NameForms& name) const;
  [[nodiscard]] const std::vector<std::string>& alternatives() const { return alternatives_; }
  [[nodiscard]] bool empty() const { return alternatives_.empty(); }
  /// No alternative has a wildcard or is a regex.
  [[nodiscard]] bool is_literal() const;
  /// If not empty, only a name whose key() is one of these can match. Never empty for a literal pattern
  /// that has alternatives.
  [[nodiscard]] std::vector<std::string> keys() const;

 private:
  struct Compiled;
  std::vector<std::string> alternatives_;
  std::shared_ptr<const Compiled> compiled_;
};

/// As NamePattern, for text that is no function's name.
class TextPattern {
 public:
  using Test = std::function<bool(std::string_view)>;

  TextPattern() = default;
  /// A relative glob matches from any folder boundary, so the place of the checkout does not matter.
  [[nodiscard]] static TextPattern for_paths(std::vector<std::string> alternatives);
  /// "BM_sort" also matches what a harness makes of it, such as "BM_sort/8".
  [[nodiscard]] static TextPattern for_workloads(std::vector<std::string> alternatives);

  [[nodiscard]] bool matches(std::string_view text) const;
  [[nodiscard]] const std::vector<std::string>& alternatives() const { return alternatives_; }
  [[nodiscard]] bool empty() const { return alternatives_.empty(); }

 private:
  TextPattern(std::vector<std::string> alternatives, Test (*compile)(const std::string&));

  std::vector<std::string> alternatives_;
  std::vector<Test> tests_;
};

}  // namespace profgate
