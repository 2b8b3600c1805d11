#include "record/file_watch.hpp"

#include <poll.h>
#include <sys/inotify.h>

#include <array>
#include <cstring>

#include "profgate/util/error.hpp"

namespace profgate::record {

FileWatch::FileWatch() : queue_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  if (!queue_) {
    throw error_from_errno("cannot watch files", "raise the limit fs.inotify.max_user_instances");
  }
}

bool FileWatch::add(const std::filesystem::path& file_or_folder, std::uint32_t events) {
  const int watch = ::inotify_add_watch(queue_.get(), file_or_folder.c_str(), events);
  return watch >= 0 && watched_.emplace(watch, file_or_folder).second;
}

std::vector<std::filesystem::path> FileWatch::take(int milliseconds) {
  pollfd entry{.fd = queue_.get(), .events = POLLIN};
  ::poll(&entry, 1, milliseconds);
  std::vector<std::filesystem::path> files;
  std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = ::read(queue_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      inotify_event event{};
      std::memcpy(&event, next, sizeof event);
      if ((event.mask & IN_ALL_EVENTS) != 0) {
        const std::filesystem::path& watched = watched_.at(event.wd);
        files.push_back(event.len == 0 ? watched : watched / (next + sizeof event));
      }
      next += sizeof event + event.len;
    }
  }
  return files;
}

}  // namespace profgate::record
