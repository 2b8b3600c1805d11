// The files of a store. A run of a large program is kept as its difference from a base file beside it,
// which many runs share; a base file has the same format, with no label.
#pragma once

#include <string>
#include <string_view>

#include "profgate/history/store.hpp"

namespace profgate::history {

inline constexpr std::string_view run_extension = ".run";
inline constexpr std::string_view base_extension = ".base";

/// Empty for a run that stands alone.
struct BaseFile {
  std::string snapshot;
  Evidence evidence;
};

/// `snapshot` is from encode_snapshot. `base` is the content of the file at `run.base_path`.
[[nodiscard]] std::string encode_run_file(const StoredRun& run, std::string_view snapshot,
                                          const BaseFile& base);

/// Everything here throws an Error that names the file if it is damaged or of a newer version.
class RunFile {
 public:
  explicit RunFile(const std::string& path);

  [[nodiscard]] const StoredRun& run() const { return run_; }
  [[nodiscard]] Evidence evidence(const BaseFile& base) const;
  /// With a base, it may lack its counts.
  [[nodiscard]] std::string snapshot(const BaseFile& base) const;

 private:
  void read_fields(std::string_view message);

  StoredRun run_;
  std::string snapshot_;
  std::string counts_;
};

/// Empty for an empty path.
[[nodiscard]] BaseFile read_base(const std::string& path);

}  // namespace profgate::history
