#include "record/build_facts.hpp"

#include <filesystem>

#include "profgate/symbols/build_units.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/input.hpp"

namespace profgate::record {
namespace {

/// 0 if a file is not where the profile says.
std::uint64_t digest_of_sources(const Profile& profile) {
  std::set<std::string_view> files;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    files.insert(profile.file(id));
  }
  std::uint64_t digest = 0;
  for (const std::string_view file : files) {
    if (std::error_code missing; !file.starts_with('/') || !std::filesystem::is_regular_file(file, missing)) {
      return 0;
    }
    digest += stable_hash(Input::open_raw(std::string(file)).content());
  }
  return digest;
}

}  // namespace

void add_build_facts(Profile& profile, const std::set<std::string>& programs, const std::string& command) {
  for (const std::string& program : programs) {
    if (looks_executable(program)) {
      const Executable executable = read_executable(program);
      add_units(profile.units, find_build_units(executable));
      for (const CodeSymbol& function : executable.functions.all()) {
        profile.code_bytes += function.has_size && program == command ? function.end - function.address : 0;
      }
    }
  }
  profile.sources_digest = digest_of_sources(profile);
}

}  // namespace profgate::record
