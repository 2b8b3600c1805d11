// Inserts waivers into the text of a rules file. A YAML emitter would lose the comments and the layout.
#include <fmt/core.h>

#include <algorithm>

#include "policy/field.hpp"
#include "policy/settings.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace language {
namespace {

class WaiverInserter {
 public:
  WaiverInserter(std::string_view yaml, std::vector<std::string> items)
      : text_(yaml), items_(std::move(items)) {
    if (const std::size_t end = line_end(0); end < text_.size()) {
      newline_ = text_.substr(end, next_line(0) - end);
    }
  }

  /// `root` is the tree of the same text.
  std::string insert(const Node& root) && {
    const auto entries = Field(root, root).entries("");
    const auto accept =
        std::ranges::find_if(entries, [](const Field& entry) { return entry.key().text == "accept"; });
    const std::size_t indent = entries.empty() ? 0 : entries.front().key().position.column - 1;
    if (accept == entries.end() && root.flow) {
      prepend_in_flow(text_.find('{', root.offset), {"accept: [" + join(items_, ", ") + "]"});
    } else if (accept == entries.end()) {
      insert_lines(document_end(), std::string(indent, ' ') + "accept:" + newline_ + block_items(indent + 2));
    } else if (accept->is_none()) {
      throw Error("it has 'accept: none'");
    } else if (accept->value().kind == Node::Kind::null) {
      fill_null(*accept, root.flow, indent);
    } else if (accept->value().flow) {
      extend_flow_list(accept->value(), root.flow, indent);
    } else {
      const auto next = accept + 1;
      extend_block_list(accept->value(),
                        next == entries.end() ? document_end() : line_start(next->key().offset));
    }
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::size_t line_start(std::size_t at) const {
    return at == 0 ? 0 : text_.find_last_of("\r\n", at - 1) + 1;
  }
  [[nodiscard]] std::size_t line_end(std::size_t at) const {
    return std::min(text_.find_first_of("\r\n", at), text_.size());
  }
  [[nodiscard]] std::size_t next_line(std::size_t at) const {
    const std::size_t end = line_end(at);
    return std::min(end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1), text_.size());
  }
  [[nodiscard]] std::string_view rest_of_line(std::size_t at) const {
    return std::string_view(text_).substr(at, line_end(at) - at);
  }
  [[nodiscard]] std::size_t indent_at(std::size_t at) const {
    return rest_of_line(line_start(at)).find_first_not_of(' ');
  }

  /// The "..." that may close the document, or else the end of the text.
  [[nodiscard]] std::size_t document_end() const {
    std::size_t at = 0;
    while (at < text_.size() && !rest_of_line(at).starts_with("...")) {
      at = next_line(at);
    }
    return at;
  }

  [[nodiscard]] std::string block_items(std::size_t indent) const {
    std::string lines;
    for (const std::string& item : items_) {
      lines += fmt::format("{}- {}{}", std::string(indent, ' '), item, newline_);
    }
    return lines;
  }

  /// `at` is the start of a line, or the end of the text.
  void insert_lines(std::size_t at, const std::string& lines) {
    text_.insert(at, line_start(at) == at ? lines : newline_ + lines);
  }

  /// New items go first, since only a second parser could find where a flow collection ends.
  void prepend_in_flow(std::size_t bracket, const std::vector<std::string>& items) {
    const auto rest = trim(rest_of_line(bracket + 1));
    if (!rest.empty() && !rest.starts_with('#')) {
      text_.insert(bracket + 1,
                   join(items, ", ") + (rest.starts_with(']') || rest.starts_with('}') ? "" : ", "));
      return;
    }
    std::string lines;
    for (const std::string& item : items) {
      lines += fmt::format("{}{},{}", std::string(indent_at(bracket) + 2, ' '), item, newline_);
    }
    insert_lines(next_line(bracket), lines);
  }

  /// Removes a placeholder for the list, and the spaces before it, and puts a block list on the next line.
  void replace_by_block(std::size_t from, std::size_t to, std::size_t indent) {
    from = text_.find_last_not_of(' ', from - 1) + 1;
    text_.erase(from, to - from);
    insert_lines(next_line(from), block_items(indent + 2));
  }

  void fill_null(const Field& accept, bool in_flow, std::size_t indent) {
    const std::size_t after_colon = text_.find(':', accept.key().offset) + 1;
    std::size_t end = after_colon;
    const auto rest = rest_of_line(after_colon);
    for (const std::string_view spelling : {"~", "null", "Null", "NULL"}) {
      end += trim(rest).starts_with(spelling) ? rest.find(spelling) + spelling.size() : 0;
    }
    if (in_flow) {
      text_.replace(after_colon, end - after_colon, " [" + join(items_, ", ") + "]");
    } else {
      replace_by_block(after_colon, end, indent);
    }
  }

  void extend_flow_list(const Node& list, bool in_flow, std::size_t indent) {
    const std::size_t bracket = text_.find('[', list.offset);
    if (!in_flow && trim(rest_of_line(bracket + 1)).starts_with(']')) {
      replace_by_block(bracket, text_.find(']', bracket) + 1, indent);
    } else {
      prepend_in_flow(bracket, items_);
    }
  }

  /// Comments just before `end` are left to what follows, unless they are indented into the last item.
  void extend_block_list(const Node& list, std::size_t end) {
    std::size_t first = line_start(list.offset);
    while (first < end && !trim(rest_of_line(first)).starts_with('-')) {  // After an anchor.
      first = next_line(first);
    }
    const std::size_t indent = indent_at(first);
    std::size_t after_last = first;
    for (std::size_t at = first; at < end; at = next_line(at)) {
      const auto line = trim(rest_of_line(at));
      if (!line.empty() && (!line.starts_with('#') || indent_at(at) > indent)) {
        after_last = next_line(at);
      }
    }
    insert_lines(after_last, block_items(indent));
  }

  std::string text_;
  std::vector<std::string> items_;
  std::string newline_ = "\n";
};

bool same_rules(const Policy& a, const Policy& b) {
  Settings first = settings_of(a);
  Settings second = settings_of(b);
  std::ranges::sort(first.waivers);
  std::ranges::sort(second.waivers);
  return first == second;
}

}  // namespace
}  // namespace language

std::string add_waivers(std::string_view yaml, const std::string& file, std::span<const Waiver> waivers) {
  Policy wanted = parse_policy(yaml, file);
  std::vector<std::string> items;
  for (const Waiver& waiver : waivers) {
    wanted.waivers.push_back(waiver);
    items.push_back(waiver_text(waiver));
  }
  std::string problem = "the edited rules would mean something else";
  try {
    std::string edited = language::WaiverInserter(yaml, items).insert(language::parse_yaml(yaml, file));
    if (language::same_rules(parse_policy(edited, file), wanted)) {
      return edited;
    }
  } catch (const Error& refusal) {
    problem = refusal.what();
  }
  throw Error(fmt::format("cannot add waivers to {}: {}", file, problem),
              "the file is unchanged; write 'accept:' on a line of its own, with any waivers below it");
}

}  // namespace profgate
