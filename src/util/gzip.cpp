#include "profgate/util/gzip.hpp"

#define ZLIB_CONST
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"

namespace profgate {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;
constexpr std::size_t usual_ratio = 32;

z_stream stream_over(std::string_view bytes) {
  if (bytes.size() > max_unpacked_bytes) {
    throw Error(fmt::format("gzip data is limited to {} GiB", max_unpacked_bytes >> 30U));
  }
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.begin());
  stream.avail_in = static_cast<uInt>(bytes.size());
  return stream;
}

/// Runs one step of zlib, gives what it wrote to `take`, and returns its status.
template <typename Take>
int pump(z_stream& stream, int (*step)(z_stream*, int), int flush, const Take& take) {
  std::array<char, std::size_t{1} << 16U> buffer;
  stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream.avail_out = buffer.size();
  const int status = step(&stream, flush);
  if (status == Z_MEM_ERROR || status == Z_STREAM_ERROR) {  // The latter if it could not be set up.
    throw std::bad_alloc();
  }
  take(std::string_view(buffer.data(), buffer.size() - stream.avail_out));
  return status;
}

/// Returns the unpacked size. Past `expected` bytes, `bytes` stops growing once the data has swollen more
/// than profiles usually do, so that a bomb costs little memory.
std::size_t unpack(std::string_view packed, std::string_view file, std::size_t expected, std::string& bytes) {
  z_stream stream = stream_over(packed);
  inflateInit2(&stream, gzip_window_bits);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  std::size_t size = 0;
  for (;;) {
    const int status = pump(stream, inflate, Z_NO_FLUSH, [&](std::string_view piece) {
      const std::size_t most_kept = std::max(expected, usual_ratio * (packed.size() - stream.avail_in));
      bytes += bytes.size() == size && size < most_kept ? piece : "";
      size += piece.size();
    });
    if (size > max_unpacked_bytes) {
      throw Error({.file = file}, fmt::format("unpacks to more than {} GiB", max_unpacked_bytes >> 30U),
                  "unpack it with gunzip first");
    }
    if (status == Z_STREAM_END) {
      if (!is_gzip(packed.substr(packed.size() - stream.avail_in))) {
        return size;
      }
      inflateReset(&stream);
    } else if (status != Z_OK) {
      throw Error({.file = file}, "the gzip data is damaged or cut short", "copy the file again");
    }
  }
}

}  // namespace

std::string gunzip(std::string_view packed, std::string_view file) {
  std::string bytes;
  if (packed.size() > 4) {  // A member ends with its size, which is only a hint: others may come before it.
    const std::size_t stated = ByteCursor(packed.substr(packed.size() - 4), file).u32();
    bytes.reserve(stated <= usual_ratio * packed.size() ? stated : 0);
  }
  if (const std::size_t size = unpack(packed, file, std::size_t{16} << 20U, bytes); size > bytes.size()) {
    bytes.clear();
    bytes.reserve(size);
    unpack(packed, file, size, bytes);
  }
  return bytes;
}

std::uint32_t crc32_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.begin()), bytes.size()));
}

std::string gzip(std::string_view bytes) {
  z_stream stream = stream_over(bytes);
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> cleanup(&stream, deflateEnd);
  std::string packed;
  int status = Z_OK;
  while (status == Z_OK) {
    status = pump(stream, deflate, Z_FINISH, [&](std::string_view piece) { packed += piece; });
  }
  return packed;
}

}  // namespace profgate
