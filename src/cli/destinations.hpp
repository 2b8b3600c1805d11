// --format, --output and --report: which reports go where.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"

namespace profgate::cli {

/// Throws unless `path` could be written, so that a mistake costs no measuring.
void require_writable(const std::string& path);

class Destinations {
 public:
  /// Adds the three options. The first of `formats` is the default.
  Destinations(Options& options, std::vector<std::string_view> formats);

  /// Call after Options::parse and before the real work, so that a mistake costs nothing.
  void check();
  [[nodiscard]] bool wants(std::string_view format) const;
  /// Renders every report before writing any, and writes each file whole or not at all.
  void write(const std::function<std::string(std::string_view format, bool colour)>& render) const;

 private:
  struct Destination {
    std::string format;
    std::string path;  ///< Empty or "-" for standard output.

    [[nodiscard]] bool is_console() const { return path.empty() || path == "-"; }
  };

  std::vector<std::string_view> formats_;
  Destination main_;
  std::vector<std::string> reports_;
  std::vector<Destination> all_;
};

}  // namespace profgate::cli
