// libiberty's demanglers, made safe for any input.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace profgate::symbols {

enum class Signature { keep, drop };

/// Nothing if `symbol` is not mangled, or if its readable form would be absurdly large. Throws for a
/// symbol that is crafted to take exponential time.
[[nodiscard]] std::optional<std::string> run_demangler(std::string_view symbol, Signature signature);

}  // namespace profgate::symbols
