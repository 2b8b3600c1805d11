// Matching by symbol, then by ever less of the name.
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <string>

#include "match/pairing.hpp"
#include "profgate/model/both_sides.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"

namespace profgate::matching {
namespace {

std::uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// Lambdas are numbered in source order, so adding one gives its symbol to another. May err towards yes.
bool may_name_lambda(std::string_view symbol) {
  if (symbol.starts_with("_Z")) {
    return contains(symbol, "Ul") || contains(symbol, "$_");
  }
  return contains(symbol, "{lambda") || contains(symbol, "$_") || contains(symbol, "'lambda");
}

/// The candidate's function with the symbol of one in the baseline, if neither side has another.
struct Namesake {
  FunctionId function = no_function;
  bool may_be_lambda = false;
};

/// [base function]
std::vector<Namesake> only_namesakes(const Profile& base, const Profile& candidate) {
  constexpr FunctionId several = no_function - 1;
  const auto owners_in = [](const Profile& profile) {
    std::vector owners(profile.strings.size(), no_function);
    for (FunctionId id = 0; id < profile.functions.size(); ++id) {
      FunctionId& slot = owners[static_cast<std::size_t>(profile.functions[id].symbol)];
      slot = slot == no_function ? id : several;
    }
    return owners;
  };
  const auto base_owners = owners_in(base);
  const auto candidate_owners = owners_in(candidate);
  std::vector<Namesake> namesakes(base.functions.size());
  parallel_ranges(namesakes.size(), [&](std::size_t first, std::size_t end) {
    auto next = static_cast<FunctionId>(first);
    for (FunctionId id = next; id < end; ++id) {
      // The sides often list their functions in one order, which saves a search.
      const bool is_in_step = next < candidate.functions.size() && candidate.symbol(next) == base.symbol(id);
      const auto found =
          is_in_step ? candidate.functions[next].symbol : candidate.strings.find(base.symbol(id));
      const FunctionId other = found ? candidate_owners[static_cast<std::size_t>(*found)] : no_function;
      next = other < several ? other + 1 : next + (is_in_step ? 1 : 0);
      if (other < several && base_owners[static_cast<std::size_t>(base.functions[id].symbol)] == id) {
        namesakes[id] = {other, may_name_lambda(base.symbol(id))};
      }
    }
  });
  return namesakes;
}

/// Nearly every function is paired here, so this avoids sorting and demangling.
void pair_unique_symbols(Pairing& pairing) {
  const Half& before = pairing.side(0);
  const Half& after = pairing.side(1);
  const auto namesakes = only_namesakes(before.profile, after.profile);
  std::vector<FunctionId> lambdas;
  bool lambdas_changed = false;
  for (FunctionId id = 0; id < namesakes.size(); ++id) {
    const auto [other, may_be_lambda] = namesakes[id];
    if (other == no_function || !before.is_free(id) || !after.is_free(other)) {
      continue;
    }
    if (may_be_lambda) {
      lambdas.push_back(id);
      lambdas_changed =
          lambdas_changed || before.calls[id] != after.calls[other] || before.shape(id) != after.shape(other);
    } else {
      pairing.pair(id, other, MatchReason::symbol);
    }
  }
  const std::size_t accounted = pairing.made().size() + lambdas.size();
  if (!lambdas_changed && accounted == before.partner.size() && accounted == after.partner.size()) {
    for (const FunctionId id : lambdas) {
      pairing.pair(id, namesakes[id].function, MatchReason::symbol);
    }
  }
}

/// One end of a rename, as the user wrote it.
class DeclaredName {
 public:
  explicit DeclaredName(const std::string& name)
      : name_(name), plain_(plain_name(name)), word_(unqualified(plain_)) {}

  [[nodiscard]] bool names(std::string_view symbol) const {
    if (!contains(symbol, word_)) {
      return false;
    }
    const std::string plain = plain_name(symbol);
    return symbol == name_ || (contains(name_, "(") ? demangle(symbol).ends_with(name_)
                                                    : plain == plain_ || plain.ends_with("::" + plain_));
  }

  [[nodiscard]] bool is_in(const Profile& profile) const {
    return std::ranges::any_of(profile.functions, [&](const Function& function) {
      return names(profile.strings.text(function.symbol));
    });
  }

