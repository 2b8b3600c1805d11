#include "profgate/diff/settings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "profgate/stats/constants.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

bool is_sweeping(std::string_view word) { return !word.starts_with('-') || word.starts_with("-O"); }

/// Adds what `unit` has and `other` lacks. True if there is any.
bool add_differences(const BuildUnit& unit, const BuildUnit& other, std::vector<std::string>& words) {
  bool differs = !unit.compiler.empty() && !other.compiler.empty() && unit.compiler != other.compiler;
  if (differs) {
    add_once(words, unit.compiler);
  }
  const auto others = split(other.flags, ' ');
  for (const std::string_view flag : split(unit.flags, ' ')) {
    if (!flag.empty() && !other.flags.empty() && std::ranges::count(others, flag) == 0) {
      add_once(words, std::string(flag));
      differs = true;
    }
  }
  return differs;
}

bool is_same_source_as_other_code(const Profile& base, const Profile& candidate) {
  const auto work = [](const Profile& profile) { return sum(profile.runs.front().self.front()); };
  // A header of constants is not among the sources that ran, but an edit to one would show in the work.
  return base.sources_digest != 0 && base.sources_digest == candidate.sources_digest &&
         base.code_bytes != candidate.code_bytes && std::min(base.code_bytes, candidate.code_bytes) > 0 &&
         std::abs(work(candidate) - work(base)) <= constants::least_moved_share * work(base);
}

}  // namespace

std::optional<SettingsChange> find_settings_change(const Profile& base, const Profile& candidate) {
  std::multimap<std::string_view, const BuildUnit*> by_name;
  for (const BuildUnit& unit : base.units) {
    by_name.emplace(base_name(unit.source), &unit);
  }
  SettingsChange change;
  for (const BuildUnit& unit : candidate.units) {
    // A file may be compiled twice with other flags, and then any match will do.
    const auto [first, last] = by_name.equal_range(base_name(unit.source));
    const auto nearest = std::ranges::max_element(first, last, {}, [&](const auto& entry) {
      return std::pair(shared_path_suffix(entry.second->source, unit.source),
                       entry.second->flags == unit.flags);
    });
    if (nearest == last) {
      continue;
    }
    const bool dropped = add_differences(*nearest->second, unit, change.dropped);
    if (add_differences(unit, *nearest->second, change.added) || dropped) {
      change.sources.emplace_back(base_name(unit.source));
    }
  }
  for (auto* words : {&change.dropped, &change.added}) {
    change.is_sweeping =
        std::ranges::stable_partition(*words, is_sweeping).size() < words->size() || change.is_sweeping;
  }
  return change.sources.empty() && !is_same_source_as_other_code(base, candidate)
             ? std::nullopt
             : std::optional(std::move(change));
}

}  // namespace profgate
