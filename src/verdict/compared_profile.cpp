#include "profgate/verdict/compared_profile.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>

#include "profgate/model/both_sides.hpp"
#include "profgate/model/capabilities.hpp"
#include "profgate/model/working_set.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/symbols/source_map.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

bool is_system_object(std::string_view path) {
  static constexpr std::array<std::string_view, 10> prefixes{"libc.so",   "libc-2", "libm.so",  "libm-2",
                                                             "libstdc++", "libc++", "libgcc_s", "libpthread",
                                                             "ld-",       "[kernel"};
  const auto name = base_name(path);
  return !path.empty() && (is_in_system_folder(path) || std::ranges::any_of(prefixes, [&](auto prefix) {
                             return name.starts_with(prefix);
                           }));
}

bool is_library_function(const Policy& policy, const Profile& profile, FunctionId id) {
  // A counted address in no object is a linker's stub. What gprof's text shows under start-up code is
  // really a clone that it dropped.
  return (!capabilities_of(profile).counts_source_lines &&
          (is_system_object(profile.object(id)) ||
           (!profile.file(id).empty() && is_system_header(profile.file(id))))) ||
         (profile.metrics.front().kind == MetricKind::exact && profile.object(id).empty() &&
          profile.symbol(id).starts_with("0x0")) ||
         (!profile.names_exact && is_startup_stub(profile.symbol(id))) ||
         (is_mangled_in_std(profile.symbol(id)) &&  // Spares demangling it.
          std::ranges::count(policy.charge_to_caller.alternatives(), std::string_view("std::*")) > 0) ||
         policy.charge_to_caller.matches(NameForms(profile.symbol(id)));
}

/// Every metric asks about every function, and an answer may take demangling, so answers are kept.
FunctionTest library_test(const Policy& policy, const Profile& base, const Profile& candidate) {
  enum class Answer : std::uint8_t { unknown, no, yes };
  auto answers =
      std::make_shared<std::vector<std::atomic<Answer>>>(base.functions.size() + candidate.functions.size());
  return [&policy, &base, answers](const Profile& profile, FunctionId id) {
    std::atomic<Answer>& answer = answers->at((&profile == &base ? 0 : base.functions.size()) + id);
    if (answer == Answer::unknown) {
      answer.store(is_library_function(policy, profile, id) ? Answer::yes : Answer::no,
                   std::memory_order_relaxed);
    }
    return answer == Answer::yes;
  };
}

DiffOptions diff_options(const Policy& policy, Machines machines, const Profile& base,
                         const Profile& candidate) {
  DiffOptions options{.is_library = library_test(policy, base, candidate), .machines = machines};
  if (!policy.ignore.empty()) {
    options.is_ignored = [&policy](const Profile& profile, FunctionId id) {
      return policy.ignore.matches(NameForms(profile.symbol(id)));
    };
  }
  return options;
}

/// Chooses the patterns worth trying on a symbol, demangling as few symbols as it can.
class PatternIndex {
 public:
  explicit PatternIndex(std::span<const NamePattern> patterns) : patterns_(patterns) {
    for (std::size_t i = 0; i < patterns.size(); ++i) {
      const auto keys = patterns[i].keys();
      if (keys.empty() && !patterns[i].empty()) {
        unkeyed_.push_back(i);
      }
      for (const std::string& key : keys) {
        by_key_.emplace(key, i);
      }
    }
    constexpr std::size_t most_searched_for = 32;
    keys_show_in_symbols_ =
        unkeyed_.empty() && by_key_.size() <= most_searched_for &&
        std::ranges::none_of(by_key_, [](const auto& entry) {
          return entry.first.starts_with("operator") || std::ranges::any_of(entry.first, [](unsigned char c) {
                   return std::isalnum(c) == 0 && c != '_';
                 });
        });
  }

