#include "profgate/util/temporary_folder.hpp"

#include <cstdlib>

#include "profgate/util/error.hpp"

namespace profgate {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = chosen && *chosen != '\0' ? chosen : "/tmp";
  std::string name = parent / "profgate-XXXXXX";
  if (!::mkdtemp(name.data())) {
    throw error_from_errno("cannot create a folder in " + parent.native(), "set TMPDIR to a writable folder");
  }
  path_ = fs::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  // Some build tools leave read-only folders, whose files could not be removed.
  for (fs::recursive_directory_iterator entry(path_, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) {
      fs::permissions(entry->path(), fs::perms::owner_all, error);
    }
  }
  fs::remove_all(path_, error);
}

}  // namespace profgate
