#include "counter/x86_64/image.hpp"

#include <algorithm>

namespace profgate::counter {

Tally& Image::part(Part::Kind kind) {
  const auto begun = kind == Part::Kind::region ? parts.end() : std::ranges::find(parts, kind, &Tally::kind);
  return begun != parts.end() ? *begun : parts.emplace_back(Tally{.kind = kind});
}

ImageCounts Image::take_counts() {
  const Translation& translation = space->translation();
  ImageCounts counts{.process = static_cast<std::uint64_t>(process),
                     .executable = translation.code_map.executable(),
                     .forked = forked,
                     .sees_allocations = std::ranges::any_of(
                         translation.code_map.all(),
                         [](const Mapping& code) { return code.file && code.file->has_allocator; }),
                     .threads = threads};
  for (part(Part::Kind::main); !parts.empty(); parts.pop_front()) {
    counts.parts.push_back(summarise(parts.front(), translation, counts.objects));
  }
  return counts;
}

}  // namespace profgate::counter
