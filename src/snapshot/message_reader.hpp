// Reads what layout.hpp lists from a protocol buffer. Unknown fields are skipped; absent ones keep their
// defaults. Damage throws protozero::exception or Damage.
#pragma once

#include <protozero/byteswap.hpp>
#include <protozero/pbf_reader.hpp>

#include <bit>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/util/protobuf.hpp"
#include "snapshot/layout.hpp"
#include "snapshot/validate.hpp"

namespace profgate::snapshot {

class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : bytes_(bytes) {}

  void field(std::uint32_t number, auto& target) const {
    bool seen = false;
    each(number, [&](protozero::pbf_reader& in) {
      require(!std::exchange(seen, true), "a field is repeated");
      read(in, target);
    });
  }

  void repeated(std::uint32_t number, auto& items) const {
    each(number, [&](protozero::pbf_reader& in) { read(in, items.emplace_back()); });
  }

  void table(std::uint32_t number, auto& rows, auto... members) const {
    std::string_view bytes;
    field(number, bytes);
    const MessageReader columns(bytes);
    std::uint32_t position = 0;
    (columns.column(++position, rows, members), ...);
  }

  void added_column(std::uint32_t number, auto& rows, auto member) const {
    if (protozero::pbf_reader(bytes_.begin(), bytes_.size()).next(number)) {
      column(number, rows, member);
    }
  }

 private:
  using Wire = protozero::pbf_wire_type;

  void each(std::uint32_t number, const auto& visit) const {
    for (protozero::pbf_reader in(bytes_.begin(), bytes_.size()); in.next(number);) {
      visit(in);
    }
  }

  template <class Row, class Value>
  void column(std::uint32_t position, std::vector<Row>& rows, Value Row::* member) const {
    std::vector<Value> values;
    field(position, values);
    if (position == 1) {
      rows.resize(values.size());
    }
    require(values.size() == rows.size(), "a table's columns differ in length");
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].*member = values[i];
    }
  }

  static void expect(const protozero::pbf_reader& in, Wire wire) {
    require(in.wire_type() == wire, "a field has the wrong type");
  }

  static std::string_view bytes_of(protozero::pbf_reader& in) {
    expect(in, Wire::length_delimited);
    return view_of(in);
  }

  static void read(protozero::pbf_reader& in, std::string_view& bytes) { bytes = bytes_of(in); }
  static void read(protozero::pbf_reader& in, std::string& text) { text = bytes_of(in); }

  static void read(protozero::pbf_reader& in, double& value) {
    expect(in, Wire::fixed64);
    value = in.get_double();
  }

  template <Scalar Value>
  static void read(protozero::pbf_reader& in, Value& value) {
    expect(in, Wire::varint);
    value = static_cast<Value>(in.get_uint64());
  }

  static void read(protozero::pbf_reader& in, StringPool& pool) {
    MessageReader(bytes_of(in)).each(1, [&](protozero::pbf_reader& entry) {
      const auto expected = static_cast<StringId>(pool.size());
      require(pool.intern(bytes_of(entry)) == expected, "a name is stored twice");
    });
  }

  template <Scalar Value>
  static void read(protozero::pbf_reader& in, std::vector<Value>& values) {
    const MessageReader packed(bytes_of(in));
    packed.each(integers_field, [&](protozero::pbf_reader& integers) {
      expect(integers, Wire::length_delimited);
      [[maybe_unused]] std::uint32_t current = 0;
      for (const std::int64_t value : integers.get_packed_sint64()) {
        if constexpr (Stepped<Value>) {
          current += static_cast<std::uint32_t>(value);
          values.push_back(static_cast<Value>(current));
        } else {
          values.push_back(static_cast<Value>(value));
        }
      }
    });
    if constexpr (std::same_as<Value, double>) {
      packed.each(reals_field, [&](protozero::pbf_reader& reals) {
        expect(reals, Wire::length_delimited);
        for (std::uint64_t bits : reals.get_packed_uint64()) {
          protozero::byteswap_inplace(&bits);
          values.push_back(std::bit_cast<double>(bits));
        }
      });
    }
  }

  /// A record is checked as soon as it is read, so that a flood of empty ones cannot fill the memory.
  template <class Record>
    requires std::is_class_v<Record>
  static void read(protozero::pbf_reader& in, Record& record) {
    const MessageReader message(bytes_of(in));
    lay_out(message, record);
    if constexpr (requires { validate(record); }) {
      validate(record);
    }
  }

  std::string_view bytes_;
};

}  // namespace profgate::snapshot
