#include "counter/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>

#include "profgate/util/error.hpp"

namespace profgate::counter {
namespace {

void require_memory(bool granted) {
  if (!granted) {
    throw error_from_errno("memory cannot be shared with it");
  }
}

}  // namespace

SharedMemory::SharedMemory(Descriptor file, std::size_t size) : file_(std::move(file)), size_(size) {
  require_memory(file_ && ::ftruncate(file_.get(), static_cast<off_t>(size)) == 0);
  void* mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  require_memory(mapped != MAP_FAILED);
  bytes_ = static_cast<std::uint8_t*>(mapped);
}

SharedMemory::~SharedMemory() { ::munmap(bytes_, size_); }

void SharedMemory::for_each_touched(std::size_t start, std::size_t end,
                                    const std::function<void(std::size_t, std::size_t)>& visit) const {
  const auto seek = [&](std::size_t from, int what) {
    // Where there is no more data, the result of -1 becomes `end`.
    return std::min(end, static_cast<std::size_t>(::lseek(file_.get(), static_cast<off_t>(from), what)));
  };
  while ((start = seek(start, SEEK_DATA)) < end) {
    const std::size_t hole = seek(start, SEEK_HOLE);
    visit(start, hole);
    start = hole;
  }
}

void SharedMemory::copy_from(const SharedMemory& other) {
  other.for_each_touched(0, size_, [&](std::size_t start, std::size_t end) {
    // Writing to the file spares a page fault for each page.
    require_memory(::pwrite(file_.get(), other.bytes_ + start, end - start, static_cast<off_t>(start)) ==
                   static_cast<ssize_t>(end - start));
  });
}

void SharedMemory::clear() {
  require_memory(::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                             static_cast<off_t>(size_)) == 0);
}

}  // namespace profgate::counter
