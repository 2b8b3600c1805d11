#include "report/explain/matches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "profgate/symbols/name.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

void add_match(Matches& matches, const LimitTest& test, std::size_t index, PairId id) {
  matches.functions.emplace_back(index, id);
  const ComparedProfile& profile = *matches.workload->profiles[index];
  for (const Measure measure : {Measure::self, Measure::total, Measure::calls}) {
    if (const auto figure = profile.function_figure(profile.main(), id, measure)) {
      matches.changed |= moved_clearly(figure->value(), test.interval(*figure));
      matches.largest_share = std::max(matches.largest_share, std::abs(figure->impact()));
    }
  }
  for (const Decision& decision : matches.workload->decisions) {
    if (decision.profile == index && decision.function == id) {
      matches.worst = std::min(matches.worst, decision.status);
      matches.changed = true;
    }
  }
}

Matches matches_in(const WorkloadJudgement& workload, const LimitTest& test, const NamePattern& pattern) {
  constexpr std::size_t most_of_a_profile = 8;
  Matches matches{&workload};
  for (std::size_t index = 0; index < workload.profiles.size(); ++index) {
    const Comparison& comparison = workload.profiles[index]->comparison();
    auto found = workload.profiles[index]->find({&pattern, 1}).front();
    std::ranges::stable_sort(found, std::greater<>(),
                             [&](PairId id) { return std::abs(comparison.cost(id).growth()); });
    for (const PairId id : first_items(found, most_of_a_profile)) {
      add_match(matches, test, index, id);
    }
  }
  return matches;
}

Error no_such_function(const Judgement& judgement, const std::string& name) {
  std::vector<std::string> names;
  for (const WorkloadJudgement& workload : judgement.workloads) {
    for (const Profile& profile : workload.sides.candidate().profiles) {
      for (FunctionId id = 0; id < profile.functions.size(); ++id) {
        names.emplace_back(unqualified(plain_name(profile.symbol(id))));
      }
    }
  }
  if (names.empty()) {
    return Error("no function was recorded, only time", "record both sides with 'profgate record'");
  }
  const std::vector<std::string_view> choices(names.begin(), names.end());
  const auto nearest = nearest_spelling(unqualified(name), choices);
  return Error("no function matches " + excerpt(name),
               nearest ? fmt::format("did you mean {}?", excerpt(*nearest))
                       : "it may have been inlined; 'profgate show' lists the functions");
}

}  // namespace

std::vector<Matches> find_matches(const Judgement& judgement, const std::string& name) {
  const NamePattern pattern({name});
  std::vector<Matches> all;
  for (const WorkloadJudgement& workload : judgement.workloads) {
    if (Matches matches = matches_in(workload, judgement.test, pattern); !matches.functions.empty()) {
      all.push_back(std::move(matches));
    }
  }
  if (all.empty()) {
    throw no_such_function(judgement, name);
  }
  std::ranges::stable_sort(
      all, {}, [](const Matches& one) { return std::tuple(one.worst, !one.changed, -one.largest_share); });
  return all;
}

}  // namespace profgate::report
