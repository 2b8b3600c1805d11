#include "policy/yaml_tree.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"

namespace profgate::language {
namespace {

constexpr std::size_t max_rules_bytes = std::size_t{2} << 20U;
constexpr std::size_t max_copied_bytes = std::size_t{32} << 20U;
constexpr std::size_t max_nesting = 8;
constexpr std::string_view quoting_cure = R"(put a value with special characters in quotes, as in "*_test")";

InputPosition position_of(const YAML::Mark& mark, std::string_view file) {
  return {.file = file,
          .line = static_cast<std::size_t>(mark.line + 1),
          .column = static_cast<std::size_t>(mark.column + 1)};
}

void check_keys(const Node& map) {
  std::map<std::string_view, std::size_t> first_line;
  for (std::size_t i = 0; i < map.children.size(); i += 2) {
    const Node& key = map.children[i];
    if (key.kind != Node::Kind::scalar) {
      throw Error(key.position, "expected a key", quoting_cure);
    }
    if (const auto [first, added] = first_line.emplace(key.text, key.position.line);
        !added && key.text != "accept") {
      throw Error(key.position, "repeated key " + excerpt(key.text),
                  fmt::format("merge it with the one on line {}", first->second));
    }
  }
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view file) : file_(file) {}

  Node take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) {
      throw Error(position_of(mark, file_), "a second document, or stray text, starts here",
                  "keep all the rules in one document, with the top-level keys equally indented");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.node = node_at(mark, Node::Kind::null, {}), .anchor = anchor});
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = node_at(mark, Node::Kind::scalar, tag);
    node.text = value;
    add({.node = std::move(node), .anchor = anchor, .bytes = sizeof(Node) + value.size()});
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) {
      throw Error(position_of(mark, file_), "this alias is inside its own anchor", "write the value out");
    }
    check_nesting(mark, found->second.height);
    count_copy(found->second);
    Subtree copy = found->second;
    copy.anchor = YAML::NullAnchor;
    add(std::move(copy));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(mark, node_at(mark, Node::Kind::list, tag), anchor, style);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(mark, node_at(mark, Node::Kind::map, tag), anchor, style);
  }
  void OnMapEnd() override {
    check_keys(open_.back().node);
    close();
  }

 private:
  struct Subtree {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t bytes = sizeof(Node);
    std::size_t height = 0;
  };

  [[nodiscard]] Node node_at(const YAML::Mark& mark, Node::Kind kind, const std::string& tag) const {
    if (tag.size() > 1 && tag != "tag:yaml.org,2002:str") {
      throw Error(position_of(mark, file_), "YAML reads a value that starts with '!' as a tag",
                  "remove it: tags have no meaning here, and a pattern cannot be negated");
    }
    return {.kind = kind, .position = position_of(mark, file_), .offset = static_cast<std::size_t>(mark.pos)};
  }

  void check_nesting(const YAML::Mark& mark, std::size_t added) const {
    if (open_.size() + added > max_nesting) {
      throw Error(position_of(mark, file_), fmt::format("nested more than {} levels deep", max_nesting),
                  "no rule needs that; check the brackets and the indentation");
    }
  }

  void count_copy(const Subtree& subtree) {
    copied_bytes_ += subtree.bytes;
    if (copied_bytes_ > max_copied_bytes) {
      throw Error(subtree.node.position,
                  fmt::format("aliases expand to more than {} MiB", max_copied_bytes >> 20U),
                  "write the values out, or share them with 'extends'");
    }
  }

  void open(const YAML::Mark& mark, Node node, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    check_nesting(mark, 1);
    node.flow = style == YAML::EmitterStyle::Flow;
    open_.push_back({.node = std::move(node), .anchor = anchor, .height = 1});
  }

  void close() {
    Subtree finished = std::move(open_.back());
    open_.pop_back();
    add(std::move(finished));
  }

  void add(Subtree subtree) {
    if (subtree.anchor != YAML::NullAnchor) {
      count_copy(subtree);
      anchored_.emplace(subtree.anchor, subtree);
    }
    if (open_.empty()) {
      root_ = std::move(subtree.node);
      return;
    }
    Subtree& parent = open_.back();
    parent.bytes += subtree.bytes;
    parent.height = std::max(parent.height, subtree.height + 1);
    parent.node.children.push_back(std::move(subtree.node));
  }

  std::string_view file_;
  bool started_ = false;
  std::size_t copied_bytes_ = 0;
  std::vector<Subtree> open_;
  std::map<YAML::anchor_t, Subtree> anchored_;
  Node root_;
};

