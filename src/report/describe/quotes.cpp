#include "report/describe/quotes.hpp"

#include <algorithm>
#include <filesystem>

#include "profgate/util/input.hpp"
#include "profgate/util/process.hpp"
#include "profgate/util/text.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {
namespace {

/// Empty if the file is not to be quoted.
std::string quotable_text(const QuotedSource& source, const std::string& path) {
  std::error_code unreadable;
  const bool is_repository = std::filesystem::exists(source.recorded_root + "/.git", unreadable);
  const auto root = std::filesystem::canonical(is_repository ? source.recorded_root : source.own_root);
  const std::filesystem::path file = std::filesystem::weakly_canonical(root / path);
  const std::string inside = file.lexically_relative(root);
  if (inside.empty() || inside.starts_with("..")) {
    return {};
  }
  const auto git = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"git", "--literal-pathspecs", "-c", "core.fsmonitor=false"});
    return capture_output(std::move(words), root);
  };
  const auto head = git({"rev-parse", "--verify", "--quiet", "HEAD"});
  if (const std::string& commit = source.commit; !commit.empty() && head != commit) {
    const bool is_hash = commit.find_first_not_of("0123456789abcdef") == std::string::npos;
    return is_hash ? git({"cat-file", "blob", commit + ":./" + inside}).value_or("") : "";
  }
  const auto listed = [&](const char* kind) {
    return !git({"ls-files", kind, "--exclude-standard", "--", inside}).value_or("").empty();
  };
  const bool is_own =
      head ? listed("--cached") || (is_source_file(inside) && listed("--others")) : is_source_file(inside);
  return is_own && std::filesystem::is_regular_file(file) ? std::string(Input::open(file).content()) : "";
}

}  // namespace

const std::vector<std::string>& LineQuoter::lines_of(const QuotedSource& source, const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace({source.recorded_root, source.commit, path});
  try {
    if (const std::string text = is_new ? quotable_text(source, path) : ""; !text.empty()) {
      const auto lines = split(text, '\n');
      entry->second.assign(lines.begin(), lines.end());
    }
  } catch (const std::exception&) {
    entry->second.clear();  // The finding stands without its text.
  }
  return entry->second;
}

void LineQuoter::quote(std::span<Finding> findings, const QuotedSource& source) {
  constexpr std::size_t most_quoted = 20;
  constexpr std::size_t longest = 160;
  for (Finding& finding : findings.first(std::min(findings.size(), most_quoted))) {
    for (LineChange& line : finding.lines) {
      const auto& lines = lines_of(source, line.location.file);
      if (line.location.line > 0 && line.location.line <= lines.size()) {
        line.text = clip(trim(lines[line.location.line - 1]), longest);
      }
    }
  }
}

}  // namespace profgate::report
