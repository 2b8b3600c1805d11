#include "report/describe/quotes.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "profgate/util/input.hpp"
#include "profgate/util/process.hpp"
#include "profgate/util/text.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {
namespace {

class RepositoryFiles {
 public:
  explicit RepositoryFiles(const QuotedSource& source) : commit_(source.commit) {
    std::error_code missing;
    const bool is_repository = std::filesystem::exists(source.recorded_root + "/.git", missing);
    root_ = std::filesystem::canonical(is_repository ? source.recorded_root : source.own_root, missing);
  }

  /// Empty if the file is not to be quoted.
  const std::string& text_of(const std::string& path) {
    const auto [entry, is_new] = texts_.try_emplace(path);
    try {
      entry->second = is_new ? read(path) : entry->second;
    } catch (const std::exception&) {
      entry->second.clear();  // The finding stands without its text.
    }
    return entry->second;
  }

 private:
  [[nodiscard]] std::optional<std::string> git(std::vector<std::string> words) const {
    words.insert(words.begin(), {"git", "--literal-pathspecs", "-c", "core.fsmonitor=false"});
    return capture_output(std::move(words), root_);
  }

  [[nodiscard]] std::string read(const std::string& path) const {
    const std::filesystem::path file = std::filesystem::weakly_canonical(root_ / path);
    const std::string inside = file.lexically_relative(root_);
    if (root_.empty() || inside.empty() || inside.starts_with("..")) {
      return {};
    }
    const auto head = git({"rev-parse", "--verify", "--quiet", "HEAD"});
    if (!commit_.empty() && head != commit_) {
      const bool is_hash = commit_.find_first_not_of("0123456789abcdef") == std::string::npos;
      return is_hash ? git({"cat-file", "blob", commit_ + ":./" + inside}).value_or("") : "";
    }
    const auto listed = [&](const char* kind) {
      return !git({"ls-files", kind, "--exclude-standard", "--", inside}).value_or("").empty();
    };
    const bool is_own =
        head ? listed("--cached") || (is_source_file(inside) && listed("--others")) : is_source_file(inside);
    return is_own && std::filesystem::is_regular_file(file) ? std::string(Input::open(file).content()) : "";
  }

  std::filesystem::path root_;
  std::string commit_;
  std::map<std::string, std::string> texts_;
};

}  // namespace

void quote_lines(std::span<Finding> findings, const QuotedSource& source) {
  constexpr std::size_t most_quoted = 20;
  constexpr std::size_t longest = 160;
  RepositoryFiles files(source);
  for (Finding& finding : findings.first(std::min(findings.size(), most_quoted))) {
    for (LineChange& line : finding.lines) {
      const auto lines = split(files.text_of(line.location.file), '\n');
      if (line.location.line > 0 && line.location.line <= lines.size()) {
        line.text = clip(trim(lines[line.location.line - 1]), longest);
      }
    }
  }
}

}  // namespace profgate::report