 private:
  std::string name_;
  std::string plain_;
  std::string word_;  ///< In the symbol however it is mangled, which spares demangling the others.
};

void pair_declared(Pairing& pairing, const std::vector<Rename>& renames) {
  for (const Rename& rename : renames) {
    const std::array ends{DeclaredName(rename.from), DeclaredName(rename.to)};
    // Once a rename is merged, both sides have the new name, and the old one may be reused.
    if (ends[0].is_in(pairing.side(0).profile) && !ends[1].is_in(pairing.side(0).profile)) {
      pairing.pair_by(
          [&](SideIndex index, FunctionId id) {
            return ends[index].names(pairing.side(index).profile.symbol(id)) ? Key(0) : std::nullopt;
          },
          MatchReason::declared, Ties::pair_most_alike);
    }
  }
}

void pair_aliases(Pairing& pairing) {
  const auto free_names = [&](SideIndex index) {
    const Half& half = pairing.side(index);
    std::vector<std::pair<std::string_view, FunctionId>> names;
    for (FunctionId id = 0; id < half.partner.size(); ++id) {
      if (half.is_free(id) && !may_name_lambda(half.profile.symbol(id))) {
        names.emplace_back(half.profile.symbol(id), id);
      }
    }
    for (const Alias& alias : half.profile.aliases) {
      if (half.is_free(alias.function) && !may_name_lambda(half.profile.symbol(alias.function))) {
        names.emplace_back(half.profile.strings.text(alias.symbol), alias.function);
      }
    }
    return names;
  };
  const auto names = free_names(0);
  const boost::unordered_flat_map<std::string_view, FunctionId> base_of(names.begin(), names.end());
  for (const auto& [name, id] : free_names(1)) {
    const auto found = base_of.find(name);
    if (found != base_of.end() && pairing.side(0).is_free(found->second) && pairing.side(1).is_free(id)) {
      pairing.pair(found->second, id, MatchReason::alias);
    }
  }
}

struct NameKeys {
  std::uint64_t plain = 0;
  std::uint64_t last = 0;
  bool is_lambda = false;
};

std::array<std::vector<NameKeys>, 2> keys_of_free_functions(const Pairing& pairing) {
  std::array<std::vector<NameKeys>, 2> keys;
  for_both_sides(pairing.side(0).partner.size(), [&](SideIndex index) {
    const Half& half = pairing.side(index);
    keys[index].resize(half.partner.size());
    for (FunctionId id = 0; id < half.partner.size(); ++id) {
      if (half.is_free(id)) {
        const std::string plain = plain_name(half.profile.symbol(id));
        keys[index][id] = {hash_of(plain), hash_of(unqualified(plain)),
                           may_name_lambda(half.profile.symbol(id))};
      }
    }
  });
  return keys;
}

void pair_similar_names(Pairing& pairing) {
  const auto keys = keys_of_free_functions(pairing);
  const auto behaviour = [&](SideIndex index, FunctionId id) {
    const Half& half = pairing.side(index);
    return hash_combine(half.shape(id), static_cast<std::uint64_t>(half.calls[id]));
  };
  const auto pass = [&](MatchReason reason, Ties ties, const auto& key_of) {
    pairing.pair_by([&](SideIndex i, FunctionId id) -> Key { return key_of(i, id, keys[i][id]); }, reason,
                    ties);
  };
  // One side may be mangled and the other not.
  pass(MatchReason::symbol, Ties::pair_most_alike, [&](SideIndex i, FunctionId id, const NameKeys& name) {
    const bool alike = pairing.side(0).profile.format == pairing.side(1).profile.format &&
                       pairing.side(0).profile.names_exact;
    return name.is_lambda || alike ? std::nullopt
                                   : Key(hash_of(demangle(pairing.side(i).profile.symbol(id))));
  });
  pass(MatchReason::signature, Ties::pair_most_alike, [&](SideIndex i, FunctionId id, const NameKeys& name) {
    return hash_combine(name.plain, behaviour(i, id));
  });
  pass(MatchReason::signature, Ties::pair_most_alike, [&](SideIndex i, FunctionId id, const NameKeys& name) {
    return pairing.side(i).ran(id) ? Key(name.plain) : std::nullopt;
  });
  pass(MatchReason::symbol, Ties::pair_most_alike, [&](SideIndex i, FunctionId id, const NameKeys&) {
    return hash_of(pairing.side(i).profile.symbol(id));
  });
  pass(MatchReason::scope, Ties::pair_most_alike, [&](SideIndex i, FunctionId id, const NameKeys& name) {
    return hash_combine(name.last, behaviour(i, id));
  });
  pass(MatchReason::scope, Ties::leave, [&](SideIndex i, FunctionId id, const NameKeys& name) {
    return pairing.side(i).ran(id) ? Key(name.last) : std::nullopt;
  });
}

}  // namespace

void match_by_name(Pairing& pairing, const std::vector<Rename>& renames) {
  pair_declared(pairing, renames);
  pair_unique_symbols(pairing);
  // Same-named statics: first by the end of the path, which survives a move of the checkout.
  for (const std::size_t components : {3, 1, 0}) {
    pairing.pair_by(
        [&](SideIndex index, FunctionId id) -> Key {
          const Profile& profile = pairing.side(index).profile;
          if (may_name_lambda(profile.symbol(id))) {
            return std::nullopt;
          }
          const auto folders = split(profile.file(id), '/');
          std::uint64_t key = hash_of(profile.symbol(id));
          for (const auto folder : last_items(folders, components)) {
            key = hash_combine(key, hash_of(folder));
          }
          return key;
        },
        MatchReason::symbol, Ties::pair_most_alike);
  }
  if (pairing.is_open()) {
    pair_aliases(pairing);
    pair_similar_names(pairing);
  }
}

}  // namespace profgate::matching
