#include "cli/destinations.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/console.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

std::string format_list(const std::vector<std::string_view>& formats) {
  return join(std::vector<std::string>(formats.begin(), formats.end()), ", ");
}

}  // namespace

void require_writable(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (fs::is_directory(path, missing)) {
    throw Error(fmt::format("cannot write {}: it is a folder", path));
  }
  fs::path nearest = fs::absolute(path);
  while (!fs::exists(nearest, missing) && nearest.has_relative_path()) {
    nearest = nearest.parent_path();
  }
  // The trailing slash makes a file that stands in place of a folder an error.
  if (::access((nearest == fs::absolute(path) ? nearest : nearest / "").c_str(), W_OK) != 0) {
    throw error_from_errno("cannot write " + path);
  }
}

Destinations::Destinations(Options& options, std::vector<std::string_view> formats)
    : formats_(std::move(formats)), main_{.format = std::string(formats_.front())} {
  options.value("format,f", "F", ("one of " + format_list(formats_)).c_str(), main_.format)
      .value("output,o", "FILE", "write the report here, not to standard output", main_.path)
      .list("report", "F=FILE", "also write format F to FILE; may be repeated", reports_);
}

void Destinations::check() {
  for (const std::string& report : reports_) {
    const auto equals = report.find('=');
    if (equals == std::string::npos || equals + 1 == report.size()) {
      throw Error("--report needs FORMAT=FILE, not " + excerpt(report),
                  "for example --report json=result.json");
    }
    all_.push_back({.format = report.substr(0, equals), .path = report.substr(equals + 1)});
  }
  all_.push_back(main_);  // Last, so that a closed pipe cannot cost the files.
  std::set<std::filesystem::path> paths;
  for (const Destination& destination : all_) {
    if (std::ranges::find(formats_, destination.format) == formats_.end()) {
      const auto nearest = nearest_spelling(destination.format, formats_);
      throw Error(
          "unknown format " + excerpt(destination.format),
          nearest ? fmt::format("did you mean '{}'?", *nearest) : "choose from " + format_list(formats_));
    }
    if (destination.is_console()) {
      continue;
    }
    require_writable(destination.path);
    if (!paths.insert(std::filesystem::absolute(destination.path).lexically_normal()).second) {
      throw Error("two reports would be written to " + destination.path, "give each report its own file");
    }
  }
}

bool Destinations::wants(std::string_view format) const {
  return std::ranges::find(all_, format, &Destination::format) != all_.end();
}

void Destinations::write(const std::function<std::string(std::string_view, bool)>& render) const {
  std::vector<std::string> texts;
  texts.reserve(all_.size());
  for (const Destination& destination : all_) {
    texts.push_back(render(destination.format, destination.is_console() && use_colour()));
  }
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (all_[i].is_console()) {
      print(texts[i]);
    } else {
      write_file(all_[i].path, texts[i]);
    }
  }
}

}  // namespace profgate::cli
