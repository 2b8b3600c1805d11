#include "profgate/util/temporary_folder.hpp"

#include <sys/stat.h>

#include <cstdlib>

#include "profgate/util/error.hpp"

namespace profgate {

namespace fs = std::filesystem;

namespace {

/// Some build tools leave read-only folders, whose files could not be removed.
void make_removable(const fs::path& folder) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) {
      fs::permissions(entry->path(), fs::perms::owner_all, error);
    }
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder(const fs::path& wanted) {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = chosen && *chosen != '\0' ? chosen : "/tmp";
  if (std::error_code missing; wanted.filename().native().starts_with("profgate-") &&
                               wanted.parent_path() == fs::canonical(parent, missing) &&
                               ::mkdir(wanted.c_str(), S_IRWXU) == 0) {
    path_ = wanted;
    return;
  }
  std::string name = parent / "profgate-XXXXXX";
  if (!::mkdtemp(name.data())) {
    throw error_from_errno("cannot create a folder in " + parent.native(), "set TMPDIR to a writable folder");
  }
  path_ = fs::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  make_removable(path_);
  fs::remove_all(path_, error);
}

void TemporaryFolder::clear() const {
  make_removable(path_);
  for (const auto& entry : fs::directory_iterator(path_)) {
    fs::remove_all(entry);
  }
}

}  // namespace profgate
