// Turns a tally of addresses into a profile with names, files and lines.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "profgate/symbols/source_lines.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "readers/gmon/tally.hpp"
#include "readers/line_costs.hpp"

namespace profgate::readers::gmon {
namespace {

class ProfileMaker {
 public:
  ProfileMaker(const Tally& tally, const Executable& executable)
      : tally_(tally),
        executable_(executable),
        functions_(executable.functions),
        ids_(functions_.size(), no_function) {}

  Profile make(std::string_view object) && {
    profile_.compiler = executable_.compiler;
    profile_.metrics = {tally_.metric};
    add_functions(object);
    add_costs();
    if (executable_.open_dwarf) {
      add_lines();
    }
    place_cold_pieces();
    add_warnings();
    return std::move(profile_);
  }

 private:
  /// A caller needs a row even with no calls or samples of its own, as main often has.
  void add_functions(std::string_view object) {
    for (const auto& run : tally_.runs) {
      for (const Tally::Row& row : run) {
        ids_[row.function] = 0;
      }
    }
    for (const Edge& edge : tally_.edges) {
      ids_[edge.caller] = 0;
    }
    const auto count = static_cast<std::size_t>(std::ranges::count(ids_, 0U));
    profile_.functions.reserve(count);
    profile_.strings.reserve(count + count / 16);
    const StringId object_id = profile_.strings.intern(object);
    for (std::uint32_t f = 0; f < functions_.size(); ++f) {
      if (ids_[f] != no_function) {
        const CodeSymbol& code = functions_[f];
        ids_[f] = profile_.add_function(
            {.symbol = profile_.strings.intern(code.name),
             .file = code.file.empty() ? StringId::empty : profile_.strings.intern(code.file),
             .object = object_id});
      }
    }
    for (const auto& [function, name] : functions_.aliases()) {
      if (ids_[function] != no_function && name != functions_[function].name) {
        profile_.aliases.push_back({ids_[function], profile_.strings.intern(name)});
      }
    }
  }

  void add_costs() {
    // Calls that one run recorded would have been recorded in the others too, had they happened.
    std::vector none(profile_.functions.size(), unknown_calls);
    for (const auto& rows : tally_.runs) {
      for (const Tally::Row& row : rows) {
        if (row.calls != unknown_calls) {
          none[ids_[row.function]] = 0;
        }
      }
    }
    for (const auto& rows : tally_.runs) {
      Run& run = profile_.add_run();
      run.calls = none;
      for (const Tally::Row& row : rows) {
        const FunctionId id = ids_[row.function];
        run.self.front()[id] = row.cost;
        run.calls[id] = add_calls(run.calls[id], row.calls);
      }
    }
    profile_.edges.reserve(tally_.edges.size());
    for (const Edge& edge : tally_.edges) {
      profile_.edges.push_back({ids_[edge.caller], ids_[edge.callee], edge.calls});
    }
  }

  void add_lines() {
    std::vector<LineQuery> queries;
    for (std::uint32_t f = 0; f < functions_.size(); ++f) {
      if (ids_[f] != no_function) {
        queries.push_back({.address = functions_[f].address, .is_entry = true});
      }
    }
    for (const auto& spot : tally_.spots) {
      queries.push_back({.address = spot.first});
    }
    std::ranges::sort(queries, {}, &LineQuery::address);

    find_source_lines(executable_, queries,
                      [&](std::size_t query, std::string_view path, std::uint32_t line) {
                        const auto [address, is_entry] = queries[query];
                        const FunctionId id = ids_[functions_.first_after(address)];
                        const StringId file = profile_.strings.intern(path);
                        if (is_entry) {
                          profile_.functions[id].file = file;
                          profile_.functions[id].line = line;
                        } else {
                          profile_.lines.push_back({id, file, line, tally_.spots.at(address)});
                        }
                      });
    merge_equal_lines(profile_.lines);
  }

  /// "f.cold" is local even when f is global, and may start with code inlined from a header. It belongs
  /// where f does: the f of its own file if there is one, else the global one.
  void place_cold_pieces() {
    std::unordered_multimap<std::string_view, std::uint32_t> pieces;
    for (std::uint32_t f = 0; f < functions_.size(); ++f) {
      if (const auto name = functions_[f].name; ids_[f] != no_function && name.ends_with(".cold")) {
        pieces.emplace(name.substr(0, name.rfind('.')), f);
      }
    }
    for (const bool own_file : {false, true}) {
      for (std::uint32_t f = 0; !pieces.empty() && f < functions_.size(); ++f) {
        const auto [first, last] = pieces.equal_range(functions_[f].name);
        for (auto piece = first; ids_[f] != no_function && piece != last; ++piece) {
          if (functions_[f].file == (own_file ? functions_[piece->second].file : "")) {
            profile_.functions[ids_[piece->second]].file = profile_.functions[ids_[f]].file;
            profile_.functions[ids_[piece->second]].line = profile_.functions[ids_[f]].line;
          }
        }
      }
    }
  }

  void add_warnings() {
    const std::string program = as_code(base_name(executable_.path));
    if (executable_.starts_threads) {
      profile_.calls_exact = false;
      profile_.warn(fmt::format(
          "{} can start threads, and gprof loses calls that threads make at the same time, so its "
          "call counts are not exact.",
          program));
    }
    if (tally_.library_calls > 0) {
      profile_.warn(fmt::format(
          "{} calls into shared libraries built with `-pg`, whose time gprof cannot see. Link them "
          "statically to include it.",
          program));
    }
    // A few samples always land in the linker's stubs for library calls.
    if (tally_.homeless_samples >= 10 && tally_.homeless_samples >= 0.2 * tally_.samples) {
      profile_.warn(
          fmt::format("{} of the samples of {} are in no function, and are left out. They are in stubs that "
                      "call shared libraries, whose time gprof cannot see, or in code without symbols.",
                      format_share(tally_.homeless_samples / tally_.samples), program));
    }
  }

  const Tally& tally_;
  const Executable& executable_;
  const FunctionTable& functions_;
  std::vector<FunctionId> ids_;  ///< [index in functions_]
  Profile profile_;
};

}  // namespace

Profile make_profile(const Tally& tally, const Executable& executable, std::string_view object) {
  return ProfileMaker(tally, executable).make(object);
}

}  // namespace profgate::readers::gmon
