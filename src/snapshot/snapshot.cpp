// A snapshot is gzip around the magic and one message: field 1 is the format version, field 2 the evidence.
// Version 2 repeats field 2 for each workload. One workload is written as version 1, which every release
// reads.
#include "profgate/snapshot/snapshot.hpp"

#include <fmt/core.h>

#include "profgate/util/error.hpp"
#include "profgate/util/gzip.hpp"
#include "snapshot/message_reader.hpp"
#include "snapshot/message_writer.hpp"

namespace profgate {
namespace {

constexpr std::string_view snapshot_magic = "\x89profgate snapshot\n";
constexpr std::uint64_t snapshot_version = 2;

/// Reads no further than the version, since a later format may change all that follows it.
std::uint64_t stored_version(std::string_view message) {
  protozero::pbf_reader in(message.begin(), message.size());
  snapshot::require(in.next() && in.tag() == 1 && in.wire_type() == protozero::pbf_wire_type::varint,
                    "it has no format version");
  return in.get_uint64();
}

std::vector<Evidence> decode_evidence(const Input& file) {
  snapshot::require(is_snapshot(file.content()), "it does not start as one");
  const auto message = file.content().substr(snapshot_magic.size());
  const auto version = stored_version(message);
  if (version > snapshot_version) {
    throw Error({.file = file.name()},
                fmt::format("this snapshot has format version {}, and this profgate reads up to version {}",
                            version, snapshot_version),
                "a newer profgate wrote it; upgrade this one");
  }
  snapshot::require(version != 0, "it has no format version");
  std::vector<Evidence> workloads;
  snapshot::MessageReader(message).repeated(2, workloads);
  snapshot::require(version > 1 || workloads.size() < 2, "a field is repeated");
  snapshot::validate(workloads);
  for (Evidence& evidence : workloads) {
    evidence.source = file.name();
  }
  return workloads;
}

std::string encode_evidence(std::span<const Evidence> workloads) {
  try {
    for (const Evidence& evidence : workloads) {
      for (const Profile& profile : evidence.profiles) {
        std::ranges::for_each(profile.metrics, [](const Metric& metric) { snapshot::validate(metric); });
        snapshot::validate(profile);
      }
      snapshot::validate(evidence);
    }
    snapshot::validate(workloads);
  } catch (const snapshot::Damage& damage) {
    throw Error(fmt::format("cannot write a snapshot that would not open again: {}", damage.what()));
  }
  std::string bytes(snapshot_magic);
  snapshot::MessageWriter message(bytes);
  message.field(1, workloads.size() > 1 ? snapshot_version : 1);
  message.repeated(2, workloads);
  return bytes;
}

Error damaged_snapshot(const Input& file, std::string_view why) {
  return {{.file = file.name()},
          fmt::format("the snapshot is damaged: {}", why),
          "copy the file again, or record it again"};
}

}  // namespace

bool is_snapshot(std::string_view content) { return content.starts_with(snapshot_magic); }

std::vector<Evidence> decode_workloads(const Input& file) {
  try {
    return decode_evidence(file);
  } catch (const snapshot::Damage& damage) {
    throw damaged_snapshot(file, damage.what());
  } catch (const protozero::exception&) {
    throw damaged_snapshot(file, "a field is malformed or cut short");
  }
}

Evidence decode_snapshot(const Input& file) {
  auto workloads = decode_workloads(file);
  if (workloads.size() > 1) {
    throw Error({.file = file.name()},
                fmt::format("this snapshot holds {} workloads, where one was expected", workloads.size()),
                "record that workload by itself");
  }
  return std::move(workloads.front());
}

std::string encode_workloads(std::span<const Evidence> workloads) { return gzip(encode_evidence(workloads)); }

std::string encode_snapshot(const Evidence& evidence) { return encode_evidence({&evidence, 1}); }

Evidence copy_evidence(const Evidence& evidence) {
  return decode_snapshot({evidence.source, encode_snapshot(evidence)});
}

}  // namespace profgate
