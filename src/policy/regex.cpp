#include "policy/regex.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <memory>

#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate::language {

Regex compile_regex(std::string_view pattern) {
  auto regex = std::make_shared<const RE2>(std::string(pattern.substr(1, pattern.size() - 2)), RE2::Quiet);
  if (!regex->ok()) {
    throw Error(fmt::format("bad regex {}: {}", excerpt(pattern), excerpt(regex->error())),
                "use RE2 syntax, which has no look-around or back-references; or a glob, without slashes");
  }
  return [regex](std::string_view text) { return RE2::PartialMatch({text.data(), text.size()}, *regex); };
}

}  // namespace profgate::language
