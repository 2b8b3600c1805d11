#include "attribute/edits.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <limits>

#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

class EditFinder {
 public:
  EditFinder(const Comparison& comparison, std::span<const PatchedFile> patch)
      : comparison_(comparison), profile_(comparison.candidate().profile()), patch_(patch) {}

  std::map<PairId, FunctionEdits> run() && {
    by_position();
    by_name();
    by_inlined_line();
    return std::move(found_);
  }

 private:
  const PatchedFile* patched(StringId file) {
    const auto [entry, is_new] = patched_.try_emplace(file, nullptr);
    return is_new ? entry->second = find_patched(patch_, profile_.strings.text(file)) : entry->second;
  }

  static std::string_view name_around(const ChangedLine& change) {
    return unqualified(defined_name(change.within));
  }

  /// In the file's order.
  const std::vector<const ChangedLine*>& changes_within(const PatchedFile& file, std::string_view name) {
    const auto [entry, is_new] = changes_by_name_.try_emplace(&file);
    for (const ChangedLine& change : first_items(file.lines, is_new ? file.lines.size() : 0)) {
      entry->second[name_around(change)].push_back(&change);
    }
    static const std::vector<const ChangedLine*> none;
    const auto found = entry->second.find(name);
    return found == entry->second.end() ? none : found->second;
  }

  void add(FunctionId id, const PatchedFile& file, const ChangedLine& change, std::string_view name = {}) {
    if (!comparison_.candidate().ran(id)) {
      return;
    }
    const PairId pair = comparison_.matching().of_candidate[id];
    FunctionEdits& edits =
        found_.try_emplace(pair, FunctionEdits{&file, {}, std::string(name)}).first->second;
    if (edits.file == &file && edits.inlined_name == name) {
      edits.lines.push_back(&change);
    }
  }

  /// Where the profile tells inlined functions apart, each function reaches at least to its last line that
  /// ran.
  [[nodiscard]] std::vector<std::uint32_t> known_ends() const {
    std::vector<std::uint32_t> ends(profile_.functions.size());
    std::ranges::transform(profile_.functions, ends.begin(), &Function::end_line);
    const auto extend = [&](FunctionId id, StringId file, std::uint32_t line) {
      ends[id] = std::max(ends[id], knows_inlining_ && file == profile_.functions[id].file ? line : 0);
    };
    for (const LineCost& line : profile_.lines) {
      extend(line.function, line.file, line.line);
    }
    for (const CallSite& site : profile_.call_sites) {
      extend(site.caller, site.file, site.line);
    }
    return ends;
  }

  /// Past its known end, a line is a function's if it comes before the next function, and the diff agrees.
  void by_position() {
    std::multimap<std::pair<StringId, std::uint32_t>, FunctionId> starts;
    for (FunctionId id = 0; id < profile_.functions.size(); ++id) {
      if (const Function& function = profile_.functions[id]; function.line != 0 && patched(function.file)) {
        starts.emplace(std::pair(function.file, function.line), id);
      }
    }
    const auto ends = known_ends();
    for (const auto& [place, id] : starts) {
      const auto next = starts.upper_bound(place);
      const std::uint32_t next_start = next != starts.end() && next->first.first == place.first
                                           ? next->first.second
                                           : std::numeric_limits<std::uint32_t>::max();
      const std::uint32_t last =
          profile_.functions[id].end_line != 0 ? ends[id] : std::max(ends[id], next_start - 1);
      const PatchedFile& file = *patched(place.first);
      const auto first = std::ranges::lower_bound(file.lines, place.second, {}, &ChangedLine::line);
      if (first == file.lines.end() || first->line > last) {
        continue;
      }
      const std::string plain = plain_name(profile_.symbol(id));
      auto change = first;
      for (; change != file.lines.end() && change->line <= ends[id]; ++change) {
        // What was deleted just above a function's first line is its old first line, or else not its own.
        if (change->added || change->line > place.second || unqualified(plain) == name_around(*change)) {
          add(id, file, *change);
        }
      }
      // By name, since any number of functions may share a first line, as the instances of a template do.
      const auto& named = changes_within(file, unqualified(plain));
      for (auto later = std::ranges::lower_bound(named, std::to_address(change));
           later != named.end() && (*later)->line <= last; ++later) {
        add(id, file, **later);
      }
    }
  }

  /// For functions without lines, as in gprof's text.
  void by_name() {
    std::map<std::string_view, std::pair<const PatchedFile*, const ChangedLine*>> edited;
    for (const PatchedFile& file : patch_) {
      for (const ChangedLine& change : file.lines) {
        edited.try_emplace(name_around(change), &file, &change);
      }
    }
    for (FunctionId id = 0; id < profile_.functions.size(); ++id) {
      if (profile_.functions[id].line == 0) {
        if (const auto found = edited.find(unqualified(plain_name(profile_.symbol(id))));
            found != edited.end()) {
          add(id, *found->second.first, *found->second.second);
        }
      }
    }
  }

  void by_inlined_line() {
    for (const LineCost& line : first_items(profile_.lines, knows_inlining_ ? 0 : profile_.lines.size())) {
      if (const PatchedFile* file = patched(line.file)) {
        const auto change = std::ranges::lower_bound(file->lines, line.line, {}, &ChangedLine::line);
        if (change != file->lines.end() && change->line == line.line) {
          add(line.function, *file, *change, defined_name(change->within));
        }
      }
    }
  }

  const Comparison& comparison_;
  const Profile& profile_;
  std::span<const PatchedFile> patch_;
  bool knows_inlining_ =
      std::ranges::any_of(profile_.edges, [](const Edge& edge) { return edge.inlined > 0; });
  boost::unordered_flat_map<StringId, const PatchedFile*> patched_;
  std::map<const PatchedFile*, std::map<std::string_view, std::vector<const ChangedLine*>>> changes_by_name_;
  std::map<PairId, FunctionEdits> found_;
};

}  // namespace

std::string_view defined_name(std::string_view definition) {
  const std::string_view head = trim(definition.substr(0, definition.find('(')));
  const auto is_in_name = [](char c) { return is_identifier_part(c) || c == ':' || c == '~'; };
  std::size_t start = head.size();
  while (start > 0 && is_in_name(head[start - 1])) {
    --start;
  }
  const bool is_call_operator =
      head.ends_with("operator") && definition.substr(head.end() - definition.begin()).starts_with("()");
  return contains(definition, "(")
             ? std::string_view(head.begin() + start, head.end() + (is_call_operator ? 2 : 0))
             : "";
}

std::map<PairId, FunctionEdits> find_edits(const Comparison& comparison, std::span<const PatchedFile> patch) {
  return patch.empty() ? std::map<PairId, FunctionEdits>() : EditFinder(comparison, patch).run();
}

}  // namespace profgate
