#pragma once

#include <concepts>
#include <type_traits>

namespace profgate {

/// `Type`, const or not. Lets one list of a record's fields serve both writing and reading.
template <class Given, class Type>
concept Is = std::same_as<std::remove_const_t<Given>, Type>;

}  // namespace profgate
