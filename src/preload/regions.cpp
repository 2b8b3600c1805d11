// The other half of <profgate/regions.h>.
#include <algorithm>
#include <array>
#include <cstring>

#include "preload/agent.hpp"
#include "preload/loaded_code.hpp"

namespace profgate::preload {
namespace {

/// What one thread knows of one region.
struct ThreadRegion {
  Entry* entry;
  Stopwatch stopwatch;
  unsigned depth;
};

/// The wanted region keeps the first place, so that it stays one part. The others share the rest while open.
thread_local std::array<ThreadRegion, 16> thread_regions;
bool has_hooks = false;

Entry& entry_named(const char* name) {
  const auto find = [&](std::uint64_t end) {
    std::uint64_t number = 0;
    while (number < end && std::strncmp(entry_at(number).name.data(), name, sizeof(Entry::name) - 1) != 0) {
      ++number;
    }
    return number;
  };
  const std::atomic_ref used(board().head.used);
  const std::uint64_t known = used;
  if (const std::uint64_t number = find(known); number < known || known > board_capacity) {
    return entry_at(number);
  }
  const BoardLock lock;
  const std::uint64_t number = find(used);
  if (number == used) {
    std::memcpy(entry_at(number).name.data(), name, ::strnlen(name, sizeof(Entry::name) - 1));
    used = number + 1;
  }
  return entry_at(number);
}

ThreadRegion* place_of(Entry& entry) {
  const auto others = std::span(thread_regions).subspan(1);
  auto place = std::ranges::find(others, &entry, &ThreadRegion::entry);
  place = place == others.end() ? std::ranges::find(others, 0U, &ThreadRegion::depth) : place;
  if (entry.wanted) {
    return thread_regions.data();
  }
  return place == others.end() ? nullptr : &*place;
}

void mark_region(const char* name, int begins, std::uint64_t iterations) {
  Entry& entry = entry_named(name);
  ThreadRegion* region = place_of(entry);
  if (region == nullptr || (begins == 0 && region->depth == 0)) {
    add(begins != 0 ? entry.starts : entry.stops, 1);  // Unless these match, profgate refuses the run.
  } else if (begins != 0) {
    region->entry = &entry;
    if (region->depth++ == 0) {
      region->stopwatch.start(entry);
    }
  } else if (--region->depth == 0) {
    region->stopwatch.stop(entry);
    add(entry.iterations, static_cast<std::int64_t>(iterations));
  }
}

int fill_hooks(dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
  constexpr std::array<char, 16> tag{"profgate.region"};
  constexpr std::size_t tag_words = tag.size() / sizeof(std::uintptr_t);
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const auto words = memory_of(*object, segment).words();
    for (std::size_t i = tag_words; (segment.p_flags & PF_W) != 0 && i < words.size(); ++i) {
      if (words[i] == 0 && std::memcmp(&words[i - tag_words], tag.data(), tag.size()) == 0) {
        words[i] = reinterpret_cast<std::uintptr_t>(mark_region);
        has_hooks = true;
      }
    }
  }
  return 0;
}

}  // namespace

bool attach_regions() {
  ::dl_iterate_phdr(fill_hooks, nullptr);
  return has_hooks;
}

}  // namespace profgate::preload
