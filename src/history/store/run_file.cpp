// A file is the magic, a version byte, one protocol buffer, and the CRC-32 of all that, lowest byte first.
#include "history/store/run_file.hpp"

#include <fmt/core.h>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <filesystem>

#include "history/store/delta.hpp"
#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/gzip.hpp"
#include "profgate/util/protobuf.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

using namespace std::string_view_literals;

constexpr auto run_magic = "\x89profgate history\0"sv;  // The NUL keeps git from taking it for text.
constexpr unsigned run_version = 1;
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
  run_summary = 11,
  run_snapshot = 12,
};

}  // namespace

Error damaged_file(std::string_view path, std::string_view why) {
  return {
      {.file = path}, fmt::format("this history file is damaged: {}", why), "restore the file, or delete it"};
}

std::string encode_run_file(const StoredRun& run, const RunContent& content, const RunContent& base) {
  std::string bytes(run_magic);
  bytes += static_cast<char>(run_version);
  protozero::pbf_writer out(bytes);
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
  out.add_bytes(run_summary, gzip(encode_delta(base.summary, content.summary)));
  out.add_bytes(run_snapshot, gzip(encode_delta(base.snapshot, content.snapshot)));
  const std::uint32_t sum = crc32_of(bytes);
  for (std::size_t i = 0; i < checksum_bytes; ++i) {
    bytes += static_cast<char>(sum >> (8 * i));
  }
  return bytes;
}

RunFile::RunFile(const std::string& path)
    : file_(Input::open_raw(path)),
      run_{.label = {.date = 0}, .path = path, .bytes = file_.content().size()} {
  const std::string_view bytes = file_.content();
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
    read_fields(bytes.substr(start, end - start));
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
      case bytes_field(run_summary):
        summary_ = view_of(in);
        break;
      case bytes_field(run_snapshot):
        snapshot_ = view_of(in);
        break;
      default:
        in.skip();
    }
  }
}

std::string RunFile::unpack(std::string_view packed, std::string_view base) const {
  try {
    return apply_delta(base, gunzip(packed, run_.path));
  } catch (const protozero::exception&) {
    throw damaged_file(run_.path, "its content is malformed");
  }
}

RunContent read_base(const std::string& path) {
  if (path.empty()) {
    return {};
  }
  const RunFile file(path);
  return {.summary = file.summary({}), .snapshot = file.snapshot({})};
}

}  // namespace profgate::history
