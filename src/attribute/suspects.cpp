#include "profgate/attribute/suspects.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cctype>
#include <limits>
#include <map>
#include <tuple>

#include "attribute/flow_changes.hpp"
#include "profgate/attribute/guilty_lines.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// "unsigned Index::hash(Key key) {" gives "Index::hash".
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

/// Finds the edits in the functions of a candidate that ran.
class EditFinder {
 public:
  EditFinder(const Comparison& comparison, std::span<const PatchedFile> patch)
      : comparison_(comparison), profile_(comparison.candidate().profile()), patch_(patch) {
    for (const PatchedFile& file : patch) {
      by_base_name_.emplace(base_name(file.path), &file);
    }
  }

  std::vector<Edit> run() && {
    by_position();
    by_name();
    by_inlined_line();
    std::vector<Edit> edits(found_.size());
    std::ranges::transform(found_, edits.begin(), [](auto& entry) { return std::move(entry.second); });
    return edits;
  }

 private:
  const PatchedFile* patched(StringId file) {
    const auto [entry, is_new] = patched_.try_emplace(file, nullptr);
    const std::string_view path = profile_.strings.text(file);
    const auto [first, last] = by_base_name_.equal_range(is_new ? base_name(path) : "/");
    std::size_t best = 0;
    for (auto option = first; option != last; ++option) {
      // The diff's first folder may be only its own label for the side.
      const std::size_t shared = shared_path_suffix(path, option->second->path);
      const std::size_t needed =
          std::min(split(path, '/').size(), split(option->second->path, '/').size() - 1);
      if (shared >= needed && shared > best) {
        best = shared;
        entry->second = option->second;
      }
    }
    return entry->second;
  }

  void add(FunctionId id, const PatchedFile& file, const ChangedLine& change, std::string_view name = {}) {
    if (comparison_.candidate().ran(id)) {
      const PairId pair = comparison_.matching().of_candidate[id];
      found_.try_emplace(pair, Edit{pair, std::string(name), file.path, change.line});
    }
  }

  /// A function whose last line is unknown is taken to end before the next, unless the diff shows otherwise.
  void by_position() {
    std::multimap<std::pair<StringId, std::uint32_t>, FunctionId> starts;
    for (FunctionId id = 0; id < profile_.functions.size(); ++id) {
      if (const Function& function = profile_.functions[id]; function.line != 0 && patched(function.file)) {
        starts.emplace(std::pair(function.file, function.line), id);
      }
    }
    for (const auto& [place, id] : starts) {
      const auto next = starts.upper_bound(place);
      std::uint32_t last = profile_.functions[id].end_line;
      if (last == 0) {
        last = next != starts.end() && next->first.first == place.first
                   ? next->first.second - 1
                   : std::numeric_limits<std::uint32_t>::max();
      }
      const PatchedFile& file = *patched(place.first);
      const auto change = std::ranges::lower_bound(file.lines, place.second, {}, &ChangedLine::line);
      if (change != file.lines.end() && change->line <= last &&
          (profile_.functions[id].end_line != 0 ||
           contains(profile_.symbol(id), unqualified(defined_name(change->within))))) {
        add(id, file, *change);
      }
    }
  }

  /// For functions without lines, as in gprof's text.
  void by_name() {
    std::map<std::string_view, std::pair<const PatchedFile*, const ChangedLine*>> edited;
    for (const PatchedFile& file : patch_) {
      for (const ChangedLine& change : file.lines) {
        edited.try_emplace(unqualified(defined_name(change.within)), &file, &change);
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
    for (const LineCost& line : profile_.lines) {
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
  std::multimap<std::string_view, const PatchedFile*> by_base_name_;
  boost::unordered_flat_map<StringId, const PatchedFile*> patched_;
  std::map<PairId, Edit> found_;
};

/// Steps along call edges from the culprit and from the path to it. Library frames count for nothing.
boost::unordered_flat_map<PairId, int> steps_from(const Comparison& comparison, FunctionId culprit) {
  constexpr int most_steps = 2;
  const Side& side = comparison.candidate();
  const auto& pair_of = comparison.matching().of_candidate;
  boost::unordered_flat_map<PairId, int> distance;
  auto path = hot_path(side, culprit);
  std::ranges::reverse(path);
  for (std::size_t up = 0; up < path.size(); ++up) {
    const int start = static_cast<int>(up) * (most_steps + 1);
    distance.try_emplace(pair_of[path[up]], start);
    std::vector<std::pair<FunctionId, int>> queue{{path[up], 0}};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const auto [caller, steps] = queue[next];
      for (const std::uint32_t index : side.graph().edges_from(caller)) {
        const FunctionId callee = side.profile().edges[index].callee;
        const int further = steps + (comparison.is_library(pair_of[callee]) ? 0 : 1);
        if (further <= most_steps && distance.try_emplace(pair_of[callee], start + further).second) {
          queue.emplace_back(callee, further);
        }
      }
    }
  }
  return distance;
}

}  // namespace

std::optional<Edit> only_edit(std::span<const PatchedFile> patch) {
  constexpr std::uint32_t most_lines_apart = 10;
  const auto is_edited_source = [](const PatchedFile& file) {
    return is_source_file(file.path) && !file.lines.empty();
  };
  const auto file = std::ranges::find_if(patch, is_edited_source);
  if (std::ranges::count_if(patch, is_edited_source) != 1 ||
      file->lines.back().line - file->lines.front().line > most_lines_apart) {
    return std::nullopt;
  }
  const ChangedLine& change = file->lines.front();
  std::string_view name = defined_name(change.within);
  if (constexpr std::string_view define = "#define "; change.text.starts_with(define)) {
    name = trim(std::string_view(change.text).substr(define.size()));
    name = {name.begin(), std::ranges::find_if_not(name, is_identifier_part)};
  }
  return Edit{.name = std::string(name.empty() ? base_name(file->path) : name),
              .file = file->path,
              .line = change.line};
}

Suspects::Suspects(const Comparison& comparison, std::span<const PatchedFile> patch)
    : comparison_(&comparison),
      patch_(patch),
      edits_(patch.empty() ? std::vector<Edit>() : EditFinder(comparison, patch).run()) {}

std::optional<Edit> Suspects::nearest(PairId culprit, std::span<const PairId> members) const {
  const FunctionId function = comparison_->pair(culprit).candidate;
  if (edits_.empty() || function == no_function) {
    return std::nullopt;
  }
  const Side& side = comparison_->candidate();
  const auto distance = steps_from(*comparison_, function);
  const auto counts = execution_counts(side, function);
  constexpr int far = std::numeric_limits<int>::max();
  const auto remoteness = [&](const Edit& edit) {
    const FunctionId edited = comparison_->pair(edit.function).candidate;
    const auto found = distance.find(edit.function);
    const double calls = side.calls(edited).value_or(0);
    const bool call_site = std::ranges::find(counts, calls, &CountedLines::count) != counts.end();
    const bool member = std::ranges::find(members, edit.function) != members.end();
    return std::tuple(edit.function != culprit, !member, found == distance.end() ? far : found->second,
                      !call_site, comparison_->cost(edit.function).growth() == 0,
                      side.profile().file(edited) != side.profile().file(function), -calls);
  };
  const Edit& best = *std::ranges::min_element(edits_, {}, remoteness);
  const auto rank = remoteness(best);
  return side.has_call_graph() && std::get<1>(rank) && std::get<2>(rank) == far ? std::nullopt
                                                                                : std::optional(best);
}

}  // namespace profgate