  [[nodiscard]] std::vector<std::size_t> matching(std::string_view symbol) const {
    // Mangling abbreviates some of the standard library's class names.
    if (keys_show_in_symbols_ && !symbol.starts_with("_ZNS") &&
        std::ranges::none_of(by_key_, [&](const auto& entry) { return contains(symbol, entry.first); })) {
      return {};
    }
    const NameForms name(symbol);
    std::vector<std::size_t> found = unkeyed_;
    for (auto [entry, end] = by_key_.equal_range(name.key()); entry != end; ++entry) {
      found.push_back(entry->second);
    }
    std::erase_if(found, [&](std::size_t i) { return !patterns_[i].matches(name); });
    return found;
  }

 private:
  std::span<const NamePattern> patterns_;
  std::multimap<std::string, std::size_t, std::less<>> by_key_;
  std::vector<std::size_t> unkeyed_;
  bool keys_show_in_symbols_ = false;
};

}  // namespace

ComparedProfile::ComparedProfile(const Policy& policy, Machines machines, const Profile& base,
                                 const Profile& candidate, std::string event)
    : policy_(policy),
      options_(diff_options(policy, machines, base, candidate)),
      base_(base),
      candidate_(candidate),
      event_(std::move(event)),
      matching_(match_functions(base, candidate, policy.renames)),
      settings_(find_settings_change(base, candidate)) {}

const Attribution* ComparedProfile::attribution(const std::string& event) const {
  const std::string& name = event.empty() ? event_ : event;
  if (const auto known = metrics_.find(name); known != metrics_.end()) {
    return &known->second->attribution;
  }
  if (!base_.find_metric(name) || !candidate_.find_metric(name)) {
    return nullptr;
  }
  auto metric = std::make_unique<InMetric>(Comparison(base_, candidate_, matching_, name, options_));
  return &metrics_.emplace(name, std::move(metric)).first->second->attribution;
}

std::vector<std::string_view> ComparedProfile::symbols_of(PairId id) const {
  const auto [before, after, reason] = matching_.pairs[id];
  std::vector symbols{after == no_function ? base_.symbol(before) : candidate_.symbol(after)};
  if (before != no_function && base_.symbol(before) != symbols.front()) {
    symbols.push_back(base_.symbol(before));
  }
  return symbols;
}

std::vector<std::vector<PairId>> ComparedProfile::find(std::span<const NamePattern> patterns) const {
  std::vector<std::vector<PairId>> found(patterns.size());
  const PatternIndex index(patterns);
  const auto try_symbol = [&](PairId id, std::string_view symbol) {
    for (const std::size_t pattern : index.matching(symbol)) {
      found[pattern].push_back(id);
    }
  };
  for (PairId id = 0; id < matching_.pairs.size() && !patterns.empty(); ++id) {
    for (const auto symbol : symbols_of(id)) {
      try_symbol(id, symbol);
    }
  }
  for (const Alias& alias : candidate_.aliases) {
    try_symbol(matching_.of_candidate[alias.function], candidate_.strings.text(alias.symbol));
  }
  for (auto& ids : found) {
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
  }
  return found;
}

bool ComparedProfile::is_hot(const Cause& cause) const {
  return std::ranges::any_of(cause.members, [&](PairId id) { return is_hot(id); });
}

bool ComparedProfile::is_hot(PairId id) const {
  if (hot_.empty()) {
    hot_.resize(comparison().size());
    const Comparison& compared = comparison();
    std::array<std::vector<PairId>, 2> sets;
    const auto find_set = [&](std::size_t side) {
      Column costs(hot_.size());
      for (PairId pair = 0; pair < costs.size(); ++pair) {
        costs[pair] = side == 0 ? compared.cost(pair).base : compared.cost(pair).candidate;
      }
      sets.at(side) = working_set(costs, policy_.hot);
    };
    for_both_sides(hot_.size(), find_set);
    for (const auto& members : sets) {
      std::ranges::for_each(members, [&](PairId member) { hot_[member] = true; });
    }
  }
  return hot_[id];
}

}  // namespace profgate
