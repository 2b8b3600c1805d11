#include "profgate/util/input.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <new>

#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/descriptor.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/gzip.hpp"

namespace profgate {
namespace {

constexpr std::size_t least_mapped_bytes = std::size_t{1} << 16U;

Error unreadable(const std::string& name) {
  return error_from_errno("cannot read " + name, "check the path, and that the step that writes it ran");
}

std::string read_to_end(const Descriptor& file, const std::string& name, std::size_t expected_size) {
  std::string bytes(expected_size + 1, '\0');
  for (std::size_t used = 0; used <= max_unpacked_bytes;) {
    if (used == bytes.size()) {
      bytes.resize(used + least_mapped_bytes);
    }
    const auto got = ::read(file.get(), &bytes[used], bytes.size() - used);
    if (got == 0) {
      bytes.resize(used);
      return bytes;
    }
    if (got < 0 && errno != EINTR) {
      throw unreadable(name);
    }
    used += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
  throw Error({.file = name}, fmt::format("holds more than {} GiB", max_unpacked_bytes >> 30U),
              "save it to a file, and name that file");
}

std::string from_utf16(ByteCursor cursor) {
  std::u16string units(cursor.rest().size() / 2, u'\0');
  std::ranges::generate(units, [&] { return cursor.u16(); });
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

Input::Input(std::string name, std::string content) : name_(std::move(name)) {
  auto owned = std::make_shared<const std::string>(std::move(content));
  content_ = *owned;
  owner_ = std::move(owned);
}

Input Input::open_raw(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) {
    throw unreadable(name);
  }
  const auto size = S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0;
  if (size < least_mapped_bytes) {
    return {name, read_to_end(file, name, size)};
  }
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) {
    if (errno == ENOMEM) {
      throw std::bad_alloc();
    }
    throw unreadable(name);
  }
  Input input;
  input.name_ = name;
  input.owner_ = std::shared_ptr<void>(address, [size](void* mapping) { ::munmap(mapping, size); });
  input.content_ = {static_cast<const char*>(address), size};
  input.mapped_ = true;
  return input;
}

Input Input::open(const std::string& path) {
  Input input = open_raw(path);
  if (is_gzip(input.content_)) {
    input = Input(input.name_, gunzip(input.content_, input.name_));
  }
  return input.decoded(input.content_.size());
}

Input Input::open_start(const std::string& path, std::size_t size) {
  Input input = open_raw(path);
  if (is_gzip(input.content_)) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
    std::string bytes(size, '\0');
    bytes.resize(file ? gzfread(bytes.data(), 1, size, file.get()) : 0);
    bytes.shrink_to_fit();
    int status = Z_ERRNO;
    gzerror(file.get(), &status);
    if (status == Z_MEM_ERROR) {
      throw std::bad_alloc();
    }
    input = Input(input.name_, std::move(bytes));
    input.whole_ = status == Z_OK && input.content_.size() < size;
  }
  return input.decoded(size);
}

Input Input::decoded(std::size_t size) const {
  Input input = *this;
  if (content_.starts_with("\xff\xfe") || content_.starts_with("\xfe\xff")) {
    const auto order = content_[0] == '\xff' ? std::endian::little : std::endian::big;
    input = Input(name_, from_utf16(ByteCursor(content_.substr(2, size), name_, order)));
    input.whole_ = whole_ && content_.size() <= size;
  } else if (content_.starts_with("\xef\xbb\xbf")) {
    input.content_.remove_prefix(3);
  }
  return input;
}

void Input::release(std::string_view part) const {
  if (mapped_) {
    const auto into_page =
        reinterpret_cast<std::uintptr_t>(part.begin()) % static_cast<std::size_t>(::getpagesize());
    ::madvise(const_cast<char*>(part.begin() - into_page), part.size() + into_page, MADV_DONTNEED);
  }
}

}  // namespace profgate
