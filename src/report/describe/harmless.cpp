// Renames and moved cost, which a reader might take for regressions.
#include <fmt/core.h>

#include <algorithm>

#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/describe/change_words.hpp"
#include "report/describe/describers.hpp"

namespace profgate::report {
namespace {

std::string describe_rename(const Comparison& comparison, PairId id) {
  const auto [before, after, reason] = comparison.pair(id);
  const std::string name = name_in_sentence(comparison.symbol(id));
  if (reason == MatchReason::moved_file) {
    return fmt::format("{} moved to {}", name,
                       as_code(base_name(comparison.candidate().profile().file(after))));
  }
  const std::string old_name = as_code(plain_name(comparison.base().profile().symbol(before)));
  return old_name == name ? name + " changed its signature"
                          : fmt::format("{} was renamed {}", old_name, name);
}

}  // namespace

std::vector<std::string> renames_and_moves(const ComparedProfile& profile,
                                           std::span<const Finding> findings) {
  constexpr std::size_t most_listed = 8;
  const Attribution& attribution = profile.main();
  const Comparison& comparison = profile.comparison();
  constexpr double least_samples = 20;
  const double least = std::max(0.01 * comparison.total().base,
                                least_samples * comparison.base().per_run(comparison.metric().sample_cost));
  const auto is_accused = [&](PairId id) {
    const std::string name = demangle(comparison.symbol(id));
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.status != Status::improved && finding.function == name;
    });
  };
  std::vector<std::pair<double, std::string>> notes;
  for (PairId id = 0; id < comparison.size(); ++id) {
    const auto& cost = comparison.cost(id);
    if (comparison.pair(id).reason > MatchReason::alias && std::min(cost.base, cost.candidate) > least &&
        !comparison.is_library(id) && !is_accused(id) &&
        (comparison.pair(id).reason == MatchReason::moved_file ||
         !is_same_name(comparison.base().profile().symbol(comparison.pair(id).base),
                       comparison.symbol(id)))) {
      notes.emplace_back(cost.base, describe_rename(comparison, id));
    }
  }
  const auto growth = [&](PairId id) { return comparison.cost(id).growth(); };
  for (const auto& members : attribution.moves()) {
    const auto [giver, taker] = std::ranges::minmax(members, {}, growth);
    if (const double moved = std::min(-growth(giver), growth(taker));
        moved > least && least > 0 && !is_accused(taker)) {
      notes.emplace_back(moved, fmt::format("{} of the program moved from {} to {}",
                                            format_share(moved / comparison.total().base),
                                            name_in_sentence(comparison.symbol(giver)),
                                            name_in_sentence(comparison.symbol(taker))));
    }
  }
  std::ranges::sort(notes, std::greater<>());
  std::vector<std::string> sentences;
  for (const auto& [cost, sentence] : first_items(notes, most_listed)) {
    add_once(sentences, sentence);
  }
  return sentences;
}

}  // namespace profgate::report
