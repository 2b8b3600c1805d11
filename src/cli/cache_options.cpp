#include "cli/cache_options.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace profgate::cli {

CacheOptions::CacheOptions(Options& options) {
  options.value("cache", "DIR", "where built baselines are kept (default ~/.cache/profgate)", folder_)
      .number("cache-size", "MB", "the most that they may take (default 2000)", megabytes_)
      .flag("no-cache", "build the baseline afresh, and do not keep it", disabled_);
}

CacheSettings CacheOptions::settings() const {
  constexpr std::uint64_t megabyte = 1'000'000;
  CacheSettings settings{folder_, std::min<std::uint64_t>(megabytes_, UINT64_MAX / megabyte) * megabyte};
  for (const auto& [variable, rest] :
       {std::pair{"PROFGATE_CACHE", ""}, {"XDG_CACHE_HOME", "/profgate"}, {"HOME", "/.cache/profgate"}}) {
    if (const char* value = std::getenv(variable); settings.folder.empty() && value && *value != '\0') {
      settings.folder = std::string(value) + rest;
    }
  }
  return disabled_ || megabytes_ == 0 ? CacheSettings() : settings;
}

}  // namespace profgate::cli
