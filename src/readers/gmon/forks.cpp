#include "readers/gmon/forks.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace profgate::readers::gmon {
namespace {

using ArcKey = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;

ArcKey key_of(const Arc& arc) { return {arc.from, arc.self, arc.count}; }

std::vector<ArcKey> sorted_arcs(const Records& records) {
  std::vector<ArcKey> keys(records.arcs.size());
  std::ranges::transform(records.arcs, keys.begin(), key_of);
  std::ranges::sort(keys);
  return keys;
}

/// A child does not inherit the timer, so it has no sample that its parent lacks.
bool has_only_samples_of(const Records& child, const Records& parent) {
  return std::ranges::equal(
      child.histograms, parent.histograms, [](const Histogram& own, const Histogram& other) {
        return std::ranges::all_of(own.bins, [&](const Bin& bin) {
          const auto same = std::ranges::lower_bound(other.bins, bin.index, {}, &Bin::index);
          return same != other.bins.end() && same->index == bin.index && same->samples >= bin.samples;
        });
      });
}

/// Each process's parent, or the process itself. One that made the very same calls as an earlier one is a
/// repetition of it, not its child.
std::vector<std::size_t> find_parents(std::span<const Records> processes) {
  std::vector<std::size_t> parents(processes.size());
  std::iota(parents.begin(), parents.end(), 0);
  // A parent has at least its child's samples, and usually the lower process id at the end of its file name.
  auto order = parents;
  std::vector<std::uint64_t> samples(processes.size());
  std::ranges::transform(processes, samples.begin(), &Records::samples);
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::tuple(~samples[i], processes[i].file.size(), i); });
  std::vector<std::size_t> roots;
  std::vector<std::size_t> children(processes.size());
  for (const std::size_t i : order) {
    const auto repeats = [&](std::size_t root) {
      return std::ranges::equal(processes[i].arcs, processes[root].arcs, {}, key_of, key_of);
    };
    // A child without samples fits any run, so such children are shared out.
    const auto rank = [&](std::size_t root) {
      return std::pair(!has_only_samples_of(processes[i], processes[root]), children[root]);
    };
    const auto parent = std::ranges::min_element(roots, {}, rank);
    if (parent != roots.end() && !rank(*parent).first && std::ranges::none_of(roots, repeats)) {
      parents[i] = *parent;
      ++children[*parent];
    } else {
      roots.push_back(i);
    }
  }
  return parents;
}

}  // namespace

std::vector<std::vector<std::size_t>> find_families(std::span<const Records> processes) {
  const auto parents = find_parents(processes);
  std::vector<std::vector<std::size_t>> families(parents.size());
  for (std::size_t i = 0; i < parents.size(); ++i) {
    auto& family = families[parents[i]];
    family.insert(parents[i] == i ? family.begin() : family.end(), i);
  }
  std::erase_if(families, [](const auto& family) { return family.empty(); });
  return families;
}

void drop_inherited_records(Records& child, const Records& parent) {
  for (Histogram& histogram : child.histograms) {
    histogram.bins.clear();
  }
  const auto inherited = sorted_arcs(parent);
  std::erase_if(child.arcs,
                [&](const Arc& arc) { return std::ranges::binary_search(inherited, key_of(arc)); });
}

}  // namespace profgate::readers::gmon
