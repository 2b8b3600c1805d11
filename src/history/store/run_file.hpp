// The files of a store. A run of a large program is kept as its difference from a base file beside it,
// which many runs share; a base file has the same format, with no label.
#pragma once

#include <string>
#include <string_view>

#include "profgate/history/store.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"

namespace profgate::history {

inline constexpr std::string_view run_extension = ".run";
inline constexpr std::string_view base_extension = ".base";

struct RunContent {
  std::string summary;   ///< See summary.hpp. All that a trend needs, and quick to read.
  std::string snapshot;  ///< Not gzipped.
};

/// `base` is the content of the file at `run.base_path`, or empty.
[[nodiscard]] std::string encode_run_file(const StoredRun& run, const RunContent& content,
                                          const RunContent& base);

/// Everything here throws an Error that names the file if it is damaged or of a newer version.
class RunFile {
 public:
  explicit RunFile(const std::string& path);

  [[nodiscard]] const StoredRun& run() const { return run_; }
  /// Each takes the same part of the base file.
  [[nodiscard]] std::string summary(std::string_view base) const { return unpack(summary_, base); }
  [[nodiscard]] std::string snapshot(std::string_view base) const { return unpack(snapshot_, base); }

 private:
  void read_fields(std::string_view message);
  [[nodiscard]] std::string unpack(std::string_view packed, std::string_view base) const;

  Input file_;
  StoredRun run_;
  std::string_view summary_;
  std::string_view snapshot_;
};

/// Empty for an empty path.
[[nodiscard]] RunContent read_base(const std::string& path);

[[nodiscard]] Error damaged_file(std::string_view path, std::string_view why);

}  // namespace profgate::history
