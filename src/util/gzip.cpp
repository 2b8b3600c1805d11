#include "profgate/util/gzip.hpp"

#define ZLIB_CONST
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"

namespace profgate {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;

z_stream stream_over(std::string_view bytes) {
  if (bytes.size() > max_unpacked_bytes) {
    throw Error(fmt::format("gzip data is limited to {} GiB", max_unpacked_bytes >> 30U));
  }
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.begin());
  stream.avail_in = static_cast<uInt>(bytes.size());
  return stream;
}

/// Runs one step of zlib, appends what it wrote to `out`, and returns its status.
int pump(z_stream& stream, int (*step)(z_stream*, int), int flush, std::string& out) {
  std::array<char, std::size_t{1} << 16U> buffer;
  stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream.avail_out = buffer.size();
  const int status = step(&stream, flush);
  out.append(buffer.data(), buffer.size() - stream.avail_out);
  return status;
}

}  // namespace

std::string gunzip(std::string_view packed, std::string_view file) {
  z_stream stream = stream_over(packed);
  inflateInit2(&stream, gzip_window_bits);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  std::string bytes;
  while (bytes.size() <= max_unpacked_bytes) {
    const int status = pump(stream, inflate, Z_NO_FLUSH, bytes);
    if (status == Z_STREAM_END) {
      if (!is_gzip(packed.substr(packed.size() - stream.avail_in))) {
        return bytes;
      }
      inflateReset(&stream);
    } else if (status != Z_OK) {
      throw Error({.file = file}, "the gzip data is damaged or cut short", "copy the file again");
    }
  }
  throw Error({.file = file}, fmt::format("unpacks to more than {} GiB", max_unpacked_bytes >> 30U),
              "unpack it with gunzip first");
}

std::string gzip(std::string_view bytes) {
  z_stream stream = stream_over(bytes);
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> cleanup(&stream, deflateEnd);
  std::string packed;
  int status = Z_OK;
  while (status == Z_OK) {
    status = pump(stream, deflate, Z_FINISH, packed);
  }
  if (status != Z_STREAM_END) {
    throw std::bad_alloc();
  }
  return packed;
}

}  // namespace profgate
