#include "profgate/util/output_digest.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "profgate/util/hash.hpp"

namespace profgate {
namespace {

/// Beyond this much, lines are only counted, which keeps up with any program.
constexpr std::size_t most_hashed_bytes = std::size_t{4} << 20U;
/// Binary output may have no line ends, so a line is cut after this much.
constexpr std::size_t longest_digest_line = std::size_t{1} << 16U;

const RE2& varying_text() {
  static const RE2 pattern = [] {
    constexpr std::string_view number = R"(\d+(?:[.,']\d+)*(?:e[-+]?\d+)?)";
    constexpr std::string_view unit =
        R"((?:(?:[pnum]|\xc2\xb5|\xce\xbc)?s(?:ecs?)?|(?:nano|micro|milli)(?:s|secs?)|)"
        R"((?:nano|micro|milli)?seconds?|min(?:ute)?s?|cycles|ticks))";
    RE2::Options options(RE2::Latin1);
    options.set_case_sensitive(false);
    options.set_never_capture(true);
    options.set_longest_match(true);
    return RE2(
        fmt::format(
            // The padding before a figure depends on its width.
            R"( *(?:)"
            // 12.5 ms, 1m2.5s, 0.04user
            R"(\b(?:\d+h)?(?:\d+m)?{0} *(?:{1}|user|system|elapsed|%cpu)\b|)"
            // 80 MB/s, 1200 records per second, 60 fps
            R"(\b{0} *(?:[a-z]+ ?){{0,2}}(?:/ ?| per ){1}\b|\b{0} *(?:fps|[qrt]ps|[kmg](?:flops|ips|bps|hz))\b|)"
            // time: 0.31, "elapsed_ms": 12, took 3, ops/s = 900
            R"((?:\b|_)(?:(?:run|wall|cpu)?time|timestamp|elapsed|took|duration|latency|wall|real|sys|cpu|)"
            R"(throughput|speed|pid|[num]s|secs?|seconds)(?: taken| used| spent)?[ \t"':=)\]]+(?:\d+m)?{0}(?: *{1}\b)?|)"
            R"(/s[ \t"':=)\]]+{0}|)"
            // 2024-05-17T09:30:01.25Z, Fri May 17 09:30:01 2024, 1715938201
            R"(\b\d{{4}}[-/]\d\d[-/]\d\dT?|\d+:\d\d(?::\d\d(?:[.,]\d+)?|\.\d+)|)"
            R"(\b(?:(?:mon|tue|wed|thu|fri|sat|sun),? +)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) +\d\d?\b|)"
            R"(\b1[7-9]\d{{8}}(?:\.\d+|\d{{3}})?\b|)"
            // An address that the kernel chose at random.
            R"(\b0x[57af][0-9a-f]{{11}}\b))",
            number, unit),
        options);
  }();
  return pattern;
}

}  // namespace

OutputDigest::OutputDigest(std::vector<std::string> paths) : paths_(std::move(paths)) {
  std::erase_if(paths_, [](const std::string& path) { return path.size() < 2; });
  std::ranges::stable_sort(paths_, std::greater{}, &std::string::size);
}

void OutputDigest::add(std::string_view text) {
  line_count_ += static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
  while (!text.empty() && hashed_bytes_ < most_hashed_bytes) {
    const std::size_t room = longest_digest_line - open_line_.size();
    const auto line_end = text.substr(0, room).rfind('\n');
    const auto taken = text.substr(0, line_end == std::string_view::npos ? room : line_end + 1);
    open_line_ += taken;
    text.remove_prefix(taken.size());
    if (open_line_.ends_with('\n') || open_line_.size() == longest_digest_line) {
      add_lines(std::exchange(open_line_, {}));
    }
  }
}

void OutputDigest::add_lines(std::string lines) {
  for (const std::string& path : paths_) {
    for (auto at = lines.find(path); at != std::string::npos; at = lines.find(path, at + 1)) {
      lines.replace(at, path.size(), "@");
    }
  }
  RE2::GlobalReplace(&lines, varying_text(), "#");
  for (const char c : std::string_view(lines).substr(0, most_hashed_bytes - hashed_bytes_)) {
    hash_ = hash_combine(hash_, static_cast<unsigned char>(c));
    ++hashed_bytes_;
  }
}

std::uint64_t OutputDigest::finish() {
  if (!open_line_.empty()) {
    add_lines(std::exchange(open_line_, {}));
  }
  return hash_combine(hash_, line_count_);
}

}  // namespace profgate
