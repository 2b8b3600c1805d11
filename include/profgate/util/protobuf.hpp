// For reading a protocol buffer with a switch on tag_and_type(), which skips a field of the wrong type.
#pragma once

#include <protozero/pbf_reader.hpp>

#include <string_view>

namespace profgate {

constexpr std::uint32_t bytes_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}
constexpr std::uint32_t varint_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}

inline std::string_view view_of(protozero::pbf_reader& in) {
  const auto view = in.get_view();
  return {view.data(), view.size()};
}

}  // namespace profgate
