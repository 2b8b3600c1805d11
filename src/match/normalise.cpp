#include "profgate/match/normalise.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "profgate/model/combine.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// The compiler makes up to three functions of one constructor or destructor, named C1 to C3 or D0 to D2.
/// This is the same for them all, and 0 if the symbol has no such name.
std::size_t variant_key(std::string_view symbol) {
  // Without branches, so that the compiler tests many places at once.
  const auto is_code_at = [symbol](std::size_t i) {
    const auto is = [&](std::size_t place, char c) { return static_cast<unsigned char>(symbol[place] == c); };
    const auto digit = static_cast<unsigned char>(symbol[i + 1] - '0');
    return static_cast<unsigned char>((is(i, 'C') | is(i, 'D')) & static_cast<unsigned char>(digit <= 5) &
                                      (is(i + 2, 'E') | is(i + 2, 'I') | is(i + 2, 'B')));
  };
  const std::size_t end = symbol.starts_with("_Z") ? symbol.size() - 2 : 0;
  unsigned char has_code = 0;
  for (std::size_t i = 3; i < end; ++i) {
    has_code |= is_code_at(i);
  }
  if (has_code == 0) {
    return 0;
  }
  std::string masked(symbol);
  const std::span letters(masked);
  for (std::size_t i = 3; i < end; ++i) {
    letters[i + 1] = static_cast<char>(symbol[i + 1] & ~(7 * is_code_at(i)));  // Makes the digit 0.
  }
  return std::hash<std::string>()(masked);
}

/// A constructor or destructor, by its demangled name: "Box::Box(int)", "Box::~Box()".
bool is_structor(std::string_view symbol) {
  const std::string plain = plain_name(symbol);
  const std::string_view last = unqualified(plain);
  return last.starts_with('~') ||
         (last.size() + 2 < plain.size() &&
          unqualified(std::string_view(plain).substr(0, plain.size() - last.size() - 2)) == last);
}

class CloneMerger {
 public:
  explicit CloneMerger(Profile& profile)
      : profile_(profile),
        target_(profile.functions.size()),
        entered_from_within_(target_.size()),
        is_overhead_(target_.size()),
        variant_keys_(target_.size()) {
    std::iota(target_.begin(), target_.end(), 0);
  }

  void run() {
    fold_clones(read_symbols());
    fold_variants();
    bool changed = false;
    for (FunctionId id = 0; id < target_.size(); ++id) {
      target_[id] = is_overhead_[id] ? no_function : survivor(id);
      changed = changed || target_[id] != id;
    }
    if (changed) {
      drop_inner_calls();
      merge_functions(profile_, target_);
    }
  }

 private:
  struct NameHash {
    std::size_t operator()(const std::tuple<std::string, StringId, StringId>& key) const {
      return std::hash<std::string>()(std::get<0>(key)) ^ static_cast<std::size_t>(std::get<1>(key)) ^
             static_cast<std::size_t>(std::get<2>(key)) << 32U;
    }
  };
  using Groups = boost::unordered_flat_map<StringId, std::vector<FunctionId>>;

  [[nodiscard]] FunctionId survivor(FunctionId id) const {
    while (id != no_function && target_[id] != id) {
      id = target_[id];
    }
    return id;
  }

  /// Strips the suffixes of clones, and returns those. Symbols are long, so one pass takes all that they
  /// tell.
  std::vector<FunctionId> read_symbols() {
    std::vector<FunctionId> clones;
    for (FunctionId id = 0; id < target_.size(); ++id) {
      const CloneName name = split_clone(profile_.symbol(id));
      if (name.original.size() != profile_.symbol(id).size()) {
        profile_.functions[id].symbol = profile_.strings.intern(name.original);
        entered_from_within_[id] = name.is_piece;
        clones.push_back(id);
      }
      variant_keys_[id] = variant_key(name.original);
      is_overhead_[id] = is_profiler_overhead(name.original);
    }
    return clones;
  }

  /// Without debug information a clone has a file and its global original has none, or the reverse.
  [[nodiscard]] int closeness(FunctionId a, FunctionId b) const {
    const Function& x = profile_.functions[a];
    const Function& y = profile_.functions[b];
    if (x.object != y.object && x.object != StringId::empty && y.object != StringId::empty) {
      return 0;
    }
    if (x.file == y.file) {
      return 3;
    }
    if (base_name(profile_.file(a)) == base_name(profile_.file(b)) && (x.line == 0 || y.line == 0)) {
      return 2;
    }
    return x.file == StringId::empty || y.file == StringId::empty || (entered_from_within_[a] && x.line == 0)
               ? 1
               : 0;
  }

