#include "profgate/diff/patch.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "profgate/util/error.hpp"
#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

constexpr std::size_t longest_kept = 300;

struct LineRange {
  std::uint32_t first = 0;
  std::uint64_t count = 0;
};

// "-12,3" or "+12"
std::optional<LineRange> parse_line_range(std::string_view field) {
  const auto parts = split(field.substr(std::min<std::size_t>(1, field.size())), ',');
  const auto first = parse_u64(parts[0]);
  const auto count = parts.size() > 1 ? parse_u64(parts[1]) : 1;
  return first && count ? std::optional(LineRange{static_cast<std::uint32_t>(*first), *count}) : std::nullopt;
}

// +++ b/src/index.cpp<TAB>2027-01-02 ...      or, from git for an unusual name,  +++ "b/caf\303\251.c"
std::string patched_path(std::string_view line) {
  const std::string_view name = split(line.substr(4), '\t').front();
  std::string path;
  const bool quoted = name.size() >= 2 && name.starts_with('"');
  for (std::string_view rest = quoted ? name.substr(1, name.size() - 2) : name; !rest.empty();) {
    const bool escaped = quoted && rest.size() > 1 && rest.front() == '\\';
    const auto octal = escaped && rest.size() > 3 ? parse_u64(rest.substr(1, 3), 8) : std::nullopt;
    const std::size_t length = escaped ? 2 : 1;
    path += octal ? static_cast<char>(*octal) : rest[length - 1];
    rest.remove_prefix(octal ? 4 : length);
  }
  return path.starts_with("b/") ? path.substr(2) : path;
}

/// Without its comment, and with spaces only inside quotes.
std::string without_spaces(std::string_view text) {
  std::string packed;
  char quote = 0;
  for (std::size_t i = 0; i < text.size() && (quote != 0 || !text.substr(i).starts_with("//")); ++i) {
    if (quote != 0 && text[i] == '\\') {
      packed += text.substr(i++, 2);
      continue;
    }
    if (text[i] == quote || (quote == 0 && (text[i] == '"' || text[i] == '\''))) {
      quote = quote == 0 ? text[i] : '\0';
    }
    if (quote != 0 || !is_space(text[i])) {
      packed += text[i];
    }
  }
  return packed;
}

bool is_code(std::string_view text) {
  text = trim(text);
  if (const auto end = text.find("*/"); text.starts_with("/*") && end != std::string_view::npos) {
    text = trim(text.substr(end + 2));
  }
  return !text.empty() && !text.starts_with("//") && !text.starts_with("/*") && !text.starts_with("* ") &&
         text != "*" && text != "*/";
}

/// At the margin, anything with a parenthesis. Indented, as in a class: a type and a name, and then a body.
bool starts_definition(std::string_view text) {
  static constexpr std::array<std::string_view, 4> statements{"else ", "return ", "if ", "do "};
  const std::string_view code = trim(text);
  const auto open = code.find('(');
  if (open == std::string_view::npos ||
      (std::isalpha(static_cast<unsigned char>(code.front())) == 0 && code.front() != '_')) {
    return false;
  }
  const std::string_view head = trim(code.substr(0, open));
  return !is_space(text.front()) ||
         (contains(head, " ") && head.find_first_of("=[") == std::string_view::npos &&
          contains(code.substr(open), "{") &&
          std::ranges::none_of(statements, [&](auto word) { return head.starts_with(word); }));
}

/// A condition just above a function's or a macro's definition is about that, and not about the one before.
void name_conditions(std::vector<ChangedLine>& changed, std::uint32_t number, std::string_view text) {
  constexpr std::uint32_t most_lines_above = 3;
  const bool is_macro = trim(text).starts_with('#') && contains(text, "define ");
  if (!is_macro && !starts_definition(text)) {
    return;
  }
  for (auto above = changed.rbegin(); above != changed.rend() && above->line + most_lines_above >= number;
       ++above) {
    above->within = trim(above->text).starts_with("#if") ? trim(text) : above->within;
  }
}

/// Sorts the lines of one hunk into those that change code and those that do not.
class HunkLines {
 public:
  /// `within` is what the header says that the hunk is in.
  HunkLines(std::uint32_t first, std::string_view within) : number_(first), within_(within) {}

  void add(char mark, std::string_view whole) {
    const std::string_view text = whole.substr(0, longest_kept);
    const std::string code = without_spaces(whole);
    old_code_ += mark == '+' ? "" : code;
    new_code_ += mark == '-' ? "" : code;
    within_ = starts_definition(text) ? trim(text) : within_;
    name_conditions(changed_, number_, text);
    if (mark != ' ' && is_code(text)) {
      changed_.push_back({number_, std::string(text), text.starts_with("#if") ? "" : within_, mark == '+'});
      balance_[without_spaces(text)] += mark == '+' ? 1 : -1;
    }
    within_ = text.starts_with('}') && mark != '-' ? "" : within_;
    number_ += mark != '-' ? 1 : 0;
  }

