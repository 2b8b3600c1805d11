// Identifiers that stay the same from run to run, for consumers that track items by them.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "profgate/util/hash.hpp"

namespace profgate::report {

class UniqueIds {
 public:
  /// 16 hexadecimal digits. An identity that is repeated gets a new one each time.
  [[nodiscard]] std::string next(std::string_view identity) {
    const std::uint64_t hash = stable_hash(identity);
    return fmt::format("{:016x}", hash_combine(hash, uses_[hash]++));
  }

 private:
  std::map<std::uint64_t, std::uint64_t> uses_;
};

}  // namespace profgate::report
