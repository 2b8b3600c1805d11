#include "profgate/symbols/source_map.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <dwarf.h>

#include <algorithm>
#include <tuple>

#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"
#include "symbols/declarations.hpp"

namespace profgate {

struct SourceMap::Tables {
  StringPool strings;
  std::vector<DeclaredFunction> functions;
  std::vector<Frame> frames;
  std::vector<BuildUnit> units;
  /// Sorted by address. Neighbours are asked for together, so this is far quicker than a hash table.
  std::vector<std::pair<std::uint64_t, SourcePlace>> places;
  boost::unordered_flat_map<std::pair<StringId, StringId>, std::uint32_t> function_ids;  ///< Name and file.
  boost::unordered_flat_map<std::tuple<FrameId, std::uint32_t, std::uint32_t, std::uint64_t>, FrameId>
      frame_ids;
  /// The functions of this look-up that have only a qualified name so far. Earlier ones keep their names.
  std::vector<bool> lacks_symbol;
};

namespace symbols {
namespace {

/// Gives the addresses of one compilation unit their lines and frames.
class FrameFinder {
 public:
  FrameFinder(const Executable& executable, DebugUnit& unit, SourceMap::Tables& tables,
              std::vector<std::uint64_t> addresses)
      : symbols_(executable.functions),
        unit_(unit),
        tables_(tables),
        declarations_(unit),
        addresses_(std::move(addresses)),
        frames_(addresses_.size(), no_frame) {}

  /// The place of each address.
  std::vector<SourcePlace> run() {
    pending_.push_back({.die = unit_.entries()});
    while (!pending_.empty()) {
      Visit parent = pending_.back();
      pending_.pop_back();
      Dwarf_Die child;
      for (bool more = dwarf_child(&parent.die, &child) == 0; more;
           more = dwarf_siblingof(&child, &child) == 0) {
        consider(child, parent);
      }
    }
    std::vector<SourcePlace> places(addresses_.size());
    for (std::size_t i = 0; i < addresses_.size(); ++i) {
      places[i] = place_of(addresses_[i], frames_[i]);
    }
    return places;
  }

 private:
  struct Visit {
    Dwarf_Die die;
    FrameId frame = no_frame;
    bool in_function = false;  ///< A class here may hold the code of its members, as a lambda's does.
  };

  void consider(Dwarf_Die& die, const Visit& parent) {
    switch (dwarf_tag(&die)) {
      case DW_TAG_subprogram:
        pending_.push_back({die, claim(die, no_frame), true});
        break;
      case DW_TAG_inlined_subroutine:
        if (const FrameId frame = parent.frame == no_frame ? no_frame : claim(die, parent.frame);
            frame != no_frame) {
          pending_.push_back({die, frame, true});
        }
        break;
      case DW_TAG_namespace:
      case DW_TAG_module:
      case DW_TAG_lexical_block:
      case DW_TAG_try_block:
      case DW_TAG_catch_block:
        pending_.push_back({die, parent.frame, parent.in_function});
        break;
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
        if (parent.in_function) {
          pending_.push_back({die, no_frame, true});
        }
        break;
      default:
        break;
    }
  }

  /// Gives the entry the addresses in its ranges, and returns its frame; no_frame if it has none of them.
  FrameId claim(Dwarf_Die& die, FrameId parent) {
    FrameId frame = no_frame;
    std::uint64_t first = 0;
    for_each_range(die, [&](std::uint64_t start, std::uint64_t end) {
      first = first == 0 ? start : first;
      const bool is_discarded = start <= 1;
      for (auto at = std::ranges::lower_bound(addresses_, start);
           !is_discarded && at != addresses_.end() && *at < end; ++at) {
        frame = frame == no_frame ? frame_for(die, parent, first) : frame;
        frames_[static_cast<std::size_t>(at - addresses_.begin())] = frame;
      }
    });
    return frame;
  }

  std::uint32_t function_for(Dwarf_Die& die) {
    const auto [known, is_unseen] = by_declaration_.try_emplace(first_declaration(die).addr);
    if (is_unseen) {
      const Declaration declared = declarations_.read(die);
      const DeclaredFunction function{tables_.strings.intern(declared.name),
                                      {tables_.strings.intern(declared.file), declared.line},
                                      is_system_header(declared.file)};
      const auto [entry, is_new] = tables_.function_ids.try_emplace(
          {function.symbol, function.start.file}, static_cast<std::uint32_t>(tables_.functions.size()));
      if (is_new) {
        tables_.functions.push_back(function);
        tables_.lacks_symbol.push_back(!declared.is_mangled);
      }
      known->second = entry->second;
    }
    return known->second;
  }

