#include "readers/callgrind/inlining.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "profgate/symbols/source_map.hpp"

namespace profgate::readers::callgrind {
namespace {

/// Adds the rows of one object.
class InlineExpander {
 public:
  InlineExpander(std::span<const InstructionCost> rows, CostTables& tables)
      : rows_(rows), tables_(tables), object_(rows.front().object) {
    std::vector<std::uint64_t> addresses(rows.size());
    std::ranges::transform(rows, addresses.begin(), &InstructionCost::address);
    sources_ = map_own_program(std::string(tables.strings().text(object_)), addresses);
    tables.add_units(sources_.units());
  }

  void run() {
    // What a deeper activation calls is within the outermost one's calls, so the two are added up apart.
    for (const bool reentered : {false, true}) {
      InlinedCalls inlined(sources_);
      for (const InstructionCost& row : rows_) {
        if (row.owner.reentered == reentered) {
          add(row, inlined);
        }
      }
      std::move(inlined).visit([&](FrameId id, std::int64_t entries, std::span<const double> costs) {
        const Frame& frame = sources_.frame(id);
        const Activation caller =
            sources_.is_inlined(frame.parent) ? activation_of(frame.parent) : holders_[frame.parent];
        tables_.add_inlined_calls(caller, activation_of(id), own(frame.call.file), frame.call.line, entries,
                                  std::array{static_cast<std::uint64_t>(costs[0])});
      });
    }
  }

 private:
  StringId own(StringId id) { return tables_.strings().intern(sources_.strings().text(id)); }

  Activation activation_of(FrameId frame) {
    const auto [entry, is_new] = inlined_.try_emplace(frame);
    if (is_new) {
      const DeclaredFunction& declared = sources_.function(frame);
      entry->second = tables_.find_function({own(declared.symbol)}, object_);
      tables_.set_home(entry->second.function, own(declared.start.file), declared.start.line);
    }
    return entry->second;
  }

  void add(const InstructionCost& row, InlinedCalls& inlined) {
    const FrameId frame = sources_.place(row.address).frame;
    if (const FrameId holder = sources_.outermost(frame);
        holder != no_frame && holders_.insert_or_assign(holder, row.owner).second) {
      const SourceLine start = sources_.function(holder).start;
      tables_.set_home(row.owner.function, own(start.file), start.line);
    }
    const Activation owner = sources_.is_inlined(frame) ? activation_of(frame) : row.owner;
    const std::array costs{row.cost};
    if (row.callee.function == no_function) {
      tables_.add_self(owner, row.file, row.line, costs);
      inlined.add_executions(row.address, static_cast<double>(row.cost));
    } else {
      tables_.add_calls(owner, row.callee, row.file, row.line, row.calls, costs);
    }
    if (!row.owner.reentered || !row.callee.reentered) {
      inlined.add_costs(frame, std::array{static_cast<double>(row.cost)});
    }
  }

  std::span<const InstructionCost> rows_;
  CostTables& tables_;
  StringId object_;
  SourceMap sources_;
  boost::unordered_flat_map<FrameId, Activation> holders_;
  boost::unordered_flat_map<FrameId, Activation> inlined_;
};

}  // namespace

void add_with_inlining(std::vector<InstructionCost> rows, CostTables& tables) {
  std::ranges::stable_sort(rows, {},
                           [](const InstructionCost& row) { return std::tuple(row.object, row.address); });
  for (std::span<const InstructionCost> rest = rows; !rest.empty();) {
    const auto own = std::ranges::equal_range(rest, rest.front().object, {}, &InstructionCost::object);
    InlineExpander(own, tables).run();
    rest = rest.subspan(own.size());
  }
}

}  // namespace profgate::readers::callgrind
