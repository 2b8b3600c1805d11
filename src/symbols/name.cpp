// Readable names, and the parts of them that identify a function.
#include "profgate/symbols/name.hpp"

#include <algorithm>
#include <utility>

#include "profgate/util/text.hpp"
#include "symbols/demangler.hpp"
#include "symbols/name_syntax.hpp"

namespace profgate {
namespace {

using symbols::group_length;
using symbols::run_demangler;
using symbols::Signature;
using symbols::token_length;

constexpr std::string_view anonymous_scope = "(anonymous namespace)::";

bool is_opening(char c) { return c == '<' || c == '(' || c == '[' || c == '{'; }

std::string without_abi_tags(std::string_view text) {
  std::string result;
  for (auto tag = text.find("[abi:"); tag != std::string_view::npos; tag = text.find("[abi:")) {
    result += text.substr(0, tag);
    text.remove_prefix(tag + group_length(text.substr(tag)));
  }
  return result.append(text);
}

/// core::fmt::write::h5a1e0c3d9b7f2468
std::string_view without_rust_hash(std::string_view text) {
  constexpr std::size_t size = 19;
  const bool has_hash = text.size() > size && text.substr(text.size() - size).starts_with("::h") &&
                        parse_u64(text.substr(text.size() - 16), 16);
  return has_hash ? text.substr(0, text.size() - size) : text;
}

enum class NameDetail { qualified, plain };

/// Picks the name out of a demangled signature, in one pass:
///   void (anonymous namespace)::run<int>(int)::{lambda(char)#1}::operator()(char) const
/// Names from other languages, such as "main.(*Tree).Insert" or "(below main)", come through whole.
class NameScanner {
 public:
  NameScanner(std::string_view text, NameDetail detail) : rest_(text), plain_(detail == NameDetail::plain) {}

  std::string scan() && {
    while (!rest_.empty()) {
      switch (rest_.front()) {
        case '(':
          parenthesis();
          break;
        case '<':
          angle_brackets();
          break;
        case '{':
          braces();
          break;
        case '[':
          name_ += take(group_length(rest_));
          break;
        case ' ':
          space();
          break;
        default:
          word();
      }
    }
    return std::move(name_);
  }