  void fold_clones(const std::vector<FunctionId>& clones) {
    constexpr std::size_t most_compared = 256;
    Groups originals;
    for (const FunctionId clone : clones) {
      originals[profile_.functions[clone].symbol];
    }
    for (FunctionId id = 0; id < target_.size() && !clones.empty(); ++id) {
      const auto group = originals.find(profile_.functions[id].symbol);
      if (group != originals.end() && !std::ranges::binary_search(clones, id)) {
        group->second.push_back(id);
      }
    }
    for (const FunctionId clone : clones) {
      auto& group = originals[profile_.functions[clone].symbol];
      const auto compared = first_items(group, most_compared);
      const auto best =
          std::ranges::max_element(compared, {}, [&](FunctionId id) { return closeness(clone, id); });
      if (best != compared.end() && closeness(clone, *best) > 0) {
        target_[clone] = *best;
      } else {
        group.push_back(clone);
      }
    }
  }

  /// Variants read alike once demangled, and gprof's text lists them under one name.
  void fold_variants() {
    std::vector<std::uint32_t> uses(profile_.strings.size());
    const auto& keys = variant_keys_;
    boost::unordered_flat_map<std::size_t, std::uint32_t> variants;
    for (FunctionId id = 0; id < target_.size(); ++id) {
      ++uses[static_cast<std::size_t>(profile_.functions[id].symbol)];
      if (keys[id] != 0) {
        ++variants[keys[id]];
      }
    }
    boost::unordered_flat_map<std::tuple<std::string, StringId, StringId>, FunctionId, NameHash> first;
    for (FunctionId id = 0; id < target_.size(); ++id) {
      const Function& function = profile_.functions[id];
      const std::string_view symbol = profile_.symbol(id);
      const bool repeated = uses[static_cast<std::size_t>(function.symbol)] > 1;
      if (target_[id] == id && ((keys[id] != 0 && variants[keys[id]] > 1) ||
                                (repeated && contains(symbol, "::") && is_structor(symbol)))) {
        target_[id] = first.try_emplace({demangle(symbol), function.file, function.object}, id).first->second;
        entered_from_within_[id] = entered_from_within_[target_[id]] = true;
      }
    }
  }

  /// A function that enters its own piece, or a variant that calls another, was still called only once.
  void drop_inner_calls() {
    const auto calls = profile_.summed_calls();
    Column inner_calls(calls.size());
    for (std::size_t i = 0; i < profile_.edges.size(); ++i) {
      Edge& edge = profile_.edges[i];
      if (edge.caller == edge.callee || target_[edge.caller] != target_[edge.callee]) {
        continue;
      }
      for (std::size_t metric = 0; metric < profile_.inclusive.size() && !profile_.edge_costs.empty();
           ++metric) {
        profile_.inclusive[metric][edge.callee] -=
            std::min(profile_.inclusive[metric][edge.callee], profile_.edge_costs[metric][i]);
      }
      edge.inlined = 0;
      if (entered_from_within_[edge.callee] && edge.calls > 0) {
        inner_calls[edge.callee] += static_cast<double>(std::exchange(edge.calls, 0));
      }
    }
    for (FunctionId id = 0; id < calls.size(); ++id) {
      const double inner_share =
          calls[id] > 0 ? std::min(1.0, inner_calls[id] / static_cast<double>(calls[id])) : 0;
      for (Run& run : std::span(profile_.runs).first(inner_share > 0 ? profile_.runs.size() : 0)) {
        run.calls[id] -=
            run.calls[id] > 0 ? std::llround(inner_share * static_cast<double>(run.calls[id])) : 0;
      }
    }
  }

  Profile& profile_;
  std::vector<FunctionId> target_;
  std::vector<bool> entered_from_within_;
  std::vector<bool> is_overhead_;
  std::vector<std::size_t> variant_keys_;
};

}  // namespace

void normalise(Profile& profile) { CloneMerger(profile).run(); }

}  // namespace profgate