  FrameId frame_for(Dwarf_Die& die, FrameId parent, std::uint64_t first_address) {
    Frame frame{.parent = parent, .function = function_for(die)};
    DeclaredFunction& function = tables_.functions[frame.function];
    if (Dwarf_Addr entry = 0; dwarf_entrypc(&die, &entry) == 0) {
      first_address = entry;
    }
    frame.entry = first_address;
    if (parent != no_frame) {
      const std::uint32_t outer = tables_.frames[parent].function;
      if (outer == frame.function || function.symbol == StringId::empty ||
          (function.is_system && tables_.functions[outer].is_system)) {
        return parent;
      }
      frame.call = {tables_.strings.intern(file_attribute(unit_, die, DW_AT_call_file)),
                    number_attribute(die, DW_AT_call_line)};
    } else if (const auto symbol = symbols_.holding(frame.entry);
               symbol && tables_.lacks_symbol[frame.function]) {
      function.symbol = tables_.strings.intern(split_clone(symbols_[*symbol].name).original);
      tables_.lacks_symbol[frame.function] = false;
    }
    const auto [entry, is_new] = tables_.frame_ids.try_emplace(
        {parent, frame.function, frame.call.line, frame.entry}, static_cast<FrameId>(tables_.frames.size()));
    if (is_new) {
      tables_.frames.push_back(frame);
    }
    return entry->second;
  }

  SourcePlace place_of(std::uint64_t address, FrameId frame) {
    SourcePlace place{.frame = frame};
    Dwarf_Line* row = unit_.find_row(address, false);
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    if (int line = 0; file && dwarf_lineno(row, &line) == 0 && line > 0) {
      last_file_ = {
          file, file == last_file_.first ? last_file_.second : tables_.strings.intern(unit_.full_path(file))};
      place.source = {last_file_.second, static_cast<std::uint32_t>(line)};
    }
    // GCC gives a lambda no line of its own.
    if (SourceLine* start =
            frame == no_frame ? nullptr : &tables_.functions[tables_.frames[frame].function].start;
        start != nullptr && start->line == 0 && start->file == place.source.file) {
      start->line = place.source.line;
    }
    return place;
  }

  const FunctionTable& symbols_;
  DebugUnit& unit_;
  SourceMap::Tables& tables_;
  DeclarationReader declarations_;
  std::vector<std::uint64_t> addresses_;
  std::vector<FrameId> frames_;  ///< [address]
  std::vector<Visit> pending_;
  boost::unordered_flat_map<const void*, std::uint32_t> by_declaration_;
  std::pair<const char*, StringId> last_file_{};
};

}  // namespace
}  // namespace symbols

constexpr auto address_of_place = &std::pair<std::uint64_t, SourcePlace>::first;

bool is_system_header(std::string_view path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
         contains(path, "/include/c++/") || contains(path, "/lib/gcc/") || contains(path, "/lib/clang/") ||
         contains(path, "/sysroot/usr/include/");
}

SourceMap::SourceMap() : tables_(std::make_unique<Tables>()) {}
SourceMap::SourceMap(SourceMap&& other) noexcept = default;
SourceMap& SourceMap::operator=(SourceMap&& other) noexcept = default;
SourceMap::~SourceMap() = default;

void SourceMap::look_up(const Executable& executable, std::span<const std::uint64_t> addresses) {
  if (!executable.open_dwarf) {
    return;
  }
  auto& places = tables_->places;
  std::vector<std::uint64_t> fresh;
  auto known = places.begin();
  for (const std::uint64_t address : addresses) {
    known = std::find_if(known, places.end(), [&](const auto& entry) { return entry.first >= address; });
    if ((known == places.end() || known->first != address) && (fresh.empty() || fresh.back() != address)) {
      fresh.push_back(address);
    }
  }
  if (fresh.empty()) {
    return;
  }
  const std::size_t earlier = places.size();
  places.reserve(earlier + fresh.size());
  for (const std::uint64_t address : fresh) {
    places.emplace_back(address, SourcePlace{});
  }
  tables_->lacks_symbol.assign(tables_->functions.size(), false);
  std::vector<BuildUnit> units;
  symbols::for_each_unit_holding(
      executable, fresh, [&](symbols::DebugUnit& unit, std::span<const std::size_t> held) {
        std::vector<std::uint64_t> own(held.size());
        std::ranges::transform(held, own.begin(), [&](std::size_t index) { return fresh[index]; });
        const auto found = symbols::FrameFinder(executable, unit, *tables_, std::move(own)).run();
        for (std::size_t i = 0; i < held.size(); ++i) {
          places[earlier + held[i]].second = found[i];
        }
        units.push_back(symbols::describe_unit(unit));
      });
  std::ranges::inplace_merge(places, places.begin() + static_cast<std::ptrdiff_t>(earlier), {},
                             address_of_place);
  add_units(tables_->units, units);
}

SourceMap map_own_program(const std::string& path, std::span<const std::uint64_t> addresses) {
  SourceMap map;
  if (!is_in_system_folder(path) && looks_executable(path)) {
    map.look_up(read_executable(path), addresses);
  }
  return map;
}

SourcePlace SourceMap::place(std::uint64_t address) const {
  const auto found = std::ranges::lower_bound(tables_->places, address, {}, address_of_place);
  return found == tables_->places.end() || found->first != address ? SourcePlace{} : found->second;
}

const Frame& SourceMap::frame(FrameId id) const { return tables_->frames[id]; }

const DeclaredFunction& SourceMap::function(FrameId id) const {
  return tables_->functions[frame(id).function];
}

FrameId SourceMap::outermost(FrameId id) const {
  while (is_inlined(id)) {
    id = frame(id).parent;
  }
  return id;
}

const StringPool& SourceMap::strings() const { return tables_->strings; }

const std::vector<BuildUnit>& SourceMap::units() const { return tables_->units; }

}  // namespace profgate
