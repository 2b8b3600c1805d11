// Callgrind's compressed names, and the suffixes that tell a function's contexts apart.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <string_view>

#include "profgate/model/string_pool.hpp"
#include "profgate/util/error.hpp"

namespace profgate::readers::callgrind {

struct Name {
  StringId text{};         ///< Empty for an unknown file or object.
  bool reentered = false;  ///< The function was already on the stack.
};

/// The ids of one kind of name.
class NameTable {
 public:
  enum class Kind { function, path };
  explicit NameTable(Kind kind) : kind_(kind) {}

  /// "(12) name" defines an id, "(12)" uses it, and anything else is a name. A function loses the suffixes
  /// for its depth of recursion and its callers, as in "f'2'main". Only callgrind itself lists
  /// callers without a depth, so elsewhere "don't" is a name.
  Name read(std::string_view text, bool from_callgrind, StringPool& strings, const InputPosition& where);

 private:
  [[nodiscard]] Name find(std::uint64_t id, const InputPosition& where) const;
  [[nodiscard]] Name intern(std::string_view text, bool from_callgrind, StringPool& strings,
                            const InputPosition& where) const;

  Kind kind_;
  boost::unordered_flat_map<std::uint64_t, Name> by_id_;
};

}  // namespace profgate::readers::callgrind
