// Finds rules files, and follows `extends` down to the default preset.
#include "profgate/policy/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <list>

#include "policy/document.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace language {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_extends = 16;
constexpr std::array<std::string_view, 3> preset_names{"default", "strict", "relaxed"};
constexpr std::array<std::string_view, 3> preset_texts{
#include "rules/default.yml.inc"
    ,
#include "rules/strict.yml.inc"
    ,
#include "rules/relaxed.yml.inc"
};

std::string_view preset_text(std::string_view name) {
  return preset_texts.at(
      static_cast<std::size_t>(std::ranges::find(preset_names, name) - preset_names.begin()));
}

/// A link that leads nowhere counts, so that it is reported and not passed over.
bool is_present(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(fs::symlink_status(path, unreadable));
}

std::string missing_rules_cure(std::string_view choice, std::string_view otherwise) {
  return nearest_spelling(choice, preset_names) ? suggest(choice, preset_names) : std::string(otherwise);
}

/// One text in a chain of `extends`. Never moved, since its parts refer to each other.
struct Layer {
  Layer(std::string_view text, std::string given_name)
      : name(std::move(given_name)), root(parse_yaml(text, name)), top(top_section(root)) {}

  std::string name;
  Node root;
  Section top;
};

/// `chain` starts with the layer that has `extends`.
void add_extended_file(const Field& extends, std::list<Layer>& chain) {
  const fs::path path = fs::path(chain.front().name).parent_path() / extends.word();
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable)) {
    throw extends.error(
        "there is no rules file " + printable(path.string()),
        missing_rules_cure(extends.word(),
                           "give default, strict, relaxed, or a path from this file's folder"));
  }
  if (std::ranges::any_of(chain,
                          [&](const Layer& layer) { return fs::equivalent(layer.name, path, unreadable); })) {
    throw extends.error(fmt::format("a cycle: {} ends up extending itself", printable(path.string())),
                        "let one of the files extend a preset");
  }
  if (chain.size() >= max_extends) {
    throw extends.error(fmt::format("more than {} files extend one another", max_extends),
                        "merge some of them");
  }
  const fs::path tidy = path.lexically_normal();  // Another file, if ".." follows a link.
  chain.emplace_front(Input::open(path).content(), fs::equivalent(tidy, path, unreadable) ? tidy : path);
}

Policy resolve_chain(std::string_view text, const std::string& name, bool is_default) {
  std::list<Layer> chain;
  chain.emplace_front(text, name);
  while (!is_default) {
    const auto extends = chain.front().top.find("extends");
    const std::string parent = extends ? extends->word() : "default";
    if (is_preset(parent)) {
      chain.emplace_front(preset_text(parent), parent);
    } else {
      add_extended_file(*extends, chain);
    }
    is_default = parent == "default";
  }
  Policy policy;
  policy.name = name;
  for (const Layer& layer : chain) {
    merge_document(layer.top, policy);
  }
  return policy;
}

std::string find_rules() {
  const fs::path root = project_root();
  for (fs::path folder = ".";; folder = (folder / "..").lexically_normal()) {
    fs::path file = (folder / rules_file_name).lexically_normal();
    if (is_present(file)) {
      return file;
    }
    if (is_present(file.replace_extension(".yaml"))) {
      throw Error(file.string() + " would not be read", fmt::format("rename it to {}", rules_file_name));
    }
    if (folder == root) {
      return "default";
    }
  }
}

}  // namespace
}  // namespace language

bool is_preset(std::string_view choice) {
  return std::ranges::find(language::preset_names, choice) != language::preset_names.end();
}

std::string project_root() {
  std::filesystem::path up = ".";
  for (auto folder = std::filesystem::current_path(); !language::is_present(folder / ".git");
       folder = folder.parent_path()) {
    if (folder == folder.root_path()) {
      return ".";
    }
    up /= "..";
  }
  return up.lexically_normal();
}

std::string source_root(const std::string& chosen) {
  return std::filesystem::weakly_canonical(
      std::filesystem::absolute(chosen.empty() ? project_root() : chosen));
}

Policy load_policy(const std::string& choice) {
  const std::string name = choice.empty() ? language::find_rules() : choice;
  if (is_preset(name)) {
    return language::resolve_chain(language::preset_text(name), name, name == "default");
  }
  if (name != "-" && !language::is_present(name)) {
    throw Error("there is no rules file " + name,
                language::missing_rules_cure(name, "give a file's path, or default, strict or relaxed"));
  }
  return parse_policy(Input::open(name).content(), name);
}

Policy parse_policy(std::string_view yaml, const std::string& file) {
  return language::resolve_chain(yaml, file, false);
}

}  // namespace profgate
