// Stands in for a day of log messages. The same seed always gives the same text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace search {

std::string make_document(std::uint32_t seed, std::size_t words);

}  // namespace search
