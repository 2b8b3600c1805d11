#include "profgate/attribute/own_edit.hpp"

#include <algorithm>
#include <utility>

#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

bool has_whole_word(std::string_view text, std::string_view word) {
  for (auto at = text.find(word); !word.empty() && at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_identifier_part(text[at - 1])) &&
        (end == text.size() || !is_identifier_part(text[end]))) {
      return true;
    }
  }
  return false;
}

/// The benchmark "BM_sort<int>/8" is in "void BM_sort(benchmark::State& state) {" and "BENCHMARK(BM_sort)",
/// and "Table/Lookup" in "BENCHMARK_F(Table, Lookup)(benchmark::State& state) {".
bool defines_benchmark(std::string_view definition, std::string_view workload) {
  const auto parts = split(workload, '/');
  const std::string_view first = parts.front().substr(0, parts.front().find('<'));
  const bool is_fixture = contains(definition, "_F(");
  return (contains(definition, "BENCHMARK") || has_whole_word(definition, "State")) &&
         has_whole_word(definition, first) &&
         (!is_fixture || (parts.size() > 1 && has_whole_word(definition, parts[1])));
}

/// Where the workload's own function is, as far as its profiles show.
struct OwnCode {
  explicit OwnCode(const Evidence& evidence)
      : file(evidence.provenance.own_file), first(evidence.provenance.own_line), last(first) {
    for (const Profile& profile : evidence.profiles) {
      for (FunctionId id = 0; id < profile.functions.size(); ++id) {
        if (profile.symbol(id) == evidence.provenance.own_function) {
          extend(profile, id);
        }
      }
    }
  }

  void extend(const Profile& profile, FunctionId id) {
    if (file.empty()) {
      file = profile.file(id);
      first = profile.functions[id].line;
    }
    for (const LineCost& line : profile.lines) {
      if (line.function == id && line.file == profile.functions[id].file) {
        last = std::max(last, line.line);
      }
    }
  }

  /// The diff's first folder may be only its own label for the side.
  [[nodiscard]] bool is_in(std::string_view path) const {
    const std::size_t needed = std::min(split(file, '/').size(), split(path, '/').size() - 1);
    return shared_path_suffix(file, path) >= std::max<std::size_t>(needed, 1);
  }

  std::string_view file;
  std::uint32_t first;
  std::uint32_t last;
};

}  // namespace

std::optional<Location> own_edit(const Evidence& candidate, std::span<const PatchedFile> patch) {
  const Provenance& provenance = candidate.provenance;
  if (provenance.harness.empty() || patch.empty()) {
    return std::nullopt;
  }
  const OwnCode own(candidate);
  const std::string function = plain_name(provenance.own_function);
  for (const PatchedFile& file : patch) {
    const bool is_own = own.is_in(file.path);
    if (own.file.empty() ? !is_source_file(file.path) : !is_own) {
      continue;
    }
    // A test that has a file and no line in it is the whole file.
    const bool is_whole_file = is_own && own.first == 0 && provenance.own_function.empty();
    const auto change = std::ranges::find_if(file.lines, [&](const ChangedLine& line) {
      return is_whole_file || defines_benchmark(line.within, provenance.workload) ||
             (is_own && ((own.first != 0 && line.line >= own.first && line.line <= own.last) ||
                         has_whole_word(line.within, unqualified(function))));
    });
    if (change != file.lines.end()) {
      return Location{file.path, change->line};
    }
  }
  return std::nullopt;
}

}  // namespace profgate
