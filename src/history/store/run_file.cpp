// A file is the magic, a version byte, one protocol buffer, and the CRC-32 of all that, lowest byte first.
// From version 2 on, the protocol buffer is masked.
#include "history/store/run_file.hpp"

#include <fmt/core.h>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <filesystem>

#include "history/store/counts.hpp"
#include "history/store/delta.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/gzip.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/protobuf.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

using namespace std::string_view_literals;

constexpr auto run_magic = "\x89profgate history\0"sv;  // The NUL keeps git from taking it for text.
constexpr unsigned run_version = 2;
constexpr std::size_t checksum_bytes = 4;

/// Stored files depend on these numbers.
enum RunField : std::uint32_t {
  run_workload = 1,
  run_machine = 2,
  run_cpu = 3,
  run_compiler = 4,
  run_commit = 5,
  run_date = 6,
  run_tag = 7,
  run_sequence = 8,
  run_identity = 9,
  run_base = 10,
  // 11 is taken: version 1 has a summary of the snapshot there.
  run_snapshot = 12,
  run_counts = 13,
  run_build = 14,
  run_graph_date = 15,
  run_sole_parent = 16,
};

constexpr std::size_t seed_bytes = 4;

std::string four_bytes(std::uint32_t number) {
  std::string bytes;
  for (const unsigned shift : {0U, 8U, 16U, 24U}) {
    bytes += static_cast<char>(number >> shift);
  }
  return bytes;
}

/// Its own inverse. git takes a deleted file and a similar new one for a rename, and two clones that had each
/// pruned and added would then conflict; masked files are never similar.
std::string masked(std::string_view message, std::string_view seed) {
  std::string bytes(message);
  std::uint64_t state = stable_hash(seed);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    state = i % 8 == 0 ? hash_combine(state, i) : state;
    bytes[i] = static_cast<char>(static_cast<unsigned char>(bytes[i]) ^ (state >> (i % 8 * 8)));
  }
  return bytes;
}

Error damaged_file(std::string_view path, std::string_view why) {
  return {
      {.file = path}, fmt::format("this history file is damaged: {}", why), "restore the file, or delete it"};
}

}  // namespace

std::string encode_run_file(const StoredRun& run, std::string_view snapshot, const BaseFile& base) {
  std::string message;
  protozero::pbf_writer out(message);
  out.add_string(run_workload, run.label.workload);
  out.add_string(run_machine, run.label.machine);
  out.add_string(run_cpu, run.label.cpu);
  out.add_string(run_compiler, run.label.compiler);
  out.add_string(run_commit, run.label.commit);
  out.add_int64(run_date, run.label.date.value_or(0));
  for (const std::string& tag : run.label.tags) {
    out.add_string(run_tag, tag);
  }
  out.add_uint64(run_sequence, run.sequence);
  out.add_uint64(run_identity, run.identity);
  out.add_string(run_base, std::string(base_name(run.base_path)));
  out.add_string(run_build, run.label.build);
  if (run.label.graph_date) {
    out.add_int64(run_graph_date, *run.label.graph_date);
    out.add_string(run_sole_parent, run.label.sole_parent);
  }
  if (run.base_path.empty()) {
    out.add_bytes(run_snapshot, gzip(encode_delta({}, snapshot)));
  } else {
    Evidence rest = decode_snapshot(Input(run.path, std::string(snapshot)));
    out.add_bytes(run_counts, gzip(take_counts(rest, base.evidence)));
    out.add_bytes(run_snapshot, gzip(encode_delta(base.snapshot, encode_snapshot(rest))));
  }
  const std::string seed = four_bytes(crc32_of(message));
  const std::string bytes =
      std::string(run_magic) + static_cast<char>(run_version) + seed + masked(message, seed);
  return bytes + four_bytes(crc32_of(bytes));
}

