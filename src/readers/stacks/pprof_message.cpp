#include "readers/stacks/pprof_message.hpp"

#include <protozero/pbf_reader.hpp>
#include <protozero/varint.hpp>

#include <algorithm>
#include <array>

#include "profgate/util/error.hpp"
#include "profgate/util/protobuf.hpp"

namespace profgate::readers::stacks {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

enum PprofField : protozero::pbf_tag_type {
  sample_type_field = 1,
  sample_field = 2,
  mapping_field = 3,
  location_field = 4,
  function_field = 5,
  string_field = 6,
  drop_frames_field = 7,
  keep_frames_field = 8,
  period_type_field = 11,
  period_field = 12,
  default_sample_type_field = 14,
};

/// A message's number fields 1 to 5, by field number. `on_bytes` gets the number and content of the others.
template <class OnBytes>
std::array<std::uint64_t, 6> read_numbers(pbf_reader message, OnBytes on_bytes) {
  std::array<std::uint64_t, 6> numbers{};
  while (message.next()) {
    const auto tag = message.tag();
    if (message.wire_type() == pbf_wire_type::varint && tag < numbers.size()) {
      numbers.at(tag) = message.get_uint64();
    } else if (message.wire_type() == pbf_wire_type::length_delimited) {
      on_bytes(tag, message.get_message());
    } else {
      message.skip();
    }
  }
  return numbers;
}

std::array<std::uint64_t, 6> read_numbers(pbf_reader message) {
  return read_numbers(message, [](protozero::pbf_tag_type, const pbf_reader&) {});
}

PprofMessage::ValueType read_value_type(pbf_reader message) {
  const auto numbers = read_numbers(message);
  return {numbers[1], numbers[2]};
}

/// Repeated numbers may be packed or not.
void read_sample(pbf_reader message, PprofMessage::Sample& sample) {
  sample.locations.clear();
  sample.values.clear();
  while (message.next()) {
    auto& numbers = message.tag() == 1 ? sample.locations : sample.values;
    if (message.tag() <= 2 && message.wire_type() == pbf_wire_type::varint) {
      numbers.push_back(message.get_uint64());
    } else if (message.tag() <= 2 && message.wire_type() == pbf_wire_type::length_delimited) {
      const std::string_view packed = view_of(message);
      for (const char* next = packed.begin(); next != packed.end();) {
        numbers.push_back(protozero::decode_varint(&next, packed.end()));
      }
    } else {
      message.skip();
    }
  }
}

void read_location(pbf_reader message, PprofMessage& profile) {
  const std::size_t first_line = profile.lines.size();
  const auto numbers = read_numbers(message, [&](protozero::pbf_tag_type tag, const pbf_reader& content) {
    if (tag == 4) {
      const auto line = read_numbers(content);
      profile.lines.push_back({line[1], line[2]});
    }
  });
  profile.locations.records.push_back(
      {numbers[1], numbers[2], first_line, profile.lines.size() - first_line});
}

void read_profile_field(pbf_reader& reader, PprofMessage& profile) {
  switch (reader.tag_and_type()) {
    case bytes_field(sample_type_field):
      profile.sample_types.push_back(read_value_type(reader.get_message()));
      break;
    case bytes_field(sample_field):
      profile.samples.push_back(view_of(reader));
      break;
    case bytes_field(mapping_field): {
      const auto numbers = read_numbers(reader.get_message());
      profile.mappings.records.push_back({numbers[1], numbers[5]});
      break;
    }
    case bytes_field(location_field):
      read_location(reader.get_message(), profile);
      break;
    case bytes_field(function_field): {
      const auto numbers = read_numbers(reader.get_message());
      profile.functions.records.push_back({numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]});
      break;
    }
    case bytes_field(string_field):
      profile.strings.push_back(view_of(reader));
      break;
    case bytes_field(period_type_field):
      profile.period_type = read_value_type(reader.get_message());
      break;
    case varint_field(period_field):
      profile.period = reader.get_uint64();
      break;
    case varint_field(default_sample_type_field):
      profile.default_sample_type = reader.get_uint64();
      break;
    case varint_field(drop_frames_field):
      profile.drop_frames = reader.get_uint64();
      break;
    case varint_field(keep_frames_field):
      profile.keep_frames = reader.get_uint64();
      break;
    default:
      reader.skip();
  }
}

/// Room that stays unused is never touched, so it costs less than growing would.
void reserve_tables(std::size_t bytes, PprofMessage& profile) {
  const std::size_t records = std::min<std::size_t>(bytes / 32, 1U << 20U);
  profile.samples.reserve(records);
  profile.locations.records.reserve(records);
  profile.lines.reserve(records);
  profile.functions.records.reserve(records);
  profile.strings.reserve(records);
}

/// False if two records have one id.
template <class Record>
bool sort_by_id(PprofTable<Record>& table) {
  if (!std::ranges::is_sorted(table.records, {}, &Record::id)) {
    std::ranges::sort(table.records, {}, &Record::id);
  }
  return std::ranges::adjacent_find(table.records, {}, &Record::id) == table.records.end();
}

Error damaged_encoding(const Input& file) {
  return {{.file = file.name()}, "the pprof data is damaged or cut short", "copy or record it again"};
}

}  // namespace

/// There is no magic number. A profile has a sample type of two small fields, and strings of which the first
/// is empty.
bool is_pprof_message(std::string_view content) {
  bool has_type = false;
  bool has_strings = false;
  try {
    for (pbf_reader reader(content.data(), content.size()); !(has_type && has_strings) && reader.next();) {
      const auto tag = reader.tag();
      if (tag > 31 || (tag <= string_field && reader.wire_type() != pbf_wire_type::length_delimited)) {
        return false;
      }
      if (tag == sample_type_field) {
        const auto [type, unit] = read_value_type(reader.get_message());
        has_type = type != 0 || unit != 0;
      } else if (tag == string_field && !has_strings) {
        has_strings = view_of(reader).empty();
        if (!has_strings) {
          return false;
        }
      } else {
        reader.skip();
      }
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return has_type && has_strings;
}

PprofMessage decode_pprof(const Input& file) {
  PprofMessage profile;
  try {
    pbf_reader reader(file.content().data(), file.content().size());
    reserve_tables(file.content().size(), profile);
    while (reader.next()) {
      read_profile_field(reader, profile);
    }
  } catch (const protozero::exception&) {
    throw damaged_encoding(file);
  }
  if (!sort_by_id(profile.mappings) || !sort_by_id(profile.locations) || !sort_by_id(profile.functions)) {
    throw Error({.file = file.name()},
                "it uses an id twice, as when several pprof files are written into one",
                "give each profile a file of its own, or merge them with `pprof -proto`");
  }
  return profile;
}

void decode_pprof_sample(const Input& file, std::string_view encoded, PprofMessage::Sample& sample) {
  try {
    read_sample({encoded.data(), encoded.size()}, sample);
  } catch (const protozero::exception&) {
    throw damaged_encoding(file);
  }
}

}  // namespace profgate::readers::stacks
