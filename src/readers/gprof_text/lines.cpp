#include "readers/gprof_text/lines.hpp"

#include <algorithm>

namespace profgate::readers::gprof_text {
namespace {

/// Removes a suffix, and the blanks before it, if there are any.
bool remove_spaced_suffix(std::string_view& text, std::size_t size) {
  const auto rest = without_trailing_blanks(text.substr(0, text.size() - size));
  const bool is_spaced = rest.size() + size < text.size();
  text = is_spaced ? rest : text;
  return is_spaced;
}

/// Each suffix is taken once, and from the right, since C++ names hold brackets of their own.
Name parse_name(std::string_view text) {
  Name name{.label = text};
  if (const auto index = trailing_index_number(text); remove_spaced_suffix(name.label, index.size)) {
    name.index = index.number;
    name.hidden = text.ends_with(')');
  }
  if (name.label.ends_with('>')) {
    const auto tail = name.label.substr(name.label.size() - std::min<std::size_t>(name.label.size(), 24));
    if (const auto cycle = tail.rfind('<');
        cycle != std::string_view::npos && Fields(tail.substr(cycle)).word() == "<cycle") {
      remove_spaced_suffix(name.label, tail.size() - cycle);
    }
  }
  return name;
}

/// " time   seconds   seconds    calls  ms/call  ms/call  name"
std::optional<Header> parse_flat_header(std::string_view line) {
  std::vector<std::string_view> before;
  Fields fields(line);
  for (auto word = fields.word(); word != "calls"; word = fields.word()) {
    if (fields.at_end()) {
      return std::nullopt;
    }
    before.push_back(word);
  }
  bool per_call = false;
  auto word = fields.word();
  for (; word.ends_with("/call") || word == "self" || word == "total"; word = fields.word()) {
    per_call = per_call || word.ends_with("/call");
  }
  if (!per_call || word != "name" || !fields.at_end() || before.size() < 3) {
    return std::nullopt;
  }
  Header header{.is_flat = true, .unit = before.back()};
  if (!contains(line, "cumulative")) {
    header.margin = Margin({line.begin(), before[before.size() - 3].begin()});
  }
  return header;
}

/// "index % time    self  children    called     name"
/// "index  %time    self descendents  called+self    name    index"
std::optional<Header> parse_graph_header(std::string_view line) {
  const auto start = line.find("index");
  Fields fields(line.substr(std::min(start, line.size())));
  if (fields.word() != "index" || !fields.word().starts_with('%')) {
    return std::nullopt;
  }
  auto word = fields.word();
  word = word == "time" ? fields.word() : word;
  if (word != "self" || fields.word().empty() || !fields.word().starts_with("called") ||
      fields.word() != "name") {
    return std::nullopt;
  }
  if (!fields.at_end() && fields.text() != "index") {
    return std::nullopt;
  }
  return Header{.margin = Margin(line.substr(0, start))};
}

}  // namespace

std::optional<FlatLine> parse_flat_line(Fields fields) {
  const auto percent = fields.quotient();
  const auto cumulative = percent ? fields.figure() : std::nullopt;
  const auto self = cumulative ? fields.figure() : std::nullopt;
  if (!self) {
    return std::nullopt;
  }
  FlatLine row{.percent = *percent, .cumulative = *cumulative, .self = *self, .count = fields.count()};
  if (row.count) {
    if (!fields.quotient()) {
      return std::nullopt;
    }
    fields.quotient();  // sprof and FreeBSD may print only one figure per call.
  }
  row.name = parse_name(fields.text());
  const auto label = row.name.label;
  return label.empty() || is_digit(label[0]) ? std::nullopt : std::optional(row);
}

std::optional<GraphLine> parse_graph_line(Fields fields) {
  GraphLine line{.is_entry = fields.rest().starts_with('[')};
  if (line.is_entry && (fields.word().size() < 3 || !fields.quotient())) {
    return std::nullopt;
  }
  // An arc within a cycle has a count and no times.
  if (Fields times = fields; const auto self = times.figure()) {
    if (times.quotient()) {
      line.self = self->value();
      fields = times;
    }
  }
  line.count = fields.count();
  if (!line.is_entry && !line.count) {
    return std::nullopt;
  }
  line.name = parse_name(fields.text());
  return line.name.index == nowhere || line.name.label.empty() ? std::nullopt : std::optional(line);
}

std::optional<Header> parse_header(std::string_view line) {
  if (!contains(line, "name")) {
    return std::nullopt;
  }
  const auto flat = parse_flat_header(line);
  return flat ? flat : parse_graph_header(line);
}

std::vector<std::pair<std::uint32_t, std::string_view>> parse_index_line(std::string_view line) {
  std::vector<std::pair<std::uint32_t, std::string_view>> files;
  if (!contains(line, ".")) {
    return files;
  }
  std::uint32_t index = nowhere;
  for (Fields fields(line); !fields.at_end();) {
    const auto word = fields.word();
    if (is_index_number(word)) {
      index = trailing_index_number(word).number;
    } else if (word.starts_with('(') && word.ends_with(')') && contains(word, ".") &&
               !contains(word, "...)")) {
      files.emplace_back(index, word.substr(1, word.size() - 2));
    }
  }
  return files;
}

std::optional<Fields> after_words(std::string_view line, std::initializer_list<std::string_view> words) {
  const auto start = line.find(*words.begin());
  if (start == std::string_view::npos) {
    return std::nullopt;
  }
  Fields fields(line.substr(start));
  const bool found = std::ranges::all_of(words, [&](std::string_view word) { return fields.word() == word; });
  return found ? std::optional(fields) : std::nullopt;
}

}  // namespace profgate::readers::gprof_text