 private:
  std::string_view take(std::size_t size) {
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool skip(std::string_view prefix) { return rest_.starts_with(prefix) && !take(prefix.size()).empty(); }
  [[nodiscard]] bool at_new_part() const {
    return name_.empty() || name_.back() == ':' || name_.back() == ' ';
  }

  void word() {
    // LLVM's demangler writes a lambda as 'lambda0'(int), and clang mangles it as $_0.
    if (skip("'lambda")) {
      const auto number = take(std::min(rest_.find('\''), rest_.size()) + 1);
      const auto parameters = take(rest_.starts_with('(') ? group_length(rest_) : 0);
      name_ += plain_ ? "{lambda}" : "'lambda" + std::string(number) + std::string(parameters);
      return;
    }
    const auto token = take(token_length(rest_));
    name_ += plain_ && token.starts_with("$_") && parse_u64(token.substr(2)) ? "{lambda}" : token;
    if (token == "operator") {
      in_operator_ = true;
    } else if (token.starts_with("operator<") && rest_.starts_with(" <")) {
      const auto gap = take(1);
      const auto arguments = take(group_length(rest_));
      name_ += plain_ ? "" : std::string(gap) + std::string(arguments);
    } else if ((token == "to" || token == "for") && skip(" ")) {
      name_ += ' ';  // "virtual thunk to" is no return type
      type_start_ = type_end_ = name_.size();
    }
  }

  void space() {
    name_ += take(1);
    if (!in_operator_) {
      type_end_ = name_.size();
    }
  }

  void parenthesis() {
    if (skip(anonymous_scope)) {
      name_ += plain_ ? "" : anonymous_scope;
    } else if (name_.ends_with(' ') && !name_.ends_with("decltype ") && !in_operator_ &&
               (rest_.starts_with("(*") || rest_.starts_with("(&"))) {
      // A function that returns a pointer to a function or an array: void (*pick<int>(int))(char)
      while (skip("(") || skip("*") || skip("&") || skip(" const")) {
      }
    } else if (at_new_part() || name_.ends_with('.') || name_.ends_with("decltype")) {
      name_ += take(group_length(rest_));
    } else {
      parameters();
    }
  }

  void parameters() {
    take(group_length(rest_));
    while (skip(" const") || skip(" volatile") || skip(" restrict") || skip(" &&") || skip(" &")) {
    }
    name_.erase(type_start_, type_end_ - type_start_);
    type_end_ = type_start_;
    in_operator_ = false;
    if (!rest_.starts_with("::")) {
      rest_ = {};
    }
  }

  void angle_brackets() {
    const auto group = take(group_length(rest_));
    if (plain_ && group.starts_with("<lambda(") && at_new_part()) {
      name_ += "{lambda}";
    } else if (!plain_ || name_.empty() || group.starts_with("<impl ")) {
      name_ += group;  // Rust's <Vec<T> as Drop>::drop needs its group
    } else if (name_.ends_with("::")) {
      name_.resize(name_.size() - 2);
    }
  }

  void braces() {
    const auto group = take(group_length(rest_));
    const auto detail = plain_ ? group.find_first_of("(<#") : std::string_view::npos;
    name_ += group.substr(0, detail);
    name_ += detail == std::string_view::npos ? "" : "}";
  }

  std::string_view rest_;
  bool plain_;
  std::string name_;
  /// The part of name_ that is a return type, should a parameter list follow.
  std::size_t type_start_ = 0;
  std::size_t type_end_ = 0;
  bool in_operator_ = false;  ///< Spaces belong to the name: "operator unsigned long".
};

/// Most names from C, and from profilers that drop parameters: "parse", "app::Lexer::next".
bool is_already_plain(std::string_view symbol) {
  return !symbol.starts_with('_') && !symbol.starts_with(':') && std::ranges::all_of(symbol, [](char c) {
    return (is_identifier_part(c) && c != '$') || c == ':';
  }) && without_rust_hash(symbol).size() == symbol.size();
}

std::string name_of(std::string_view symbol, NameDetail detail) {
  if (is_already_plain(symbol)) {
    return std::string(symbol);
  }
  auto text = split_clone(symbol).original;
  const auto demangled = run_demangler(text, Signature::drop);
  if (demangled) {
    text = *demangled;
  } else if (text.size() > 1 && text[0] == '.' && is_identifier_part(text[1])) {
    text.remove_prefix(1);
  }
  const auto untagged = without_abi_tags(without_rust_hash(text));
  auto name = NameScanner(untagged, detail).scan();
  return name.empty() ? std::string(text) : name;
}

}  // namespace

std::string demangle(std::string_view symbol) {
  const auto unversioned = symbols::without_version(symbol);
  auto text = run_demangler(unversioned, Signature::keep);
  return text ? std::move(text->append(symbol.substr(unversioned.size()))) : std::string(symbol);
}

std::string qualified_name(std::string_view symbol) { return name_of(symbol, NameDetail::qualified); }

std::string plain_name(std::string_view symbol) { return name_of(symbol, NameDetail::plain); }

std::string_view unqualified(std::string_view plain) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < plain.size();) {
    const auto rest = plain.substr(i);
    if (rest.starts_with("operator ") && !contains(rest.substr(0, 256), "::{")) {
      break;  // a conversion names a type, which has scopes of its own
    }
    if (rest.size() > 2 && rest.starts_with("::")) {
      start = i += 2;
    } else {
      i += is_opening(rest.front()) ? group_length(rest) : token_length(rest);
    }
  }
  return plain.substr(start);
}

}  // namespace profgate
