// Writes what layout.hpp lists as a protocol buffer.
#pragma once

#include <protozero/byteswap.hpp>
#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "snapshot/layout.hpp"

namespace profgate::snapshot {

class MessageWriter {
 public:
  explicit MessageWriter(std::string& out) : out_(out) {}

  void field(std::uint32_t number, double value) { out_.add_double(number, value); }
  void field(std::uint32_t number, Scalar auto value) {
    out_.add_uint64(number, static_cast<std::uint64_t>(value));
  }
  void field(std::uint32_t number, const std::string& text) { out_.add_bytes(number, text); }

  void field(std::uint32_t number, const StringPool& pool) {
    nest(number, [&](MessageWriter& message) {
      for (std::size_t id = 1; id < pool.size(); ++id) {
        const auto text = pool.text(static_cast<StringId>(id));
        message.out_.add_bytes(1, text.data(), text.size());
      }
    });
  }

  template <Scalar Value>
  void field(std::uint32_t number, const std::vector<Value>& values) {
    column(number, values, std::identity{});
  }

  template <class Record>
    requires std::is_class_v<Record>
  void field(std::uint32_t number, const Record& record) {
    nest(number, [&](MessageWriter& message) { lay_out(message, record); });
  }

  void repeated(std::uint32_t number, const auto& items) {
    for (const auto& item : items) {
      field(number, item);
    }
  }

  /// A message with a column for each member, numbered from 1.
  void table(std::uint32_t number, const auto& rows, auto... members) {
    nest(number, [&](MessageWriter& message) {
      std::uint32_t position = 0;
      (message.column(++position, rows, members), ...);
    });
  }

  /// One more column for a table that is listed earlier. Older files lack it.
  void added_column(std::uint32_t number, const auto& rows, auto member) { column(number, rows, member); }

 private:
  /// protozero's own nesting would drop an empty message, and with it an item of a list.
  void nest(std::uint32_t number, const auto& fill) {
    std::string bytes;
    MessageWriter message(bytes);
    fill(message);
    field(number, bytes);
  }

  void column(std::uint32_t number, const auto& rows, auto member) {
    std::vector<std::remove_cvref_t<decltype(std::invoke(member, rows.front()))>> values;
    values.reserve(rows.size());
    for (const auto& row : rows) {
      values.push_back(std::invoke(member, row));
    }
    nest(number, [&](MessageWriter& message) { message.pack(values); });
  }

  template <Scalar Value>
  void pack(const std::vector<Value>& values) {
    protozero::packed_field_sint64 packed(out_, integers_field);
    [[maybe_unused]] std::uint32_t previous = 0;
    for (const Value value : values) {
      if constexpr (Stepped<Value>) {
        const auto current = static_cast<std::uint32_t>(value);
        packed.add_element(static_cast<std::int32_t>(current - std::exchange(previous, current)));
      } else {
        packed.add_element(static_cast<std::int64_t>(value));
      }
    }
  }

  void pack(const Column& values) {
    const auto is_whole = [](double v) { return !std::signbit(v) && v < 0x1p63 && v == std::floor(v); };
    if (std::ranges::all_of(values, is_whole)) {
      pack<double>(values);
      return;
    }
    protozero::packed_field_uint64 packed(out_, reals_field);
    for (const double value : values) {
      auto bits = std::bit_cast<std::uint64_t>(value);
      protozero::byteswap_inplace(&bits);
      packed.add_element(bits);
    }
  }

  protozero::pbf_writer out_;
};

}  // namespace profgate::snapshot
