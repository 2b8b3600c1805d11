#include "policy/name_detail.hpp"

#include <algorithm>

#include "policy/glob.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"

namespace profgate::language {
namespace {

std::string without_spaces(std::string_view text) {
  std::string squeezed(text);
  std::erase(squeezed, ' ');
  return squeezed;
}

}  // namespace

std::string_view parameters_of(std::string_view demangled, std::string_view qualified) {
  demangled = split_clone(demangled).original;
  const auto close = demangled.rfind(')');
  if (close == std::string_view::npos ||
      demangled.find_first_of(":>}", close) != std::string_view::npos) {  // It belongs to a scope.
    return {};
  }
  std::size_t depth = 0;
  for (std::size_t i = close; i > 0; --i) {
    depth += demangled[i] == ')' ? 1 : 0;
    if (demangled[i] == '(' && --depth == 0) {
      const bool names_operator =
          qualified.ends_with("operator()") && demangled.substr(0, i).ends_with("operator");
      return names_operator ? std::string_view() : demangled.substr(i);
    }
  }
  return {};
}

NameDetail::NameDetail(std::string_view demangled, std::string_view qualified)
    : parameters_(without_spaces(parameters_of(demangled, qualified))) {
  std::size_t depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < qualified.size(); ++i) {
    const auto character = qualified.substr(i, 1);
    if (const std::size_t length = operator_length(qualified, i); length != 0) {
      i += length - 1;
    } else if (contains("(<{", character)) {
      ++depth;
    } else if (depth == 0 && character == ":") {
      start = i + 1;
    } else if (depth > 0 && contains(")>}", character)) {
      --depth;
      if (const auto group = qualified.substr(start, i + 1 - start);
          depth == 0 && group != "{lambda}" && !group.ends_with("anonymous namespace)")) {
        groups_.push_back(without_spaces(group));
      }
    }
  }
}

bool NameDetail::admits(const NameDetail& name) const {
  auto next = name.groups_.begin();
  for (const std::string& wanted : groups_) {
    next = std::find_if(next, name.groups_.end(), [&](const auto& has) { return glob_matches(wanted, has); });
    if (next == name.groups_.end()) {
      return false;
    }
    ++next;
  }
  if (parameters_.empty() || name.parameters_.empty()) {  // A C function's are not recorded.
    return true;
  }
  const std::string_view has = name.parameters_;
  return glob_matches(parameters_, parameters_.ends_with(')') ? has.substr(0, has.rfind(')') + 1) : has);
}

}  // namespace profgate::language
