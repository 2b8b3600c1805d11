// Matches functions' names. A glob is tried on the plain name, so that "std::*" is not met by a return type
// nor "*Map*" by a parameter.
#include <algorithm>
#include <cstdint>
#include <map>

#include "policy/glob.hpp"
#include "policy/name_detail.hpp"
#include "policy/regex.hpp"
#include "profgate/policy/pattern.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace language {
namespace {

/// A bit for each pair of neighbouring characters. A text has all the bits of any part of it.
std::uint64_t pair_bits(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const unsigned pair = 7U * static_cast<unsigned char>(text[i - 1]) + static_cast<unsigned char>(text[i]);
    bits |= std::uint64_t{1} << (pair % 64U);
  }
  return bits;
}

class NameGlob {
 public:
  NameGlob(std::string_view pattern, NamePattern::Anchor anchor)
      : anchored_(anchor == NamePattern::Anchor::start || pattern.starts_with("::")),
        whole_(compile_name_glob(pattern.substr(pattern.starts_with("::") ? 2 : 0))),
        wild_(has_wildcard(whole_)),
        mangled_(whole_.starts_with("_Z") || whole_.starts_with("_R")),
        plain_(whole_) {
    if (mangled_ ? !wild_
                 : !std::ranges::all_of(whole_, [](char c) { return is_identifier_part(c) || c == ':'; })) {
      plain_ = plain_name(whole_);
      detail_ = NameDetail(demangle(whole_), qualified_name(whole_));
    }
    for (const auto between_stars : split(plain_, any_text)) {
      for (const auto piece : split(between_stars, any_character)) {
        if (piece.size() > longest_piece_.size()) {
          longest_piece_ = piece;
        }
      }
    }
    needed_bits_ = mangled_ ? 0 : pair_bits(longest_piece_);
  }

  /// The pair_bits() that the plain name of every match has.
  [[nodiscard]] std::uint64_t needed_bits() const { return needed_bits_; }

  [[nodiscard]] bool is_wild() const { return wild_; }

  /// The last component of every name that can match, unless wildcards leave that open.
  [[nodiscard]] std::optional<std::string_view> key() const {
    const auto last = unqualified(plain_);
    return has_wildcard(last) ? std::nullopt : std::optional(last);
  }

  [[nodiscard]] bool matches(const NameForms& name) const {
    if (mangled_ && glob_matches(whole_, name.symbol())) {
      return true;
    }
    return contains(name.plain(), longest_piece_) && matches_plain(name.plain()) &&
           (detail_.empty() ||
            detail_.admits(NameDetail(name.spelled().demangled, name.spelled().qualified)));
  }

 private:
  [[nodiscard]] bool matches_plain(std::string_view plain) const {
    // Once a leading star has failed, it fails from every later scope too.
    const bool from_start_only = anchored_ || plain_.starts_with(any_text);
    while (!glob_matches(plain_, plain)) {
      const auto scope = from_start_only ? std::string_view::npos : plain.find("::");
      if (scope == std::string_view::npos) {
        return false;
      }
      plain.remove_prefix(scope + 2);
    }
    return true;
  }

  bool anchored_;
  std::string whole_;
  bool wild_;
  bool mangled_;
  std::string plain_;
  std::string longest_piece_;  ///< Without wildcards; a search for it rules out most names cheaply.
  std::uint64_t needed_bits_ = 0;
  NameDetail detail_;
};

}  // namespace
}  // namespace language

NameForms::NameForms(std::string_view recorded_symbol)
    : symbol_(recorded_symbol), plain_(plain_name(symbol_)) {}

const NameForms::Spelled& NameForms::spelled() const {
  if (!spelled_) {
    Spelled& forms = spelled_.emplace(Spelled{demangle(symbol_), qualified_name(symbol_)});
    forms.signature =
        forms.qualified + std::string(language::parameters_of(forms.demangled, forms.qualified));
  }
  return *spelled_;
}

std::string_view NameForms::key() const { return unqualified(plain_); }

struct NamePattern::Compiled {
  std::multimap<std::string, language::NameGlob, std::less<>> keyed;
  std::vector<std::uint64_t> keyed_bits;
  std::vector<language::NameGlob> unkeyed;
  std::vector<language::Regex> regexes;
  bool literal = true;
};

NamePattern::NamePattern(std::vector<std::string> alternatives, Anchor anchor)
    : alternatives_(std::move(alternatives)) {
  auto compiled = std::make_shared<Compiled>();
  for (const std::string& alternative : alternatives_) {
    if (language::is_regex(alternative)) {
      compiled->regexes.push_back(language::compile_regex(alternative));
      compiled->literal = false;
      continue;
    }
    language::NameGlob glob(alternative, anchor);
    compiled->literal = compiled->literal && !glob.is_wild();
    if (const auto key = glob.key()) {
      compiled->keyed.emplace(*key, glob);
      compiled->keyed_bits.push_back(glob.needed_bits());
    } else {
      compiled->unkeyed.push_back(std::move(glob));
    }
  }
  compiled_ = std::move(compiled);
}

NamePattern NamePattern::exactly(std::string_view name) { return NamePattern({language::escape_name(name)}); }

bool NamePattern::matches(const NameForms& name) const {
  if (empty()) {
    return false;
  }
  const std::uint64_t bits = language::pair_bits(name.plain());
  const auto may_match = [&](std::uint64_t needed) { return (needed & ~bits) == 0; };
  // With many globs, looking the name up is quicker than asking each.
  constexpr std::size_t most_asked = 128;
  if (compiled_->keyed.size() > most_asked || std::ranges::any_of(compiled_->keyed_bits, may_match)) {
    const auto [first, last] = compiled_->keyed.equal_range(name.key());
    if (std::any_of(first, last, [&](const auto& entry) { return entry.second.matches(name); })) {
      return true;
    }
  }
  if (std::ranges::any_of(compiled_->unkeyed, [&](const auto& glob) {
        return may_match(glob.needed_bits()) && glob.matches(name);
      })) {
    return true;
  }
  if (compiled_->regexes.empty()) {
    return false;
  }
  const NameForms::Spelled& spelled = name.spelled();
  return std::ranges::any_of(compiled_->regexes, [&](const language::Regex& finds) {
    return finds(name.plain()) || (spelled.qualified != name.plain() && finds(spelled.qualified)) ||
           (spelled.signature != spelled.qualified && finds(spelled.signature));
  });
}

bool NamePattern::is_literal() const { return empty() || compiled_->literal; }

std::vector<std::string> NamePattern::keys() const {
  std::vector<std::string> distinct;
  if (!empty() && compiled_->unkeyed.empty() && compiled_->regexes.empty()) {
    for (const auto& [key, glob] : compiled_->keyed) {
      if (distinct.empty() || distinct.back() != key) {
        distinct.push_back(key);
      }
    }
  }
  return distinct;
}

}  // namespace profgate
