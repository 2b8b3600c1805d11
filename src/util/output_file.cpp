#include "profgate/util/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <random>

#include "profgate/util/descriptor.hpp"
#include "profgate/util/error.hpp"

namespace profgate {
namespace {

Error unwritable(std::string_view name) {
  return error_from_errno(fmt::format("cannot write {}", name),
                          "check the path, its permissions and the free space");
}

void replace_file(const std::filesystem::path& target, std::string_view bytes, const struct stat* old,
                  std::string_view name) {
  const auto draft = target.parent_path() / fmt::format(".profgate-{:08x}.tmp", std::random_device()());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) {
    throw unwritable(name);
  }
  try {
    write_all(file.get(), bytes, name);
    if ((old && ::fchmod(file.get(), old->st_mode & ALLPERMS) != 0) || ::fdatasync(file.get()) != 0 ||
        ::rename(draft.c_str(), target.c_str()) != 0) {
      throw unwritable(name);
    }
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor, bytes.begin(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      throw unwritable(name);
    }
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && (!S_ISREG(old.st_mode) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/"))) {
    const Descriptor stream(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!stream) {
      throw unwritable(path);
    }
    write_all(stream.get(), bytes, path);
    return;
  }
  std::error_code problem;
  const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(path, problem), problem);
  if (!problem) {
    std::filesystem::create_directories(target.parent_path(), problem);
  }
  if (problem) {
    errno = problem.value();
    throw unwritable(path);
  }
  replace_file(target, bytes, exists ? &old : nullptr, path);
}

}  // namespace profgate
