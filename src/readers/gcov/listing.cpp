#include "readers/gcov/listing.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "profgate/util/text.hpp"
#include "readers/gcov/line_owners.hpp"
#include "readers/processes.hpp"

namespace profgate::readers::gcov {
namespace {

constexpr std::string_view report_cure = "the report is damaged or was edited; write it again";

using FunctionIds = boost::unordered_flat_map<std::pair<StringId, StringId>, FunctionId>;

void add_source(Profile& profile, FunctionIds& ids, const ListedSource& source) {
  const StringId file = profile.strings.intern(source.path);
  std::vector<FunctionId> id_of;
  for (const ListedFunction& listed : source.functions) {
    const StringId symbol = profile.strings.intern(listed.symbol);
    const auto [entry, is_new] = ids.try_emplace({symbol, file});
    if (is_new) {
      entry->second = profile.add_function({.symbol = symbol, .file = file});
    }
    const FunctionId id = id_of.emplace_back(entry->second);
    Function& function = profile.functions[id];
    function.line = function.line == 0 ? listed.line : function.line;
    function.end_line = std::max(function.end_line, listed.end_line);
    profile.runs[0].calls[id] = add_calls(profile.runs[0].calls[id], listed.calls);
  }
  for (const ListedLine& line : source.lines) {
    if (line.count != 0) {
      profile.lines.push_back(
          {line.owner == no_function ? no_function : id_of[line.owner], file, line.line, line.count});
    }
  }
}

std::set<std::string_view> sources_of(std::span<const Listing> listings) {
  std::set<std::string_view> paths;
  for (const Listing& listing : listings) {
    for (const ListedSource& source : listing.sources) {
      paths.insert(source.path);
    }
  }
  return paths;
}

}  // namespace

double Listing::checked_count(double value, const InputPosition& where) {
  constexpr double sign_bit = 0x1p63;
  if (value <= -sign_bit || value > 2 * sign_bit) {
    throw Error(where, "a count does not fit in 64 bits", report_cure);
  }
  if (value != 0 && std::abs(value) < 1) {
    throw Error(where, "a count is a fraction", report_cure);
  }
  if ((value < 0 || value >= sign_bit) && defects.empty()) {
    add_defect(fmt::format("{} has a negative count, so threads raced on the counters", as_code(where.file)),
               "compile with -fprofile-update=atomic");
  }
  return value >= sign_bit ? value - 2 * sign_bit : value;
}

double Listing::parse_count(std::string_view text, const InputPosition& where) {
  const auto value = parse_double(text);
  if (!value) {
    throw Error(where, fmt::format("expected a count, found {}", excerpt(text)), report_cure);
  }
  return checked_count(*value, where);
}

void Listing::add_defect(std::string cause, std::string cure) {
  if (defects.empty()) {
    defects.push_back({std::move(cause), std::move(cure)});
  }
}

void Listing::set_gcc_version(std::string_view version) {
  const auto release = take_field(version, '.');
  compiler = fmt::format("gcc {}.{}", release, take_field(version, '.'));
}

std::uint32_t parse_line_number(std::string_view text, const InputPosition& where) {
  const auto value = parse_u64(text);
  if (!value || *value > std::numeric_limits<std::uint32_t>::max()) {
    throw Error(where, fmt::format("expected a line number, found {}", excerpt(text)), report_cure);
  }
  return static_cast<std::uint32_t>(*value);
}

std::string_view take_field(std::string_view& rest, char separator) {
  const auto field = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), field.size() + 1));
  return field;
}

Profile profile_of(std::span<const Listing> listings) {
  Profile profile;
  profile.add_metric({.name = "lines", .unit = "count"});
  profile.add_run();
  FunctionIds ids;
  for (const Listing& listing : listings) {
    for (const ListedSource& source : listing.sources) {
      add_source(profile, ids, source);
    }
    profile.compiler = std::max(profile.compiler, listing.compiler);
    profile.merged_processes = std::max(profile.merged_processes, listing.runs);
    if (profile.defects.empty()) {
      profile.defects = listing.defects;
    }
  }
  const bool has_calls =
      std::ranges::any_of(profile.runs[0].calls, [](std::int64_t calls) { return calls != unknown_calls; });
  give_lines_to_functions(profile);
  for (const LineCost& line : profile.lines) {
    profile.runs[0].self[0][line.function] += line.cost;
  }
  if (profile.lines.empty() && profile.defects.empty()) {
    profile.defects.push_back({"every line count is zero, so the report was made without usable .gcda files",
                               "run the program to its normal exit, and write the report before rebuilding"});
  } else if (!has_calls && !profile.lines.empty()) {
    profile.warn("The report does not list functions, so costs are by source file. `gcov -b` lists them.");
  }
  return profile;
}

Profile read_listings(const ReadRequest& request, Listing (*parse)(const Input&)) {
  std::vector<Listing> listings = parse_each(request.files, parse);
  std::map<std::string_view, std::vector<Listing>> folders;
  for (std::size_t i = 0; i < listings.size(); ++i) {
    folders[folder_of(request.files[i].name())].push_back(std::move(listings[i]));
  }
  const auto sources = sources_of(folders.begin()->second);
  if (request.options.one_run || std::ranges::any_of(folders, [&](const auto& folder) {
        return sources_of(folder.second) != sources;
      })) {
    listings.clear();
    for (auto& [path, own] : folders) {
      std::ranges::move(own, std::back_inserter(listings));
    }
    return profile_of(listings);
  }
  std::vector<Profile> profiles;
  profiles.reserve(folders.size());
  for (const auto& [path, own] : folders) {
    profiles.push_back(profile_of(own));
  }
  return combine_processes(std::move(profiles), request.options);
}

}  // namespace profgate::readers::gcov