  void add_to(PatchedFile& file) {
    if (old_code_ != new_code_) {
      file.only_layout = false;
      std::ranges::copy_if(changed_, std::back_inserter(file.lines),
                           [&](const ChangedLine& line) { return balance_[without_spaces(line.text)] != 0; });
    }
  }

 private:
  std::uint32_t number_;
  std::string within_;
  std::vector<ChangedLine> changed_;
  std::map<std::string, int> balance_;  ///< A line that is both deleted and added has only moved.
  std::string old_code_;
  std::string new_code_;
};

// @@ -10,4 +10,6 @@ int Index::find_slot(Key key) {
void read_hunk(std::string_view header, LineCursor& cursor, PatchedFile& file) {
  const auto fields = split(header, ' ');
  auto before = fields.size() > 3 ? parse_line_range(fields[1]) : std::nullopt;
  auto after = fields.size() > 3 ? parse_line_range(fields[2]) : std::nullopt;
  if (!before || !after) {
    throw Error(cursor.position(), "expected a hunk header like '@@ -1,4 +1,6 @@', found " + excerpt(header),
                "make the file with 'git diff BASE'");
  }
  HunkLines lines(
      after->first + (after->count == 0 ? 1 : 0),
      trim(header.substr(std::min(header.size(), header.find("@@", 2) + 2))).substr(0, longest_kept));
  for (std::string_view line; before->count + after->count > 0 && cursor.next(line);) {
    if (const char mark = line.empty() ? ' ' : line.front(); mark != '\\') {
      lines.add(mark, line.substr(line.empty() ? 0 : 1));
      before->count -= mark != '+' && before->count > 0 ? 1 : 0;
      after->count -= mark != '-' && after->count > 0 ? 1 : 0;
    }
  }
  lines.add_to(file);
}

}  // namespace

bool is_source_file(std::string_view path) {
  static constexpr std::array<std::string_view, 22> extensions{
      ".c", ".cc",  ".cpp", ".cxx", ".c++", ".C",   ".h",    ".hh",  ".hpp", ".hxx", ".h++",
      ".H", ".inc", ".inl", ".ipp", ".tpp", ".tcc", ".cppm", ".ixx", ".cu",  ".s",   ".S"};
  return std::ranges::any_of(extensions,
                             [&](std::string_view extension) { return path.ends_with(extension); });
}

bool is_build_file(std::string_view path) {
  static constexpr auto endings =
      std::to_array<std::string_view>({"akefile",   ".mk",          ".mak",        "CMakeLists.txt",
                                       ".cmake",    "Presets.json", "meson.build", "meson_options.txt",
                                       "BUILD",     ".bazel",       ".bazelrc",    ".bzl",
                                       "configure", ".ac",          ".am",         ".in",
                                       ".gn",       ".ninja",       "SConstruct",  ".sh"});
  return base_name(path).starts_with("Makefile") ||
         std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

const PatchedFile* find_patched(std::span<const PatchedFile> patch, std::string_view path) {
  const PatchedFile* best = nullptr;
  std::size_t most_shared = 0;
  for (const PatchedFile& file : patch) {
    const std::size_t shared =
        base_name(file.path) == base_name(path) ? shared_path_suffix(path, file.path) : 0;
    // The diff's first folder may be only its own label for the side.
    if (shared > most_shared &&
        shared >= std::min(split(path, '/').size(), split(file.path, '/').size() - 1)) {
      most_shared = shared;
      best = &file;
    }
  }
  return best;
}

std::vector<PatchedFile> parse_patch(std::string_view text, std::string_view file) {
  std::vector<PatchedFile> files;
  bool recognised = trim(text).empty();
  LineCursor cursor(text, file, LineCursor::InnerCr::may_be_text);
  for (std::string_view line; cursor.next(line);) {
    if (line.starts_with("+++ ")) {
      files.push_back({.path = patched_path(line)});
    } else if (line.starts_with("@@ ") && !files.empty()) {
      read_hunk(line, cursor, files.back());
    }
    recognised = recognised || !files.empty() || line.starts_with("diff --git ");
  }
  if (!recognised) {
    throw Error({.file = file}, "is not a unified diff",
                "make it with 'git diff --no-color BASE' or 'diff -ru OLD NEW'");
  }
  for (PatchedFile& patched : files) {
    std::ranges::stable_sort(patched.lines, {}, &ChangedLine::line);
  }
  return files;
}

}  // namespace profgate
