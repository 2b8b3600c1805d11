// What x86-64 machine code says about a function that the symbol table leaves open.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace profgate::counter {

/// A hash of the operations alone, so it is the same wherever the code and all that it uses were placed.
[[nodiscard]] std::uint32_t code_fingerprint(std::string_view code);

/// The addresses that the code, which starts at `address`, loads into registers.
[[nodiscard]] std::vector<std::uint64_t> addresses_loaded(std::string_view code, std::uint64_t address);

}  // namespace profgate::counter
