#pragma once

#include <cstddef>
#include <string>

#include "cli/options.hpp"
#include "profgate/record/build_cache.hpp"

namespace profgate::cli {

/// --cache, --cache-size and --no-cache.
class CacheOptions {
 public:
  explicit CacheOptions(Options& options);

  /// Call after Options::parse.
  [[nodiscard]] CacheSettings settings() const;

 private:
  std::string folder_;
  std::size_t megabytes_ = 2000;
  bool disabled_ = false;
};

}  // namespace profgate::cli