/// Refuses what yaml-cpp would misread, or report in the wrong place.
void check_characters(std::string_view text, std::string_view file) {
  LineCursor lines(text, file);
  for (std::string_view line; lines.next(line);) {
    const auto at = [&](std::size_t index) {
      return InputPosition{.file = file, .line = lines.position().line, .column = index + 1};
    };
    const auto* control = std::ranges::find_if(line, [](char c) { return c >= 0 && c < ' ' && c != '\t'; });
    if (control != line.end()) {
      throw Error(at(static_cast<std::size_t>(control - line.begin())), "a control character",
                  "remove it, and save the rules as UTF-8 text");
    }
    const auto content = trim(line);
    if (content.empty() || content.starts_with('#')) {
      continue;
    }
    if (const auto tab = line.find('\t'); tab < line.find_first_not_of(" \t")) {
      throw Error(at(tab), "a tab in the indentation", "YAML is indented with spaces");
    }
    if (const auto gap = line.find("\u00a0"); gap <= line.find_first_of("#\"'") &&
                                              gap != std::string_view::npos &&
                                              (gap == 0 || contains(" :-", line.substr(gap - 1, 1)))) {
      throw Error(at(gap), "a no-break space", "type it again with plain spaces");
    }
    if (line.starts_with("```")) {
      throw Error(at(0), "a Markdown code fence", "remove it, and the one that closes it");
    }
    if (line.starts_with("<<<<<<<")) {
      throw Error(at(0), "a merge conflict", "resolve it");
    }
  }
}

Error syntax_error(const YAML::Exception& problem, std::string_view text, std::string_view file) {
  const auto where = position_of(problem.mark, file);
  const auto offset = std::min(text.size(), static_cast<std::size_t>(problem.mark.pos));
  if (contains(problem.msg, "alias") || contains(problem.msg, "anchor") ||
      text.substr(offset).starts_with('*')) {
    return {where, "YAML reads a value that starts with '*' as an alias, and '&' as an anchor", quoting_cure};
  }
  if (contains(problem.msg, "escape") || contains(problem.msg, "hex")) {
    return {where, "not valid YAML: " + printable(problem.msg), R"(put a regex in single quotes: '/_\d+$/')"};
  }
  if (problem.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
    return {where, "the file ends inside quotes", "close the quoted value"};
  }
  return {where, "not valid YAML: " + printable(problem.msg),
          fmt::format("check the indentation and the brackets here and just above; {}", quoting_cure)};
}

}  // namespace

Node parse_yaml(std::string_view text, std::string_view file) {
  if (text.size() > max_rules_bytes) {
    throw Error({.file = file}, fmt::format("a rules file may hold at most {} MiB", max_rules_bytes >> 20U),
                "check that this is the rules file, or split it with 'extends'");
  }
  // yaml-cpp overlooks an unclosed quote if a line break ends the text, and 0.7 takes no lone CR for a break.
  std::string source(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  for (std::size_t i = 0; i < source.size(); ++i) {
    source[i] = source[i] == '\r' && source[i + 1] != '\n' ? '\n' : source[i];
  }
  check_characters(source, file);

  std::istringstream stream(source);
  TreeBuilder builder(file);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& problem) {
    throw syntax_error(problem, source, file);
  }
  return builder.take_root();
}

std::string yaml_scalar(std::string_view text) {
  // Editors take these for other types than text.
  static constexpr std::array<std::string_view, 9> reserved{"null", "true", "false", "yes", "no",
                                                            "on",   "off",  "y",     "n"};
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || c == '_' || is_digit(c); };
  if (!text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_plain) &&
      std::ranges::find(reserved, text) == reserved.end()) {
    return std::string(text);
  }
  YAML::Emitter quoted;
  quoted << YAML::DoubleQuoted << valid_utf8(text);
  return quoted.c_str();
}

}  // namespace profgate::language
