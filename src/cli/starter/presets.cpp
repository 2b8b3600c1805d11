#include "cli/starter/presets.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "cli/starter/cmake_json.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli::starter {
namespace {

namespace fs = std::filesystem;

std::string with_macro(std::string text, std::string_view macro, std::string_view value) {
  for (auto at = text.find(macro); at != std::string::npos; at = text.find(macro, at + value.size())) {
    text.replace(at, macro.size(), value);
  }
  return text;
}

std::vector<Json> configure_presets(const fs::path& root) {
  std::vector<Json> presets;
  std::vector<fs::path> files{root / "CMakePresets.json"};
  std::set<fs::path> seen;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Json file = seen.insert(fs::weakly_canonical(files[i])).second ? read_json(files[i]) : Json();
    std::ranges::copy(items_of(member(file, "configurePresets")), std::back_inserter(presets));
    for (const Json& included : items_of(member(file, "include"))) {
      files.push_back(files[i].parent_path() / with_macro(text_of(included), "${sourceDir}", root.native()));
    }
  }
  return presets;
}

/// A preset with what it inherits.
class Lineage {
 public:
  Lineage(const Json& preset, const std::map<std::string, const Json*>& by_name) {
    for (std::vector<const Json*> pending{&preset}; !pending.empty();) {
      const Json* next = pending.back();
      pending.pop_back();
      if (std::ranges::count(presets_, next) > 0) {
        continue;
      }
      presets_.push_back(next);
      const auto parents = items_of(member(*next, "inherits"));
      for (std::size_t i = parents.size(); i-- > 0;) {
        if (const auto found = by_name.find(text_of(parents[i])); found != by_name.end()) {
          pending.push_back(found->second);
        }
      }
    }
  }

  [[nodiscard]] const Json& field(std::string_view key) const {
    const auto found =
        std::ranges::find_if(presets_, [&](const Json* one) { return !member(*one, key).is_null(); });
    return member(*(found == presets_.end() ? presets_.front() : *found), key);
  }

  /// The entries of "cacheVariables" or "environment".
  [[nodiscard]] std::map<std::string, std::string> variables(std::string_view key) const {
    std::map<std::string, std::string> all;
    for (const Json* preset : presets_) {
      const Json& own = member(*preset, key);
      for (const auto& entry : own.is_object() ? own.get_object() : boost::json::object()) {
        const Json& value = entry.value().is_object() ? member(entry.value(), "value") : entry.value();
        all.try_emplace(std::string(entry.key()), value == true ? "ON" : text_of(value));
      }
    }
    return all;
  }

 private:
  std::vector<const Json*> presets_;  ///< The one that wins first.
};

/// What it cannot evaluate counts as true. The JSON parser limits the depth.
bool holds_on_linux(const Json& condition) {  // NOLINT(misc-no-recursion)
  const auto value = [](const Json& text) { return with_macro(text_of(text), "${hostSystemName}", "Linux"); };
  const std::string type = text_of(member(condition, "type"));
  if (type == "equals" || type == "notEquals") {
    return (value(member(condition, "lhs")) == value(member(condition, "rhs"))) == (type == "equals");
  }
  if (type == "inList" || type == "notInList") {
    const auto times =
        std::ranges::count(items_of(member(condition, "list")), value(member(condition, "string")), value);
    return (times > 0) == (type == "inList");
  }
  if (type == "anyOf" || type == "allOf") {
    const auto parts = items_of(member(condition, "conditions"));
    const auto held = std::ranges::count_if(parts, holds_on_linux);
    return type == "anyOf" ? held > 0 : held == std::ssize(parts);
  }
  return type == "not" ? !holds_on_linux(member(condition, "condition"))
                       : condition != false && member(condition, "value") != false;
}

bool mentions_any(const std::string& text, std::initializer_list<std::string_view> words) {
  const std::string lower = lower_case(text);
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(lower, word); });
}

/// Its name and generator, and every variable that it switches on.
std::string settings_in_force(const Lineage& lineage) {
  std::string text = text_of(lineage.field("name")) + " " + text_of(lineage.field("generator"));
  for (const auto* key : {"cacheVariables", "environment"}) {
    for (const auto& [name, value] : lineage.variables(key)) {
      const std::string lower = lower_case(value);
      if (!lower.empty() && lower != "off" && lower != "false" && lower != "no" && lower != "0") {
        text.append(" ").append(name).append("=").append(value);
      }
    }
  }
  return text;
}

std::string build_folder_of(const Lineage& lineage, const std::string& name) {
  std::string folder = with_macro(text_of(lineage.field("binaryDir")), "${sourceDir}/", "");
  folder = with_macro(with_macro(folder, "${presetName}", name), "${hostSystemName}", "Linux");
  folder = fs::path(folder).lexically_normal();
  return contains(folder, "$") || folder.starts_with('/') || folder.starts_with("..") ? "" : folder;
}

}  // namespace

std::optional<Preset> choose_preset(const fs::path& root) {
  const std::vector<Json> presets = configure_presets(root);
  std::map<std::string, const Json*> by_name;
  for (const Json& preset : presets) {
    by_name.try_emplace(text_of(member(preset, "name")), &preset);
  }
  std::optional<Preset> best;
  std::tuple<bool, bool, bool, bool> best_rank;
  for (const Json& written : presets) {
    const Lineage lineage(written, by_name);
    auto cache = lineage.variables("cacheVariables");
    const auto environment = lineage.variables("environment");
    const std::string name = text_of(member(written, "name"));
    const std::string settings = settings_in_force(lineage);
    const Preset preset{.name = name,
                        .build_folder = build_folder_of(lineage, name),
                        .build_type = cache["CMAKE_BUILD_TYPE"],
                        .is_multi_config = contains(text_of(lineage.field("generator")), "Multi-Config"),
                        .sets_flags = cache.contains("CMAKE_CXX_FLAGS") || cache.contains("CMAKE_C_FLAGS") ||
                                      environment.contains("CXXFLAGS") || environment.contains("CFLAGS")};
    const bool is_optimised = mentions_any(preset.build_type, {"rel"});
    const bool is_unfit = mentions_any(settings, {"sanitiz", "asan", "tsan", "ubsan", "msan", "coverage",
                                                  "gcov", "visual studio", "xcode", "msvc", "cl.exe", "mingw",
                                                  "android", "emscripten", "cmake_system_name"}) ||
                          (!is_optimised && (!preset.build_type.empty() || mentions_any(name, {"debug"})));
    if (name.empty() || member(written, "hidden") == true || is_unfit ||
        !holds_on_linux(lineage.field("condition"))) {
      continue;
    }
    const std::tuple rank(mentions_any(name, {"bench", "perf"}), is_optimised,
                          mentions_any(settings, {"bench"}), lower_case(preset.build_type) == "release");
    if (!best || rank > best_rank) {
      best = preset;
      best_rank = rank;
    }
  }
  return best;
}

}  // namespace profgate::cli::starter