RunFile::RunFile(const std::string& path) : run_{.label = {.date = 0}, .path = path} {
  const Input file = Input::open_raw(path);
  const std::string_view bytes = file.content();
  run_.bytes = bytes.size();
  const std::size_t start = run_magic.size() + 1;
  if (!bytes.starts_with(run_magic) || bytes.size() < start + checksum_bytes) {
    throw damaged_file(path, "it does not start as one");
  }
  if (const unsigned version = static_cast<unsigned char>(bytes[start - 1]); version > run_version) {
    throw Error({.file = path}, fmt::format("a newer profgate wrote this run, in format version {}", version),
                "upgrade this one");
  }
  const std::size_t end = bytes.size() - checksum_bytes;
  if (ByteCursor(bytes.substr(end), path).u32() != crc32_of(bytes.substr(0, end))) {
    throw damaged_file(path, "its checksum is wrong");
  }
  try {
    const std::string_view body = bytes.substr(start, end - start);
    const std::string_view seed = body.substr(0, seed_bytes);
    read_fields(bytes[start - 1] < 2 ? std::string(body) : masked(body.substr(seed.size()), seed));
  } catch (const protozero::exception&) {
    throw damaged_file(path, "a field is malformed");
  }
  if (run_.label.date < 0 || run_.label.date > latest_moment) {
    throw damaged_file(path, "its date is out of range");
  }
}

void RunFile::read_fields(std::string_view message) {
  RunLabel& label = run_.label;
  for (protozero::pbf_reader in(message.begin(), message.size()); in.next();) {
    switch (in.tag_and_type()) {
      case bytes_field(run_workload):
        label.workload = in.get_string();
        break;
      case bytes_field(run_machine):
        label.machine = in.get_string();
        break;
      case bytes_field(run_cpu):
        label.cpu = in.get_string();
        break;
      case bytes_field(run_compiler):
        label.compiler = in.get_string();
        break;
      case bytes_field(run_commit):
        label.commit = in.get_string();
        break;
      case varint_field(run_date):
        label.date = in.get_int64();
        break;
      case bytes_field(run_tag):
        label.tags.push_back(in.get_string());
        break;
      case varint_field(run_sequence):
        run_.sequence = in.get_uint64();
        break;
      case varint_field(run_identity):
        run_.identity = in.get_uint64();
        break;
      case bytes_field(run_base):
        if (const auto name = base_name(view_of(in)); name.ends_with(base_extension)) {
          run_.base_path = std::filesystem::path(run_.path).replace_filename(printable(name));
        }
        break;
      case bytes_field(run_build):
        label.build = in.get_string();
        break;
      case varint_field(run_graph_date):
        label.graph_date = in.get_int64();
        break;
      case bytes_field(run_sole_parent):
        label.sole_parent = in.get_string();
        break;
      case bytes_field(run_counts):
        counts_ = view_of(in);
        break;
      case bytes_field(run_snapshot):
        snapshot_ = view_of(in);
        break;
      default:
        in.skip();
    }
  }
}

std::string RunFile::snapshot(const BaseFile& base) const {
  try {
    return apply_delta(base.snapshot, gunzip(snapshot_, run_.path));
  } catch (const protozero::exception&) {
    throw damaged_file(run_.path, "its content is malformed");
  }
}

Evidence RunFile::evidence(const BaseFile& base) const {
  Evidence evidence = decode_snapshot(Input(run_.path, snapshot(base)));
  try {
    if (!counts_.empty()) {
      restore_counts(evidence, base.evidence, gunzip(counts_, run_.path));
    }
  } catch (const protozero::exception&) {
    throw damaged_file(run_.path, "its counts are malformed");
  }
  evidence.provenance.commit = run_.label.commit;
  return evidence;
}

BaseFile read_base(const std::string& path) {
  if (path.empty()) {
    return {};
  }
  std::string snapshot = RunFile(path).snapshot({});
  Evidence evidence = decode_snapshot(Input(path, snapshot));
  return {std::move(snapshot), std::move(evidence)};
}

}  // namespace profgate::history
