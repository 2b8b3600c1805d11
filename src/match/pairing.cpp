#include "match/pairing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "profgate/util/text.hpp"

namespace profgate::matching {
namespace {

/// Takes the entries that share the first one's key off the front.
std::span<Keyed> take_group(std::span<Keyed>& rest) {
  const auto end =
      std::ranges::find_if(rest, [&](const Keyed& entry) { return entry.key != rest.front().key; });
  const std::span group(rest.begin(), end);
  rest = rest.subspan(group.size());
  return group;
}

double relative_gap(double a, double b) { return a == b ? 0 : std::abs(a - b) / (std::abs(a) + std::abs(b)); }

}  // namespace

Half::Half(const Profile& source)
    : profile(source),
      calls(source.summed_calls()),
      cost(source.summed_self(0)),
      partner(calls.size(), no_function) {
  const auto runs = static_cast<std::int64_t>(source.runs.size());
  for (FunctionId id = 0; id < calls.size() && runs > 1; ++id) {
    calls[id] = calls[id] > 0 ? (calls[id] - 1) / runs + 1 : calls[id];
    cost[id] /= static_cast<double>(runs);
  }
}

Pairing::Pairing(const Profile& base, const Profile& candidate)
    : sides_{Half(base), Half(candidate)}, reasons_(base.functions.size()) {}

bool Pairing::is_open() const {
  return made_.size() < std::min(sides_[0].partner.size(), sides_[1].partner.size());
}

Key Pairing::identity(SideIndex index, FunctionId id) const {
  if (sides_[index].is_free(id)) {
    return std::nullopt;
  }
  return index == 0 ? id : sides_[1].partner[id];
}

void Pairing::pair(FunctionId base, FunctionId candidate, MatchReason reason) {
  sides_[0].partner[base] = candidate;
  sides_[1].partner[candidate] = base;
  reasons_[base] = reason;
  made_.push_back(base);
}

void Pairing::pair_by(const KeyOf& key_of, MatchReason reason, Ties ties) {
  std::array<std::vector<Keyed>, 2> entries;
  for (SideIndex index = 0; index < 2 && is_open(); ++index) {
    for (FunctionId id = 0; id < sides_[index].partner.size(); ++id) {
      if (const Key key = sides_[index].is_free(id) ? key_of(index, id) : std::nullopt) {
        entries[index].push_back({*key, id});
      }
    }
  }
  pair_among(entries, reason, ties);
}

void Pairing::pair_among(std::array<std::vector<Keyed>, 2>& entries, MatchReason reason, Ties ties) {
  std::ranges::sort(entries[0]);
  std::ranges::sort(entries[1]);
  std::span base(entries[0]);
  std::span candidate(entries[1]);
  while (!base.empty() && !candidate.empty()) {
    if (base.front().key != candidate.front().key) {
      take_group(base.front().key < candidate.front().key ? base : candidate);
      continue;
    }
    const auto before = take_group(base);
    const auto after = take_group(candidate);
    if (before.size() == 1 && after.size() == 1) {
      pair(before.front().id, after.front().id, reason);
    } else if (ties == Ties::pair_most_alike) {
      pair_most_alike(before, after, reason);
    }
  }
}

/// Each term outweighs those after it. The symbol comes last, as lambdas swap theirs.
double Pairing::distance(FunctionId base, FunctionId candidate) const {
  const auto& [before, after] = sides_;
  const auto shared_folders =
      static_cast<double>(shared_path_suffix(before.profile.file(base), after.profile.file(candidate)));
  const auto calls = [](const Half& half, FunctionId id) {
    return static_cast<double>(std::max<std::int64_t>(half.calls[id], -1));
  };
  return -8 * shared_folders + (before.profile.object(base) == after.profile.object(candidate) ? 0 : 4) +
         (before.shape(base) == after.shape(candidate) ? 0 : 1) +
         (before.calls[base] == after.calls[candidate] ? 0 : 1) +
         relative_gap(calls(before, base), calls(after, candidate)) / 2 +
         relative_gap(before.cost[base], after.cost[candidate]) / 2 +
         (before.profile.symbol(base) == after.profile.symbol(candidate) ? 0 : 0.02);
}

void Pairing::pair_most_alike(std::span<Keyed> base, std::span<Keyed> candidate, MatchReason reason) {
  constexpr std::size_t most_compared = 1024;
  if (base.size() * candidate.size() > most_compared) {
    const auto rank_in = [](const Half& half) {
      return [&half](const Keyed& entry) {
        return std::tuple(-half.cost[entry.id], ~half.calls[entry.id], entry.id);
      };
    };
    std::ranges::sort(base, {}, rank_in(sides_[0]));
    std::ranges::sort(candidate, {}, rank_in(sides_[1]));
    for (std::size_t i = 0; i < std::min(base.size(), candidate.size()); ++i) {
      pair(base[i].id, candidate[i].id, reason);
    }
    return;
  }
  std::vector<std::tuple<double, FunctionId, FunctionId>> options;
  for (const Keyed& before : base) {
    for (const Keyed& after : candidate) {
      options.emplace_back(distance(before.id, after.id), before.id, after.id);
    }
  }
  std::ranges::sort(options);
  for (const auto& [gap, before, after] : options) {
    if (sides_[0].is_free(before) && sides_[1].is_free(after)) {
      pair(before, after, reason);
    }
  }
}

Matching Pairing::finish() const {
  const auto& [before, after] = sides_;
  Matching result{.of_base = std::vector<PairId>(before.partner.size()),
                  .of_candidate = std::vector<PairId>(after.partner.size())};
  result.pairs.reserve(before.partner.size() + after.partner.size() - made_.size());
  for (FunctionId id = 0; id < before.partner.size(); ++id) {
    const FunctionId partner = before.partner[id];
    MatchReason reason = reasons_[id];
    if (reason == MatchReason::signature && before.profile.symbol(id) == after.profile.symbol(partner)) {
      reason = MatchReason::symbol;
    }
    if (reason == MatchReason::symbol && !before.profile.file(id).empty() &&
        !after.profile.file(partner).empty() && before.profile.file(id) != after.profile.file(partner) &&
        base_name(before.profile.file(id)) != base_name(after.profile.file(partner))) {
      reason = MatchReason::moved_file;
    }
    result.of_base[id] = id;
    result.pairs.push_back({id, partner, reason});
  }
  for (FunctionId id = 0; id < after.partner.size(); ++id) {
    result.of_candidate[id] =
        after.is_free(id) ? static_cast<PairId>(result.pairs.size()) : after.partner[id];
    if (after.is_free(id)) {
      result.pairs.push_back({.candidate = id});
    }
  }
  return result;
}

}  // namespace profgate::matching
