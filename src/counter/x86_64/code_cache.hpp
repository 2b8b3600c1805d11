// Translates code when it is first reached, joins the translations up, and drops those that no longer hold.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "counter/x86_64/draft.hpp"
#include "counter/x86_64/tracee.hpp"
#include "counter/x86_64/translation.hpp"

namespace profgate::counter {

/// Other threads may be running the code meanwhile. A `thread` is any stopped one, through which to read.
class CodeCache {
 public:
  explicit CodeCache(Translation translation) : to_(std::move(translation)) {}

  [[nodiscard]] Translation& translation() { return to_; }
  [[nodiscard]] bool is_executable(Tracee thread, std::uint64_t address);

  // These three need an executable address.
  /// Whether this is where a PLT stub leads until the dynamic loader has bound its symbol.
  [[nodiscard]] bool is_unbound_stub(Tracee thread, std::uint64_t address);
  /// Where to go on from that address, with the program's own registers; or from a call to it, with its Edge
  /// in borrowed r11.
  std::uint32_t entry(Tracee thread, std::uint64_t address, bool for_call = false);
  /// An indirect jump or call looks for its key in a chain of landings, each of which is code that compares
  /// it with one key. The key is the target, salted with the site if an Edge is needed. `site` is as in
  /// ThreadState.
  std::uint32_t landing(Tracee thread, std::uint64_t address, std::uint32_t site);

  /// An Edge for a signal handler's frame.
  std::uint32_t edge_returning_to(std::uint64_t address);
  /// A twin of an Edge, which stops for the tracer when it returns.
  std::uint32_t watched_edge(std::uint32_t edge);

  void drop_unit(std::uint32_t unit);
  /// Drops the code of every mapping that overlaps the range, and says whether there was any.
  bool drop_range(std::uint64_t start, std::uint64_t end, bool even_if_may_change);

 private:
  struct Landing {
    std::uint64_t key;
    std::uint32_t code;
  };

  /// The blocks that start in 64 bytes of the program. An entry for each block would outgrow the processor's
  /// cache.
  struct Neighbourhood {
    std::uint64_t starts = 0;  ///< A bit for each byte.
    std::uint32_t first = 0;   ///< Of a chain through Block::neighbour.
  };

  /// A call or jump through a pointer at a fixed address.
  struct PointerCall {
    std::uint64_t pointer;
    std::uint32_t site;
  };

  const Mapping& mapping_at(Tracee thread, std::uint64_t address);
  [[nodiscard]] Block* find(std::uint64_t address);
  std::uint32_t entry_of(Block& block, bool for_call);
  void translate(Tracee thread, std::uint64_t address, bool for_call);
  void write_way_in(Tracee thread, std::uint64_t address, bool for_call);
  void write_entry(Block& block, bool for_call);
  void write_prologue(bool keep_flags);
  std::uint32_t write_landing(Tracee thread, std::uint64_t address, std::uint32_t site);
  void foresee(const Draft& draft, std::uint32_t first_block);
  void write_foreseen(Tracee thread);
  void write_arrival(Tracee thread, std::uint64_t address, std::uint32_t site);
  void link_new_code();
  void link_all_to(Block& target);
  void link(const Link& link, Block& target);
  std::uint32_t write_straying(std::uint32_t edge);
  void divert(std::uint32_t edge);

  Translation to_;
  boost::unordered_flat_map<std::uint64_t, Neighbourhood> neighbourhoods_;
  /// These hold indexes, by the program's addresses.
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> last_link_to_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> handler_edges_;
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> watched_edges_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> landing_by_key_;
  boost::unordered_flat_map<std::uint64_t, std::vector<Landing>> landings_at_;
  std::vector<PointerCall> pointer_calls_;  ///< These two are foreseen, and not yet written.
  std::vector<std::uint64_t> callees_;
  std::size_t linked_units_ = 0;
  std::size_t linked_links_ = 1;
};

}  // namespace profgate::counter
